package dev.writ.postgres;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import java.sql.SQLException;
import java.util.List;

/**
 * The statements that list and settle deliveries. {@link JournalWrites} adds them with their
 * entries.
 */
final class DeliveryTable {
  /** OFFSET 0 keeps the planner from scanning the runs and the entries, which are far more. */
  private static final String OWED =
      """
      SELECT r.tenant, r.id, d.entries, e.time FROM (
        SELECT run, min(sequence) AS first, count(*) AS entries FROM writ_deliveries WHERE subscriber = ? GROUP BY run) d,
        LATERAL (SELECT tenant, id FROM writ_runs WHERE run = d.run OFFSET 0) r,
        LATERAL (SELECT time FROM writ_entries WHERE run = d.run AND sequence = d.first OFFSET 0) e
      ORDER BY e.time""";

  private static final String ACKNOWLEDGE =
      """
      DELETE FROM writ_deliveries d USING unnest(?::text[], ?::text[], ?::bigint[]) AS made (tenant, id, sequence),
        LATERAL (SELECT run FROM writ_runs WHERE tenant = made.tenant AND id = made.id OFFSET 0) r
      WHERE d.run = r.run AND d.sequence <= made.sequence AND d.subscriber = ? AND %s"""
          .formatted(JournalWrites.NOT_MOVED);

  private DeliveryTable() {}

  static List<Owed> owed(Sql sql, String subscriber) throws SQLException {
    return sql.query(
        OWED,
        row ->
            new Owed(
                Tenant.of(row.getString(1)),
                RunId.of(row.getString(2)),
                row.getLong(3),
                Sql.time(row, "time")),
        subscriber);
  }

  /** Returns how many deliveries were settled. */
  static int acknowledge(Sql sql, String subscriber, List<Position> positions) throws SQLException {
    return sql.update(
        ACKNOWLEDGE,
        Sql.column(positions, Position::tenant),
        Sql.column(positions, Position::run),
        Sql.column(positions, Position::sequence),
        subscriber);
  }
}
