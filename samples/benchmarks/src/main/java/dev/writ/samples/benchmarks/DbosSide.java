package dev.writ.samples.benchmarks;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/**
 * DBOS Transact by its quickest way: the workflow is called directly, on the caller's thread, with
 * no queue and no handle to poll. It is public only because DBOS calls it by reflection.
 */
public final class DbosSide extends Side {
  private final DataSource database;
  private final DBOS dbos;
  private final Counting workflow;
  private final AtomicInteger next = new AtomicInteger();

  /** How far apart the inputs of two runs are. */
  private final int stride;

  /** What DBOS makes durable. */
  public interface Counting {
    /** Takes its steps from this number, and counts them. */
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

  /** The loop of an agent, with each call of its model and its tools as a step. */
  public final class Refunding implements Counting {
    private final Refunds work = new Refunds(DbosSide.this);

    private Refunding() {}

    @Override
    @Workflow
    public int count(int ticket) {
      for (int turn = 0; ; turn++) {
        int asked = turn;
        Refunds.Reply reply = dbos.runStep(() -> work.reply(ticket, asked), "model");
        if (reply.tool().isEmpty()) {
          return 2 * turn + 1;
        }
        JsonValue arguments = Json.parse(reply.arguments());
        if (reply.tool().equals("pay")) {
          dbos.runStep(() -> work.pay(arguments.as(Refunds.Payment.class)), "pay");
        } else {
          dbos.runStep(() -> work.search(arguments.as(Refunds.Search.class)), "search");
        }
      }
    }
  }

  DbosSide(DataSource database, boolean agents) {
    super(agents ? "DBOS, agents" : "DBOS", agents ? Refunds.CALLS : STEPS);
    this.database = database;
    this.stride = agents ? 8 : 0;
    dbos = new DBOS(DBOSConfig.defaults("bench").withAppVersion("1").withDataSource(database));
    workflow = dbos.registerProxy(Counting.class, agents ? new Refunding() : new TenSteps());
    dbos.launch();
  }

  @Override
  long execute() {
    return workflow.count(next.getAndAdd(stride));
  }

  @Override
  long stored() {
    long runs =
        Long.parseLong(
            Postgres.value(
                database, "SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'"));
    Bench.expect(
        "Steps stored by DBOS",
        runs * length,
        Postgres.value(database, "SELECT count(*) FROM dbos.operation_outputs"));
    return runs;
  }

  @Override
  public void close() {
    dbos.close();
  }
}
