package dev.writ.duckdb;

import dev.writ.admin.Admin;
import dev.writ.admin.Damage;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Fills a database with the views of some runs. */
final class Views implements AutoCloseable {
  private final Map<View, DuckDBAppender> appenders = new EnumMap<>(View.class);

  private Views() {}

  /**
   * Returns the runs that could not be read, which are in the view {@code damaged} and no other.
   */
  static List<Damage> load(DuckDBConnection connection, Admin admin, RunQuery runs)
      throws SQLException {
    Sql.execute(
        connection,
        "CREATE SCHEMA internal; CREATE TABLE damaged (tenant VARCHAR, subject VARCHAR, error_code VARCHAR, error_message VARCHAR)");
    for (View view : View.values()) {
      Sql.execute(connection, view.definition());
    }
    List<Damage> damage;
    try (Views views = new Views()) {
      for (View view : View.values()) {
        views.appenders.put(view, connection.createAppender("internal", view.table()));
      }
      damage = admin.forEachRun(runs, views::add);
      for (DuckDBAppender rows : views.appenders.values()) {
        rows.flush(); // Closing would flush too, but hide a failure.
      }
    }
    for (Damage found : damage) {
      Sql.update(
          connection,
          "INSERT INTO damaged VALUES (?, ?, ?, ?)",
          List.of(
              found.tenant().name(),
              found.subject(),
              found.failure().code().code(),
              found.failure().message()));
    }
    return damage;
  }

  private void add(Run run) {
    appenders.forEach((view, rows) -> view.addRowsOf(run, values -> add(rows, run, values)));
  }

  private static void add(DuckDBAppender rows, Run run, Object... values) {
    try {
      rows.beginRow().append(run.tenant().name()).append(run.id().value());
      for (Object value : values) {
        Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
        if (present == null) {
          rows.appendNull();
        } else {
          rows.append(present.toString());
        }
      }
      rows.endRow();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  static WritException failed(SQLException cause) {
    return new WritException(
        ErrorCode.STORE_FAILED,
        "Could not build the views: "
            + Errors.firstLine(cause)
            + ". If memory ran out, select fewer runs.",
        cause);
  }

  @Override
  public void close() throws SQLException {
    for (DuckDBAppender rows : appenders.values()) {
      rows.close();
    }
  }
}
