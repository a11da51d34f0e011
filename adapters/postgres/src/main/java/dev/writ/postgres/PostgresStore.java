package dev.writ.postgres;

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
 */
public final class PostgresStore implements Store {
  private final Database database;
  private final Journal journal;
  private final ArtifactStore artifacts;
  private final Nodes nodes;

  private PostgresStore(Database database, Nodes nodes) {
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
    return new PostgresStore(database, new PostgresNodes(database));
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
    return new PostgresStore(database.joining(connection), nodes);
  }

  @Override
  public void close() {
    database.close();
  }
}
