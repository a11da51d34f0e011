package dev.writ.duckdb;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The tables of a store, as the migrations that build them.
 *
 * @param migrations SQL scripts; a store is in format N when the first N have been applied
 */
record Format(List<String> migrations) {
  /** Only ever add to this list: stores exist that the earlier scripts built. */
  static final Format CURRENT =
      new Format(
          List.of(
              // DuckDB searches only indexes of one column, so 'run' joins the tenant and the id.
              """
              CREATE TABLE writ_format (version INTEGER NOT NULL);
              INSERT INTO writ_format VALUES (0);
              CREATE TABLE writ_runs (
                run VARCHAR PRIMARY KEY,
                tenant VARCHAR NOT NULL,
                id VARCHAR NOT NULL,
                flow VARCHAR NOT NULL,
                status VARCHAR NOT NULL,
                started TIMESTAMP NOT NULL,
                updated TIMESTAMP NOT NULL,
                entries BIGINT NOT NULL,
                purged BOOLEAN NOT NULL);
              CREATE TABLE writ_keyring (mark VARCHAR NOT NULL, keys VARCHAR NOT NULL);
              CREATE TABLE writ_drained (record BIGINT NOT NULL);
              CREATE TABLE writ_entries (
                run VARCHAR NOT NULL,
                sequence BIGINT NOT NULL,
                time TIMESTAMP NOT NULL,
                type VARCHAR NOT NULL,
                step VARCHAR NOT NULL,
                body VARCHAR NOT NULL);
              CREATE INDEX writ_entries_by_run ON writ_entries (run);
              """));

  int version() {
    return migrations.size();
  }

  /** The format that a database is in, or 0 if it is not a store. */
  static int versionOf(Connection connection) throws SQLException {
    String marker = "SELECT 1 FROM duckdb_tables() WHERE table_name = 'writ_format'";
    if (Sql.query(connection, marker, List.of(), row -> true).isEmpty()) {
      return 0;
    }
    List<Integer> versions =
        Sql.query(connection, "SELECT version FROM writ_format", List.of(), row -> row.getInt(1));
    return versions.size() == 1 ? versions.get(0) : 0;
  }

  /** Applies what a database lacks. Each script commits together with its version number. */
  void migrate(Connection connection) throws SQLException {
    for (int version = versionOf(connection); version < version(); version++) {
      Sql.execute(connection, "BEGIN");
      Sql.execute(connection, migrations.get(version));
      Sql.update(connection, "UPDATE writ_format SET version = ?", List.of(version + 1));
      Sql.execute(connection, "COMMIT");
      // Recovery then never depends on replaying a change of schema from the log.
      Sql.execute(connection, "CHECKPOINT");
    }
  }
}
