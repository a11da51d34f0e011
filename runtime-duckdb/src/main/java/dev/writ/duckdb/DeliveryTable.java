package dev.writ.duckdb;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The statements that list and settle deliveries. {@link EntryTables} adds them with their entries.
 */
final class DeliveryTable {
  private static final int RUNS_PER_STATEMENT = 500;

  private DeliveryTable() {}

  static List<Owed> owed(Connection connection, String subscriber) throws SQLException {
    return Sql.query(
        connection,
        """
        SELECT run, count(*), epoch_ms(arg_min(time, sequence)) AS since
        FROM writ_deliveries WHERE subscriber = ? GROUP BY run ORDER BY since""",
        List.of(subscriber),
        row -> {
          String[] key = row.getString(1).split("/", 2);
          return new Owed(Tenant.of(key[0]), RunId.of(key[1]), row.getLong(2), Sql.time(row, 3));
        });
  }

  /** Commits the removal. */
  static void acknowledge(Connection connection, String subscriber, List<Position> positions)
      throws SQLException {
    Sql.execute(connection, "BEGIN");
    for (int at = 0; at < positions.size(); at += RUNS_PER_STATEMENT) {
      List<Position> some =
          positions.subList(at, Math.min(at + RUNS_PER_STATEMENT, positions.size()));
      List<Object> values = new ArrayList<>();
      for (Position last : some) {
        values.add(Tables.key(last.tenant(), last.run()));
        values.add(last.sequence());
      }
      values.add(subscriber);
      Sql.update(
          connection,
          """
          DELETE FROM writ_deliveries d USING (VALUES %s) AS made (run, sequence)
          WHERE d.run = made.run AND d.sequence <= made.sequence AND d.subscriber = ?"""
              .formatted(Sql.repeat("(?::VARCHAR, ?::BIGINT)", some.size())),
          values);
    }
    Sql.execute(connection, "COMMIT");
  }
}
