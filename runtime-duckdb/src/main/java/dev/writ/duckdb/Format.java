package dev.writ.duckdb;

import dev.writ.spi.Entry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.duckdb.DuckDBConnection;

/**
 * The tables of a store. A store of an earlier format is migrated by copying its rows into these,
 * so a column that is added must allow null, and any other change needs a conversion of its own.
 */
final class Format {
  static final int VERSION = 2;

  /**
   * DuckDB searches only indexes of one column, so {@code run} joins the tenant and the id.
   *
   * <p>Left to itself, DuckDB stores long texts with ZSTD, and then unpacks all the texts before
   * each one that it fetches through an index, whichever run they belong to. Batches are packed
   * already, so DuckDB leaves them as they are, and reading a run is linear. The rows of meters are
   * short and fetched singly, so they are not packed at all. Nor are the ids and details of runs,
   * which a search would have to decode.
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
      CREATE TABLE writ_batches (
        run VARCHAR NOT NULL,
        first BIGINT NOT NULL,
        entries BLOB NOT NULL USING COMPRESSION uncompressed);
      CREATE INDEX writ_batches_by_run ON writ_batches (run);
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

  /** Copies every row of the store in that file, which is in that format. */
  static void copyRows(DuckDBConnection target, Path source, int version) throws SQLException {
    Sql.execute(target, "ATTACH " + Sql.literal(source) + " AS source (READ_ONLY)");
    String tables =
        """
        SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()
        INTERSECT SELECT table_name FROM duckdb_tables()
          WHERE database_name = 'source' AND table_name <> 'writ_format'""";
    for (String table : Sql.query(target, tables, List.of(), row -> row.getString(1))) {
      Sql.execute(target, "INSERT INTO " + table + " BY NAME SELECT * FROM source." + table);
    }
    if (version == 1) {
      packEntries(target);
    }
    Sql.execute(target, "DETACH source");
  }

  /** Format 1 had a row for each entry. They are streamed, so a second connection reads them. */
  private static void packEntries(DuckDBConnection target) throws SQLException {
    String sql = "SELECT run, sequence, epoch_ms(time), type, step, body FROM source.writ_entries";
    try (Connection reader = target.duplicate();
        Statement statement = reader.createStatement();
        ResultSet old = statement.executeQuery(sql);
        BatchRows rows = new BatchRows(target)) {
      long count = 0;
      for (; old.next(); count++) {
        rows.add(
            old.getString(1),
            Entry.of(
                old.getLong(2),
                Sql.time(old, 3),
                old.getString(4),
                old.getString(5),
                old.getString(6)));
      }
      rows.flush();
      // A stream that fails may look as if it had ended.
      String all = "SELECT count(*) FROM source.writ_entries";
      if (count != Sql.query(target, all, List.of(), row -> row.getLong(1)).get(0)) {
        throw new SQLException("only " + count + " of its entries could be read");
      }
    }
  }
}
