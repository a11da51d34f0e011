package dev.writ.duckdb;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The tables of a store. A store of an earlier format is migrated by copying its rows into these,
 * so a column that is added must allow null, and none may be renamed or dropped.
 */
final class Format {
  static final int VERSION = 2;

  /**
   * DuckDB searches only indexes of one column, so {@code run} joins the tenant and the id.
   *
   * <p>Left to itself, DuckDB stores long texts with ZSTD, and then unpacks all the texts before
   * each one that it fetches through an index, whichever run they belong to. With {@code dict_fsst}
   * it packs short texts and leaves long ones as they are, and reading a run is linear. The rows of
   * meters are short and fetched singly, so they are not packed at all. Nor are the ids and details
   * of runs, which a search would have to decode.
   */
  private static final String TABLES =
      """
      CREATE TABLE writ_format (version INTEGER NOT NULL);
      CREATE TABLE writ_runs (
        run VARCHAR PRIMARY KEY,
        tenant VARCHAR NOT NULL,
        id VARCHAR NOT NULL USING COMPRESSION uncompressed,
        flow VARCHAR NOT NULL,
        status VARCHAR NOT NULL,
        started TIMESTAMP NOT NULL,
        updated TIMESTAMP NOT NULL,
        entries BIGINT NOT NULL,
        purged BOOLEAN NOT NULL,
        wake BIGINT,
        waiting_since BIGINT,
        generation BIGINT,
        details VARCHAR USING COMPRESSION uncompressed,
        terms VARCHAR USING COMPRESSION dict_fsst);
      CREATE TABLE writ_keyring (mark VARCHAR NOT NULL, keys VARCHAR NOT NULL);
      CREATE TABLE writ_status (
        generation BIGINT NOT NULL, phase VARCHAR NOT NULL, move VARCHAR NOT NULL);
      CREATE TABLE writ_drained (record BIGINT NOT NULL);
      CREATE TABLE writ_entries (
        run VARCHAR NOT NULL,
        sequence BIGINT NOT NULL,
        time TIMESTAMP NOT NULL,
        type VARCHAR NOT NULL,
        step VARCHAR NOT NULL,
        body VARCHAR NOT NULL USING COMPRESSION dict_fsst);
      CREATE INDEX writ_entries_by_run ON writ_entries (run);
      CREATE TABLE writ_reservations (
        run VARCHAR NOT NULL,
        sequence BIGINT NOT NULL,
        name VARCHAR NOT NULL,
        key VARCHAR NOT NULL,
        time TIMESTAMP NOT NULL,
        amount VARCHAR NOT NULL);
      CREATE INDEX writ_reservations_by_run ON writ_reservations (run);
      CREATE TABLE writ_sums (
        node VARCHAR PRIMARY KEY USING COMPRESSION uncompressed,
        sums VARCHAR NOT NULL USING COMPRESSION uncompressed);
      CREATE TABLE writ_deliveries (
        run VARCHAR NOT NULL,
        sequence BIGINT NOT NULL,
        subscriber VARCHAR NOT NULL,
        time TIMESTAMP NOT NULL);
      CREATE INDEX writ_deliveries_by_run ON writ_deliveries (run);
      """;

  private Format() {}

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

  /** Makes an empty database an empty store. */
  static void create(Connection connection) throws SQLException {
    Sql.execute(
        connection,
        "BEGIN; " + TABLES + "INSERT INTO writ_format VALUES (" + VERSION + "); COMMIT");
  }

  /** Copies every row of the store in that file, of this format or an earlier one. */
  static void copyRows(Connection target, Path source) throws SQLException {
    Sql.execute(target, "ATTACH " + Sql.literal(source) + " AS source (READ_ONLY)");
    String tables =
        """
        SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()
        INTERSECT SELECT table_name FROM duckdb_tables()
          WHERE database_name = 'source' AND table_name <> 'writ_format'""";
    for (String table : Sql.query(target, tables, List.of(), row -> row.getString(1))) {
      Sql.execute(target, "INSERT INTO " + table + " BY NAME SELECT * FROM source." + table);
    }
    Sql.execute(target, "DETACH source");
  }
}
