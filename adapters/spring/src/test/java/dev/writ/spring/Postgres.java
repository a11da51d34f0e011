package dev.writ.spring;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.testkit.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test an empty database, in one server that lasts as long as the tests do. */
final class Postgres implements BeforeEachCallback, AfterEachCallback {
  private final List<HikariDataSource> pools = new ArrayList<>();
  private String url;

  @Override
  public void beforeEach(ExtensionContext context) {
    url =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(
                PostgresServer.class, unused -> PostgresServer.start(), PostgresServer.class)
            .newDatabase();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    pools.forEach(HikariDataSource::close);
  }

  String url() {
    return url;
  }

  HikariDataSource pool() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMinimumIdle(0);
    pools.add(pool);
    return pool;
  }
}
