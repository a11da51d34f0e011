package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The DuckDB file of a locked folder: creates, checks, migrates and closes it. */
final class Database implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  private final Folder folder;

  private volatile DuckDBConnection root;

  private Database(Folder folder, DuckDBConnection root) {
    this.folder = folder;

    this.root = root;
  }

  static Database open(Folder folder) {
    try {
      if (!Files.notExists(folder.database())) {
        inspect(folder);
      } else if (folder.hasLog()) {
        throw folder.corrupt("journal.duckdb is missing, though its log is there", null);
      } else {
        create(folder);
      }
      discardDraft(folder);
      return new Database(folder, serve(folder.database()));
    } catch (SQLException e) {
      throw Errors.explain(folder, "open", e);
    } catch (IOException e) {
      throw folder.unusable(e);
    } catch (LinkageError e) {
      throw Errors.nativeLibrary(e);
    }
  }

  /** Builds the file under another name, so that a half-made one is never taken for damage. */
  private static void create(Folder folder) throws IOException, SQLException {
    discardDraft(folder);
    try (Connection fresh = connect(folder.draft(), false)) {
      Format.create(fresh);
      Sql.execute(fresh, "CHECKPOINT");
    }
    publishDraft(folder);
  }

  private static void discardDraft(Folder folder) throws IOException {
    Files.deleteIfExists(folder.draftWal());
    Files.deleteIfExists(folder.draft());
  }

  private static void publishDraft(Folder folder) throws IOException {
    if (Files.exists(folder.wal()) || Files.exists(folder.draftWal())) {
      throw new IOException("a checkpoint failed"); // A log must never meet another file.
    }
    Files.move(folder.draft(), folder.database(), StandardCopyOption.ATOMIC_MOVE);
    folder.sync();
  }

  /**
   * Copies the rows to a fresh file, since DuckDB neither shrinks its file nor wipes what it frees.
   * Nobody may hold a connection.
   */
  void rebuild() throws IOException, SQLException {
    Sql.execute(root, "CHECKPOINT");
    root.close();
    try {
      replaceWithCopy(folder, Format.VERSION);
    } finally {
      root = serve(folder.database());
    }
  }

  /** A kill leaves either the file as it was, or the whole copy in today's format in its place. */
  private static void replaceWithCopy(Folder folder, int version) throws IOException, SQLException {
    try {
      discardDraft(folder);
      Properties settings = settings(false);
      settings.setProperty("enable_external_access", "true"); // For ATTACH alone.
      settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
      try (DuckDBConnection fresh = connect(folder.draft().toString(), settings)) {
        Format.create(fresh);
        Format.copyRows(fresh, folder.database(), version);
        Sql.execute(fresh, "CHECKPOINT");
      }
      publishDraft(folder);
    } finally {
      discardDraft(folder);
    }
  }

  /** Judges the files read-only: merely opening DuckDB for writing would fold its WAL into it. */
  private static void inspect(Folder folder) throws IOException, SQLException {
    checkSignature(folder);
    int version;
    try (Connection connection = connect(folder.database(), true)) {
      checkLength(folder, connection);
      version = Format.versionOf(connection);
      if (version >= 1 && version <= Format.VERSION) {
        CommitLog.recover(folder, Tables.drained(connection));
      }
    }
    if (version < 1) {
      throw folder.corrupt("journal.duckdb is a database, but not one of Writ's", null);
    } else if (version > Format.VERSION) {
      throw folder.tooNew(
          "it has format %s, and this one reads up to %s".formatted(version, Format.VERSION));
    } else if (version < Format.VERSION) {
      migrate(folder, version);
    }
  }

  /** DuckDB would hand a file that it knows as another kind, such as SQLite, to an extension. */
  private static void checkSignature(Folder folder) throws IOException {
    try (InputStream in = new FileInputStream(folder.database().toFile())) {
      String head = new String(in.readNBytes(12), US_ASCII);
      if (!head.startsWith("DUCK", 8)) {
        throw folder.corrupt(
            "journal.duckdb is " + (head.isEmpty() ? "empty" : "not a DuckDB file"), null);
      }
    }
  }

  /** DuckDB misses a lost tail until it reads there. Free blocks may rightly be absent. */
  private static void checkLength(Folder folder, Connection connection)
      throws IOException, SQLException {
    String used = "SELECT max(used_blocks * block_size) FROM pragma_database_size()";
    long needed = Sql.query(connection, used, List.of(), row -> row.getLong(1)).get(0);
    if (Files.size(folder.database()) < needed) {
      throw folder.corrupt("journal.duckdb has been cut short", null);
    }
  }

  /** The commit log is left as it is, since its records name their own format. */
  private static void migrate(Folder folder, int version) throws IOException, SQLException {
    LOG.info("Migrating the store in {} to format {}", folder.path(), Format.VERSION);
    try (Connection old = connect(folder.database(), false)) {
      Sql.execute(old, "CHECKPOINT");
    }
    replaceWithCopy(folder, version);
  }

  /**
   * Opens the file for appends. Each checkpoint writes a table's last row group anew, and holds up
   * the commit log's syncs meanwhile, so the groups must be small. Only ATTACH can set their size.
   * The file takes the place of the empty database in memory, which is the one that new connections
   * use.
   */
  private static DuckDBConnection serve(Path file) throws SQLException {
    Properties settings = settings(false);
    settings.setProperty("enable_external_access", "true");
    settings.setProperty("temp_directory", file + ".tmp");
    DuckDBConnection root = connect("", settings);
    try {
      Sql.execute(
          root, "ATTACH OR REPLACE " + Sql.literal(file) + " AS memory (ROW_GROUP_SIZE 2048)");
      Sql.execute(root, "SET enable_external_access = false");
      return root;
    } catch (SQLException e) {
      root.close();
      throw e;
    }
  }

  private static DuckDBConnection connect(Path file, boolean readOnly) throws SQLException {
    return connect(file.toString(), settings(readOnly));
  }

  private static Properties settings(boolean readOnly) {
    Properties settings = new Properties();
    settings.setProperty(DuckDBDriver.DUCKDB_READONLY_PROPERTY, String.valueOf(readOnly));
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("enable_external_access", "false");
    // By default, a run of more than 2,048 rows would be found by scanning every run.
    settings.setProperty("index_scan_max_count", "1000000");
    // A larger checkpoint holds the log's syncs up for longer, and a smaller one costs throughput.
    settings.setProperty("checkpoint_threshold", "16MB");
    // Lets the DuckDB 1.5 tools read a closed store.
    settings.setProperty("storage_compatibility_version", "v1.5.0");
    return settings;
  }

  private static DuckDBConnection connect(String file, Properties settings) throws SQLException {
    // DriverManager misses drivers in shaded jars and in other class loaders.
    return (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:" + file, settings);
  }

  Folder folder() {
    return folder;
  }

  /** A connection for one thread. Closing it rolls back whatever it has not committed. */
  DuckDBConnection connection() throws SQLException {
    return root.duplicate();
  }

  @Override
  public void close() {
    try (Connection last = root) {
      Sql.execute(last, "CHECKPOINT");
    } catch (SQLException e) {
      LOG.warn(
          "Could not checkpoint {}. Keep its log: the next open needs it.", folder.database(), e);
    }
  }
}
