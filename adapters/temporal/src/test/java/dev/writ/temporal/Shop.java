package dev.writ.temporal;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.Reconciliation;
import dev.writ.spi.Dispatcher;
import dev.writ.tool.Tool;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A node of a host whose writes are rows of a ledger, which refuses no duplicate. */
final class Shop implements AutoCloseable {
  static final String NO_TEMPORAL = "-";
  static final Flow FLOW =
      Flow.parse(
          """
      writ: 1
      name: order
      inputs: {order: {type: string}}
      steps:
        - {id: pay, uses: pay, with: "${{ inputs.order }}"}
        - {id: nap, needs: [pay], uses: sleep, with: {for: 200ms}}
        - {id: ship, needs: [nap], uses: ship, with: "${{ inputs.order }}"}
      """);

  private static final Duration TAKEOVER = Duration.ofSeconds(5);
  private static final int CONCURRENCY = 8;

  final Writ writ;
  private final HikariDataSource pool = new HikariDataSource();

  /** What may hold a payment up, just before and just after its row is written. */
  interface Gate {
    void pass(int payment, boolean written, String order) throws InterruptedException;
  }

  Shop(String url, String temporal, boolean executes, Gate gate) {
    pool.setJdbcUrl(url);
    // A thread that is frozen while it waits for a connection should still get one.
    pool.setConnectionTimeout(Duration.ofMinutes(5).toMillis());
    Dispatcher dispatcher =
        temporal.equals(NO_TEMPORAL)
            ? PostgresDispatcher.builder(pool)
                .concurrency(CONCURRENCY)
                .takeoverAfter(TAKEOVER)
                .build()
            : TemporalDispatcher.builder(temporal)
                .concurrency(CONCURRENCY)
                .takeoverAfter(TAKEOVER)
                .build();
    AtomicInteger payments = new AtomicInteger();
    Tool<String> pay =
        Tool.once(
            "pay",
            String.class,
            order -> {
              int payment = payments.incrementAndGet();
              gate.pass(payment, false, order);
              write("pay " + order);
              gate.pass(payment, true, order);
              return "done";
            });
    Tool<String> ship = Tool.once("ship", String.class, order -> write("ship " + order));
    writ =
        Writ.builder()
            .store(PostgresStore.open(pool))
            .dispatcher(dispatcher)
            .autoResume(executes)
            .register(pay.lookUp((order, call) -> find("pay " + order)))
            .register(
                ship.lookUp((order, call) -> find("ship " + order))
                    .askWhen(order -> order.endsWith("0")))
            .build();
  }

  private String write(String what) throws SQLException {
    sql(
        "INSERT INTO ledger VALUES (?, " + ProcessHandle.current().pid() + ") RETURNING what",
        what);
    return "done";
  }

  private Optional<Reconciliation> find(String what) throws SQLException {
    return Optional.of(
        sql("SELECT what FROM ledger WHERE what = ?", what).isEmpty()
            ? Reconciliation.notApplied()
            : Reconciliation.applied("done"));
  }

  /** Returns the first column, if the statement has a result. */
  List<String> sql(String text, String... values) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(text)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      List<String> column = new ArrayList<>();
      if (statement.execute()) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          column.add(rows.getString(1));
        }
      }
      return column;
    }
  }

  @Override
  public void close() {
    writ.close();
    pool.close();
  }
}
