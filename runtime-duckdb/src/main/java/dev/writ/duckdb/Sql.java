package dev.writ.duckdb;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The little of JDBC that the store needs. Values reach a statement as parameters wherever it takes
 * them.
 */
final class Sql {
  private Sql() {}

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  static void execute(Connection connection, String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  /** Returns how many rows were changed. */
  static int update(Connection connection, String sql, List<?> values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return statement.executeUpdate();
    }
  }

  static <T> List<T> query(Connection connection, String sql, List<?> values, RowReader<T> reader)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      try (ResultSet rows = statement.executeQuery()) {
        List<T> results = new ArrayList<>();
        while (rows.next()) {
          results.add(reader.read(rows));
        }
        return Collections.unmodifiableList(results);
      }
    }
  }

  /** That many copies of a placeholder, with commas between. */
  static String repeat(String placeholder, int count) {
    return String.join(", ", Collections.nCopies(count, placeholder));
  }

  /** A text or a path, for the statements that take no parameter. */
  static String literal(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }

  /** Times cross JDBC as numbers, out of reach of the JVM's time zone. */
  static long micros(Instant time) {
    return Math.multiplyExact(time.toEpochMilli(), 1000);
  }

  /** The time in a column that was selected with {@code epoch_ms}. */
  static Instant time(ResultSet row, int column) throws SQLException {
    return Instant.ofEpochMilli(row.getLong(column));
  }
}
