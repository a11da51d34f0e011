package dev.writ.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test an empty schema, in one server that lasts as long as the tests do. */
final class Databases implements BeforeEachCallback, AfterEachCallback {
  private static final AtomicInteger SCHEMAS = new AtomicInteger();

  private final List<HikariDataSource> pools = new ArrayList<>();
  private String url;
  private HikariDataSource pool;

  /**
   * A test counts while the store is blocked, so it must not queue for a connection of the store's.
   */
  private HikariDataSource counting;

  private record Server(PostgresServer server, String url) implements AutoCloseable {
    static Server start() {
      PostgresServer server = PostgresServer.start();
      return new Server(server, server.newDatabase());
    }

    @Override
    public void close() {
      server.close();
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Server server =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Server.class, unused -> Server.start(), Server.class);
    String schema = "s" + SCHEMAS.incrementAndGet();
    url = server.url() + "&currentSchema=" + schema;
    pool = pool(settings -> {});
    counting = pool(settings -> {});
    execute("CREATE SCHEMA " + schema);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    pools.forEach(HikariDataSource::close);
  }

  HikariDataSource pool() {
    return pool;
  }

  /** Another pool on the same schema. */
  HikariDataSource pool(Consumer<HikariDataSource> settings) {
    HikariDataSource another = new HikariDataSource();
    another.setJdbcUrl(url);
    another.setMinimumIdle(0);
    settings.accept(another);
    pools.add(another);
    return another;
  }

  PostgresStore open() {
    return PostgresStore.open(pool);
  }

  void execute(String script) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(script);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  long count(String table) {
    try (Connection connection = counting.getConnection()) {
      return new Sql(connection)
          .query("SELECT count(*) FROM " + table, row -> row.getLong(1))
          .get(0);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
