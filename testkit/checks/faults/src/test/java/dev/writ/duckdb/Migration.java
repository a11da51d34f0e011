package dev.writ.duckdb;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Takes a store that holds runs through two made-up formats, by the store's own migrator. The first
 * spoils every event and the second mends it, so a script that is applied twice, in part or not at
 * all breaks every chain.
 */
public final class Migration {
  private static final List<String> SCRIPTS =
      List.of(
          "CREATE TABLE migrating (n INTEGER); UPDATE writ_entries SET body = '!' || body",
          "UPDATE writ_entries SET body = substr(body, 2); DROP TABLE migrating");

  private Migration() {}

  /** Migrates, or finishes doing so, and gives the store its own format's number back. */
  public static void perform(Path store) {
    Format next =
        new Format(Stream.concat(Format.CURRENT.migrations().stream(), SCRIPTS.stream()).toList());
    try (Database database = Database.open(new Folder(store), next);
        Connection connection = database.connection()) {
      Sql.execute(connection, "UPDATE writ_format SET version = " + Format.CURRENT.version());
    } catch (SQLException e) {
      throw Errors.explain(new Folder(store), "migrate", e);
    }
  }
}
