package dev.writ.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.retrieval.LuceneMemory;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Nodes;
import dev.writ.spi.Store;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The store that a command line names: a folder or a PostgreSQL database, with its key and its
 * long-term memory. It opens on first use.
 */
final class Storage implements AutoCloseable {
  static final String KEY = "WRIT_KEY";
  static final String MEMORIES = "memories";

  /** How often the guard's resident is asked for the store, which its next hook may take back. */
  private static final int RELEASES = 5;

  private final String place;
  private final Map<String, String> env;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private @Nullable Store raw;
  private @Nullable DataSource database;

  Storage(String place, Map<String, String> env) {
    if (place.isBlank()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "There is no default store. Pass --store FOLDER, or set WRIT_STORE.");
    } else if (isUrl(place) && !place.startsWith("jdbc:postgresql:")) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The store must be a folder, or a JDBC URL that starts with jdbc:postgresql:.");
    }
    this.place = place;
    this.env = env;
  }

  /** A URL may hold a password, so it is never printed. */
  static boolean isUrl(String place) {
    return place.startsWith("jdbc:");
  }

  /** Empty for a database. */
  Optional<Path> folder() {
    try {
      return isUrl(place) ? Optional.empty() : Optional.of(Path.of(place));
    } catch (InvalidPathException e) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The store is not a path: " + e.getMessage(), e);
    }
  }

  /** This, unless it is a folder with no store in it. */
  Storage existing() {
    if (isMissing()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no store in "
              + place
              + ". Check the path; only 'writ run', 'observe', 'guard', 'serve' and 'encrypt' create a store.");
    }
    return this;
  }

  private boolean isMissing() {
    return raw == null && folder().filter(folder -> !DuckDbStore.exists(folder)).isPresent();
  }

  /** The store as it is kept, whether or not that is encrypted. */
  Store raw() {
    if (raw == null) {
      raw = folder().<Store>map(Storage::lock).orElseGet(this::connect);
      closers.push(raw::close);
    }
    return raw;
  }

  private static Store lock(Path folder) {
    return lock(folder, RELEASES);
  }

  private static Store lock(Path folder, int releases) {
    try {
      return DuckDbStore.open(folder);
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.STORE_LOCKED)) {
        throw e;
      } else if (releases > 0 && HookClient.release(folder)) {
        return lock(folder, releases - 1);
      }
      throw new WritException(
          e.code(),
          e.getMessage()
              + "\nIf that process serves the HTTP API, as 'writ serve' does, pass its address as --url URL and set WRIT_TOKEN.",
          e);
    }
  }

  private Store connect() {
    HikariDataSource pool = new HikariDataSource();
    closers.push(pool::close);
    pool.setDriverClassName("org.postgresql.Driver");
    pool.setJdbcUrl(place);
    pool.setMinimumIdle(1);
    pool.addDataSourceProperty("ApplicationName", "Writ's command line");
    try {
      if (PostgresStore.needsMigration(pool) && hasOtherClients(pool)) {
        throw new WritException(
            ErrorCode.STORE_LOCKED,
            "An earlier release of Writ wrote this store, and other clients are connected to its database. Migrating it would stop"
                + " that release's nodes, so nothing was changed. Use that release's command line, or upgrade or stop the nodes first.");
      }
      database = pool;
      return PostgresStore.open(pool);
    } catch (SQLException | RuntimeException e) {
      throw new WritException(
          e instanceof WritException known ? known.code() : ErrorCode.STORE_FAILED,
          String.valueOf(e.getMessage()).replace(place, "the store's URL"));
    }
  }

  /**
   * What hands runs over, if the nodes of a cluster are using the store. Nodes with another
   * dispatcher find such runs by their sweeps.
   */
  Optional<Dispatcher> toCluster() {
    boolean shared =
        raw().nodes().stream()
            .flatMap(nodes -> nodes.live().values().stream())
            .anyMatch(node -> node.get(Nodes.HAS_DISPATCHER).asBoolean());
    return Optional.ofNullable(database)
        .filter(unused -> shared)
        .map(pool -> PostgresDispatcher.builder(pool).build());
  }

  private static boolean hasOtherClients(DataSource pool) throws SQLException {
    // The server's own workers have no user.
    String others =
        """
        SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND usename IS NOT NULL
          AND application_name <> current_setting('application_name')
        """;
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(others)) {
      return rows.next();
    }
  }

  /**
   * The store under {@code WRIT_KEY}. A folder that is created while a key is set is encrypted from
   * the start.
   */
  Store open() {
    if (!env.containsKey(KEY)) {
      return Encryption.withoutKey(raw());
    } else if (isMissing()) {
      Encryption.enable(raw(), key(KEY));
    }
    return Encryption.open(raw(), key(KEY));
  }

  StoreKey key(String variable) {
    return StoreKey.of(Secret.env(variable), secret -> Optional.ofNullable(env.get(variable)));
  }

  /** The long-term memory beside an open store. A database has none. */
  Optional<LuceneMemory> memory(Store open) {
    Optional<LuceneMemory> memory =
        folder()
            .map(folder -> LuceneMemory.in(folder.resolve(MEMORIES)))
            .map(
                plain ->
                    open instanceof EncryptedStore encrypted
                        ? plain.encryptedBy(encrypted)
                        : plain);
    memory.ifPresent(opened -> closers.push(opened::release));
    return memory;
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
