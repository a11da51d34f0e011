package dev.writ.postgres;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Borrows the host's connections, and explains their failures.
 *
 * <p>A node can freeze at any point, and a lock that it held would stop the node that takes over.
 * So whatever a run writes is one statement that commits by itself. The few transactions are ended
 * by the server if their node falls silent.
 */
final class Database {
  private final DataSource source;

  /** The connection of a transaction of the host's, if this uses no other. */
  private final @Nullable Connection joined;

  private volatile boolean closed;

  interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  private Database(DataSource source) {
    this(source, null);
  }

  private Database(DataSource source, @Nullable Connection joined) {
    this.source = source;
    this.joined = joined;
  }

  /** The same database, for single statements that are a part of the connection's transaction. */
  Database joining(Connection connection) {
    return new Database(source, connection);
  }

  /** Checks the database, and creates or migrates its tables. */
  static Database open(DataSource source, Format format) {
    Database database = new Database(requireNonNull(source, "dataSource"));
    database.use("open", Database::check);
    database.transaction("create or migrate", sql -> format.migrate(sql.within(Sql.MAINTENANCE)));
    return database;
  }

  /** Checks the database, and says whether opening it would migrate a store. Changes nothing. */
  static boolean needsMigration(DataSource source, Format format) {
    return new Database(requireNonNull(source, "dataSource"))
        .use("open", sql -> check(sql) && format.isAheadOf(sql));
  }

  private static boolean check(Sql sql) throws SQLException {
    String product = sql.connection().getMetaData().getDatabaseProductName();
    require(
        product.equals("PostgreSQL"),
        "it is " + product + ". Give it a data source for PostgreSQL");
    String encoding = sql.text("SHOW server_encoding").orElseThrow();
    require(
        encoding.equals("UTF8"),
        "its encoding is " + encoding + ". Use one that was created with UTF8");
    String isolation = sql.text("SHOW transaction_isolation").orElseThrow();
    require(
        isolation.equals("read committed"),
        "its connections are "
            + isolation
            + ". Give it ones that are read committed, which is the default");
    return true;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Writ cannot use this database: " + otherwise + ".");
    }
  }

  /**
   * Does work in which each statement commits by itself.
   *
   * @param action what is done to the store, such as "read run r1 from"
   */
  <T> T use(String action, Work<T> work) {
    try {
      return joined == null ? borrow(action, true, work) : work.run(new Sql(joined));
    } catch (SQLException e) {
      throw failed(action, e);
    }
  }

  /** Does work that takes locks, all or nothing. It must not wait for anything but the database. */
  <T> T transaction(String action, Work<T> work) {
    return borrow(
        action,
        false,
        sql -> {
          sql.execute("SET LOCAL idle_in_transaction_session_timeout = '30s'");
          return work.run(sql);
        });
  }

  /** Does work that reads the tables as they were at one moment. */
  <T> T snapshot(String action, Work<T> work) {
    return borrow(
        action,
        false,
        sql -> {
          sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
          return work.run(sql);
        });
  }

  private <T> T borrow(String action, boolean autoCommit, Work<T> work) {
    if (closed) {
      throw new WritException(
          ErrorCode.CLOSED,
          "This PostgreSQL store or dispatcher is closed. Open another to go on.");
    }
    try (Connection connection = source.getConnection();
        BorrowedConnection borrowed =
            new BorrowedConnection(connection, connection.getAutoCommit())) {
      connection.setAutoCommit(autoCommit);
      Sql sql = new Sql(borrowed.connection());
      T result = work.run(sql);
      if (!autoCommit) {
        sql.finish(Connection::commit);
      }
      return result;
    } catch (SQLException e) {
      throw failed(action, e);
    }
  }

  /** Gives a connection back as it was, without what was not committed. */
  private record BorrowedConnection(Connection connection, boolean autoCommit)
      implements AutoCloseable {
    @Override
    public void close() throws SQLException {
      if (!connection.getAutoCommit()) {
        new Sql(connection).finish(Connection::rollback);
      }
      connection.setAutoCommit(autoCommit);
    }
  }

  /** The later lines of the server's message can quote a row. */
  static WritException failed(String action, SQLException e) {
    String reason =
        String.valueOf(e.getMessage()).lines().findFirst().orElse("").replaceFirst("\\.$", "");
    return new WritException(
        ErrorCode.STORE_FAILED,
        "Could not %s the PostgreSQL store: %s. Check the server, the connection pool and the user's privileges."
            .formatted(action, reason),
        e);
  }

  static WritException corrupt(String finding) {
    return new WritException(
        ErrorCode.STORE_CORRUPT,
        "The PostgreSQL store is damaged: " + finding + ". Restore it from a backup.");
  }

  /** The data source is the host's, and stays open. */
  void close() {
    closed = true;
  }
}
