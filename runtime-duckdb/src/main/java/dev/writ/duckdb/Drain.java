package dev.writ.duckdb;

import dev.writ.error.WritException;
import dev.writ.spi.StoreStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the backlog into DuckDB, a batch to a transaction: on its own thread when one is due, and
 * on a caller's when that needs DuckDB to be current. Its monitor keeps every other writer out of
 * the database, and is taken before the committer is paused.
 */
final class Drain {
  private static final Logger LOG = LoggerFactory.getLogger(Drain.class);

  private final Database database;
  private final CommitLog log;
  private final Backlog backlog;
  private final RunHeadCache heads;
  private final Meters meters;
  private final Committer committer;
  private final Thread thread = new Thread(this::serve, "writ-duckdb-drain");

  interface Work {
    void run() throws IOException, SQLException;
  }

  Drain(
      Database database,
      CommitLog log,
      Backlog backlog,
      RunHeadCache heads,
      Meters meters,
      Committer committer) {
    this.database = database;
    this.log = log;
    this.backlog = backlog;
    this.heads = heads;
    this.meters = meters;
    this.committer = committer;
    thread.setDaemon(true); // Nothing acknowledged depends on it, so it need not keep a JVM alive.
    thread.start();
  }

  /** Drains what a crash left in the log, and returns an empty log that goes on from there. */
  static CommitLog recover(Database database) throws IOException, SQLException {
    try (DuckDBConnection connection = database.connection()) {
      Folder folder = database.folder();
      if (Stream.concat(folder.commitLogs().stream(), folder.logMarkers().stream())
          .anyMatch(Files::exists)) {
        CommitLog.Recovered found = CommitLog.recover(folder, Tables.drained(connection));
        if (found.mayLackItsEnd()) {
          raiseGeneration(folder, connection);
        }
        MeterTree sums = new MeterTree(keys -> SumTable.read(connection, keys));
        for (Append append : found.batch().appends()) {
          sums.add(append);
        }
        found.batch().sums().putAll(sums.changes());
        // Even with nothing left: the last drain may be in DuckDB's WAL without having been synced.
        Tables.store(connection, found.batch());
      }
      CommitLog log = new CommitLog(folder, Tables.drained(connection));
      log.erase();
      return log;
    }
  }

  /** This comes before the log is erased, so that no kill can lose the finding. */
  private static void raiseGeneration(Folder folder, Connection connection) throws SQLException {
    StoreStatus status = Tables.status(connection);
    long next = status.generation() + 1;
    Tables.setStatus(connection, new StoreStatus(next, status.phase(), status.move()));
    LOG.error(
        "The commit log in {} is damaged, and its last events may be lost. The store is now in generation {}, so its unfinished"
            + " runs send no 'once' write until they are checked and released. Check the disk too.",
        folder.path(),
        next);
  }

  /** Appends would wait for ever without this thread, so only closing ends it. */
  private void serve() {
    while (true) {
      try {
        if (!backlog.awaitBatch()) {
          return;
        }
        synchronized (this) {
          catchUp();
          heads.refreshFilter();
        }
      } catch (InterruptedException | SQLException | RuntimeException | Error e) {
        LOG.debug("The drain will be tried again", e);
      }
    }
  }

  /** Returns once DuckDB has every append that was acknowledged before the call. */
  synchronized void catchUp() {
    try {
      store(backlog.sealed()); // What an earlier attempt could not.
      whilePaused(
          () -> {
            if (backlog.seal()) {
              log.turn();
            }
          });
      store(backlog.sealed());
    } catch (IOException | SQLException | RuntimeException | Error e) {
      WritException failure = Errors.explain(database.folder(), "drain the commit log into", e);
      if (backlog.failed(failure)) {
        LOG.warn("{} Nothing is lost: the log keeps it.", failure.failure().message());
      }
      throw failure;
    }
  }

  private void store(Batch batch) throws SQLException {
    if (!batch.isEmpty()) {
      try (DuckDBConnection connection = database.connection()) {
        Tables.store(connection, batch);
      }
      heads.moved(batch.appends());
      meters.moved(batch.sums());
      backlog.drained();
    }
  }

  /** Does work on a current database while nothing else writes to it. Appends to the log go on. */
  synchronized void afterCatchingUp(Work work) throws IOException, SQLException {
    catchUp();
    work.run();
  }

  /** Does work on the database or the log while nothing else writes to either. */
  synchronized void whilePaused(Work work) throws IOException, SQLException {
    committer.pause();
    try {
      work.run();
    } finally {
      committer.resume();
    }
  }

  /** Ends the thread and empties the log. Nobody may append during or after this call. */
  void close() {
    backlog.close();
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    try {
      catchUp();
      log.erase();
    } catch (IOException | WritException e) {
      LOG.warn(
          "Could not empty the commit log in {}. Keep it: the next open needs it.",
          database.folder().path(),
          e);
    } finally {
      log.close();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
