package dev.writ.duckdb;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** The statements on the rows of a {@link MeterTree}. The caller owns the transaction. */
final class SumTable {
  /** The join alone, like an upsert, would scan the table. The IN list reaches the index. */
  private static final String UPDATE =
      """
      UPDATE writ_sums SET sums = v.sums FROM (VALUES %s) v (node, sums)
      WHERE writ_sums.node = v.node AND writ_sums.node IN (%s)""";

  private static final int ROWS_PER_STATEMENT = 256;

  private SumTable() {}

  /** The text of every one of these rows. */
  static Map<String, String> read(Connection connection, Collection<String> keys)
      throws SQLException {
    Map<String, String> rows = new HashMap<>();
    keys.forEach(key -> rows.put(key, MeterTree.ABSENT));
    for (List<String> some : parts(keys)) {
      // With parameters, the query that each new meter needs takes almost twice as long.
      String literals = some.stream().map(Sql::literal).collect(Collectors.joining(", "));
      Sql.query(
              connection,
              "SELECT node, sums FROM writ_sums WHERE node IN (" + literals + ")",
              List.of(),
              row -> Map.entry(row.getString(1), row.getString(2)))
          .forEach(row -> rows.put(row.getKey(), row.getValue()));
    }
    return rows;
  }

  /** Rows are updated in place, since DuckDB reuses no space of those deleted from an index. */
  static void store(DuckDBConnection connection, Map<String, String> rows) throws SQLException {
    Map<String, String> before = read(connection, rows.keySet());
    List<String> changed = new ArrayList<>();
    List<String> emptied = new ArrayList<>();
    try (DuckDBAppender added = connection.createAppender("writ_sums")) {
      for (Map.Entry<String, String> row : rows.entrySet()) {
        boolean wanted = !row.getValue().equals(MeterTree.ABSENT);
        if (!MeterTree.ABSENT.equals(before.get(row.getKey()))) {
          (wanted ? changed : emptied).add(row.getKey());
        } else if (wanted) {
          added.beginRow().append(row.getKey()).append(row.getValue()).endRow();
        }
      }
      added.flush(); // Closing would flush too, but hide a failure.
    }
    for (List<String> some : parts(changed)) {
      Stream<String> pairs = some.stream().flatMap(key -> Stream.of(key, rows.get(key)));
      Sql.update(
          connection,
          UPDATE.formatted(Sql.repeat("(?, ?)", some.size()), marks(some)),
          Stream.concat(pairs, some.stream()).toList());
    }
    for (List<String> some : parts(emptied)) {
      Sql.update(connection, "DELETE FROM writ_sums WHERE node IN (" + marks(some) + ")", some);
    }
  }

  private static String marks(List<String> keys) {
    return Sql.repeat("?", keys.size());
  }

  private static List<List<String>> parts(Collection<String> keys) {
    List<String> all = List.copyOf(keys);
    List<List<String>> parts = new ArrayList<>();
    for (int from = 0; from < all.size(); from += ROWS_PER_STATEMENT) {
      parts.add(all.subList(from, Math.min(from + ROWS_PER_STATEMENT, all.size())));
    }
    return parts;
  }
}
