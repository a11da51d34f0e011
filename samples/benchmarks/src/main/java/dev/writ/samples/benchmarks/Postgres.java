package dev.writ.samples.benchmarks;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.writ.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One server for all sides, started at its first use. Each side gets a database and a like pool.
 */
final class Postgres implements AutoCloseable {
  /** DBOS's own default is 10. */
  private static final int CONNECTIONS = Integer.getInteger("bench.connections", 32);

  private final List<HikariDataSource> pools = new ArrayList<>();
  private @Nullable PostgresServer server;

  DataSource newDatabase() {
    if (server == null) {
      server = PostgresServer.start();
    }
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(server.newDatabase());
    config.setMaximumPoolSize(CONNECTIONS);
    // DBOS sets this in the pool that it would make for itself.
    config.addDataSourceProperty("reWriteBatchedInserts", "true");
    HikariDataSource pool = new HikariDataSource(config);
    pools.add(pool);
    for (String setting : List.of("fsync", "synchronous_commit")) {
      Bench.expect("PostgreSQL's " + setting, "on", value(pool, "SHOW " + setting));
    }
    if (pools.size() == 1) {
      System.out.printf(
          "  PostgreSQL %s, pools of %d%n", value(pool, "SHOW server_version"), CONNECTIONS);
    }
    return pool;
  }

  /** Does now what the server would otherwise do in the background of the next side's round. */
  static void settle(DataSource database) {
    value(database, "VACUUM ANALYZE");
    value(database, "CHECKPOINT");
  }

  /** The first value that the statement gives, or the empty string. */
  static String value(DataSource database, String sql) {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null) {
      return rows != null && rows.next() ? rows.getString(1) : "";
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  @Override
  public void close() {
    pools.forEach(HikariDataSource::close);
    if (server != null) {
      server.close();
    }
  }
}
