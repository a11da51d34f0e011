package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Inbox;
import dev.writ.spi.Journal;
import dev.writ.spi.Nodes;
import dev.writ.spi.Store;
import java.sql.Connection;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * Keeps the journal and the artifacts in PostgreSQL. Any number of processes may open the same
 * store; give their runtimes a {@linkplain dev.writ.Writ.Builder#dispatcher dispatcher} if more
 * than one executes runs. Thread-safe.
 *
 * <p>A statement on one run is cancelled after 20 seconds, and a silent connection is closed after
 * 30. Either fails with {@code store_failed}, and so does an append that has queued for a meter for
 * 20 seconds. A search, or a change to an artifact or a purged run, has ten minutes, and a
 * migration or a vacuum has a day. Each connection beyond the first lets appends go on past one
 * more statement that hangs.
 *
 * <p>The server logs each append that would pass a limit as an error, with the SQLSTATE {@code
 * WR001}.
 *
 * <p>All tables are named {@code writ_*}. A trigger on them raises a weaker {@code
 * synchronous_commit} to {@code on} for that transaction alone. After a migration, a node of Writ
 * 0.1.0 fails on the constraint {@code the_store_has_format_2_so_upgrade_writ_on_this_node}, and
 * the runs whose turns it holds go on only when it has stopped. A transaction that is open during a
 * purge, such as a backup's, keeps the purged rows until a later vacuum.
 */
public final class PostgresStore implements Store {
  private final Database database;
  private final Journal journal;
  private final ArtifactStore artifacts;
  private final Nodes nodes;

  /** The names of its database and schema. */
  private final String place;

  private PostgresStore(Database database, Nodes nodes, String place) {
    this.place = place;
    this.database = database;
    this.journal = new PostgresJournal(database, Appends.PATIENCE);
    this.artifacts = new PostgresArtifacts(database);
    this.nodes = nodes;
  }

  /**
   * Opens the store in the connections' current schema, and creates or migrates its tables. Several
   * nodes may do so at once.
   *
   * @param dataSource a pool of two or more connections. <b>It must not hand out the connection of
   *     a transaction of the host's</b>, since Writ commits by itself. Closing the store leaves it
   *     open.
   * @throws WritException {@code store_too_new} if a later version of Writ wrote the store; {@code
   *     store_failed} if the database cannot be reached or used
   */
  public static PostgresStore open(DataSource dataSource) {
    Database database = Database.open(dataSource, Format.CURRENT);
    return new PostgresStore(database, new PostgresNodes(database), placeOf(database));
  }

  /**
   * Whether {@link #open} would migrate a store of an earlier release, after which that release's
   * nodes can no longer write to it. Asking changes nothing.
   */
  public static boolean needsMigration(DataSource dataSource) {
    return Database.needsMigration(dataSource, Format.CURRENT);
  }

  @Override
  public Journal journal() {
    return journal;
  }

  @Override
  public ArtifactStore artifacts() {
    return artifacts;
  }

  @Override
  public Optional<Nodes> nodes() {
    return Optional.of(nodes);
  }

  @Override
  public Optional<Inbox> inbox() {
    return Optional.of(new PostgresInbox(database, journal));
  }

  @Override
  public Store joining(Connection connection) {
    Database joined = database.joining(connection);
    String other = placeOf(joined);
    // A request in another store's inbox would never reach its run.
    if (!other.equals(place)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The store's tables are in %s, and the transaction's connection finds %s. Give both the same database, and put the store's schema on the connection's search path."
              .formatted(place, other));
    }
    return new PostgresStore(joined, nodes, place);
  }

  private static String placeOf(Database database) {
    return database.use(
        "find",
        sql ->
            sql.text(
                    """
            SELECT current_database() || '.' || relnamespace::regnamespace FROM pg_class
            WHERE oid = to_regclass('writ_inbox')""")
                .orElse("none"));
  }

  @Override
  public void close() {
    database.close();
  }
}
