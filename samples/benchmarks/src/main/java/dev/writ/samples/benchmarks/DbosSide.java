package dev.writ.samples.benchmarks;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import javax.sql.DataSource;

/**
 * DBOS Transact by its quickest way: the workflow is called directly, on the caller's thread, with
 * no queue and no handle to poll. It is public only because DBOS calls it by reflection.
 */
public final class DbosSide extends Side {
  private final DataSource database;
  private final DBOS dbos;
  private final Counting workflow;

  /** What DBOS makes durable. */
  public interface Counting {
    /** Takes ten steps from this number. */
    int count(int from);
  }

  /** The workflow. */
  public final class TenSteps implements Counting {
    private TenSteps() {}

    @Override
    @Workflow
    public int count(int from) {
      int number = from;
      for (int i = 0; i < STEPS; i++) {
        int input = number;
        number = dbos.runStep(() -> step(input), "write");
      }
      return number;
    }
  }

  DbosSide(DataSource database) {
    super("DBOS");
    this.database = database;
    dbos = new DBOS(DBOSConfig.defaults("bench").withAppVersion("1").withDataSource(database));
    workflow = dbos.registerProxy(Counting.class, new TenSteps());
    dbos.launch();
  }

  @Override
  long execute() {
    return workflow.count(0);
  }

  @Override
  long stored() {
    long runs =
        Long.parseLong(
            Postgres.value(
                database, "SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'"));
    Bench.expect(
        "Steps stored by DBOS",
        runs * STEPS,
        Postgres.value(database, "SELECT count(*) FROM dbos.operation_outputs"));
    return runs;
  }

  @Override
  public void close() {
    dbos.close();
  }
}
