package dev.writ.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection. Values reach a statement only as parameters.
 *
 * @param limit how long each statement may take
 */
record Sql(Connection connection, Duration limit) {
  /** The limit of a statement on one run or a few. */
  static final Duration USUAL = Duration.ofSeconds(20);

  /** The limit of a statement that may have many rows to go through. */
  static final Duration BULK = Duration.ofMinutes(10);

  /** The limit of a statement that rewrites tables. */
  static final Duration MAINTENANCE = Duration.ofDays(1);

  /** How long the server has to answer a cancellation, before the connection is given up. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  interface Action<T> {
    void run(T target) throws SQLException;
  }

  private interface Call<T> {
    T run() throws SQLException;
  }

  Sql(Connection connection) {
    this(connection, USUAL);
  }

  Sql within(Duration other) {
    return new Sql(connection, other);
  }

  void execute(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      bounded(unused -> statement.cancel(), () -> statement.execute(script));
    }
  }

  /** Returns how many rows were changed. */
  int update(String sql, @Nullable Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return bounded(unused -> statement.cancel(), statement::executeUpdate);
    }
  }

  <T> List<T> query(String sql, Row<T> reader, @Nullable Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      try (ResultSet rows = bounded(unused -> statement.cancel(), statement::executeQuery)) {
        List<T> results = new ArrayList<>();
        while (rows.next()) {
          results.add(reader.read(rows));
        }
        return Collections.unmodifiableList(results);
      }
    }
  }

  /** Commits or rolls back, which JDBC cannot cancel. */
  void finish(Action<Connection> end) throws SQLException {
    bounded(
        unused -> {},
        () -> {
          end.run(connection);
          return true;
        });
  }

  /**
   * Cancels a call that passes the limit, and closes its socket if that has no effect. A socket
   * timeout would not do: it leaves the statement running in the server, and misses a send that
   * blocks.
   */
  private <T> T bounded(Action<Connection> cancel, Call<T> call) throws SQLException {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    CompletableFuture<Boolean> inTime = new CompletableFuture<>();
    ifLate(
        inTime,
        limit,
        late -> {
          ifLate(ended, GRACE, silent -> silent.abort(Runnable::run));
          cancel.run(late);
        });
    try {
      T result = call.run();
      // A commit that waits for a standby reports success when it is cancelled.
      if (inTime.complete(true)) {
        return result;
      }
    } catch (SQLException e) {
      if (inTime.complete(true)) {
        throw e;
      }
    } finally {
      inTime.complete(true);
      ended.complete(true);
    }
    throw new SQLTimeoutException("it gave no answer within " + limit.toSeconds() + " seconds");
  }

  /** The action can block, so it gets a thread of its own and not that of the JDK's timer. */
  private void ifLate(CompletableFuture<Boolean> done, Duration time, Action<Connection> action) {
    Runnable attempt =
        () -> {
          try {
            action.run(connection);
          } catch (SQLException e) {
            // The call has ended meanwhile, or closing its socket is still to come.
          }
        };
    done.orTimeout(time.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            late -> {
              Thread thread = new Thread(attempt, "writ-postgres-timeout");
              thread.setDaemon(true);
              thread.start();
              return false;
            });
  }

  <T> Optional<T> first(String sql, Row<T> reader, @Nullable Object... values) throws SQLException {
    return query(sql, reader, values).stream().findFirst();
  }

  Optional<String> text(String sql, @Nullable Object... values) throws SQLException {
    return first(sql, row -> row.getString(1), values);
  }

  /** One field of each row, as a parameter for {@code unnest}. */
  static <T> String[] column(List<T> rows, Function<T, @Nullable Object> field) {
    String[] texts = new String[rows.size()];
    Arrays.setAll(texts, i -> Objects.toString(field.apply(rows.get(i)), null));
    return texts;
  }

  static Instant time(ResultSet row, String column) throws SQLException {
    return row.getObject(column, OffsetDateTime.class).toInstant();
  }

  private void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof Instant time) {
        statement.setObject(i + 1, time.atOffset(ZoneOffset.UTC));
      } else if (values[i] instanceof String[] texts) {
        statement.setArray(i + 1, connection.createArrayOf("text", texts));
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
  }
}
