package dev.writ.spring;

import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.spi.Transaction;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;

/**
 * Opens what the properties name. Each store's module is optional, as are Spring's for
 * transactions, so only a class of its own links to it.
 */
final class Stores {
  private static final String SPRING_TX =
      "org.springframework.transaction.support.TransactionSynchronizationManager";
  private static final String SPRING_JDBC = "org.springframework.jdbc.datasource.ConnectionHolder";

  private Stores() {}

  static Store open(WritProperties properties, ObjectProvider<DataSource> dataSources) {
    WritProperties.StoreKind kind = properties.store();
    if (kind == null) {
      throw invalid(
          "Set writ.store to duckdb, postgres or memory, or define a Store bean. Writ has no default database.");
    }
    return switch (kind) {
      case MEMORY -> Store.inMemory();
      case DUCKDB -> {
        need("dev.writ.duckdb.DuckDbStore", "writ-runtime-duckdb");
        yield OnDuckDb.open(properties.duckdb().folder());
      }
      case POSTGRES -> OnPostgres.open(pool(dataSources));
    };
  }

  static Dispatcher dispatcher(
      WritProperties.Postgres settings, ObjectProvider<DataSource> dataSources) {
    return OnPostgres.dispatcher(settings, pool(dataSources));
  }

  /** Finds the caller's transaction, with its connection if the store is in that database. */
  static Supplier<Optional<Transaction>> transactions(
      WritProperties properties, ObjectProvider<DataSource> dataSources) {
    if (!has(SPRING_TX)) {
      return Optional::empty;
    } else if (properties.store() != WritProperties.StoreKind.POSTGRES
        || !has(SPRING_JDBC)
        || dataSources.getIfUnique() == null) {
      return () -> SpringTransaction.current(Optional::empty);
    }
    DataSource pool = pool(dataSources);
    return () -> SpringTransaction.current(() -> SpringJdbc.connection(pool));
  }

  private static DataSource pool(ObjectProvider<DataSource> dataSources) {
    need("dev.writ.postgres.PostgresStore", "writ-postgres");
    DataSource pool = dataSources.getIfUnique();
    if (pool == null) {
      throw invalid(
          "writ.store=postgres needs one DataSource bean, or a primary one. Set spring.datasource.url.");
    }
    return has(SPRING_JDBC) ? SpringJdbc.pool(pool) : pool;
  }

  private static boolean has(String type) {
    return ClassUtils.isPresent(type, Stores.class.getClassLoader());
  }

  private static void need(String type, String artifact) {
    if (!has(type)) {
      throw invalid(
          "The store that writ.store names needs the dependency dev.writ:" + artifact + ".");
    }
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_USE, message);
  }

  private static final class OnDuckDb {
    static Store open(@Nullable String folder) {
      if (folder == null || folder.isBlank()) {
        throw invalid("Set writ.duckdb.folder to where the store should be.");
      }
      return DuckDbStore.open(Path.of(folder));
    }
  }

  private static final class OnPostgres {
    static Store open(DataSource pool) {
      return PostgresStore.open(pool);
    }

    static Dispatcher dispatcher(WritProperties.Postgres settings, DataSource pool) {
      PostgresDispatcher.Builder builder = PostgresDispatcher.builder(pool);
      Optional.ofNullable(settings.concurrency()).ifPresent(builder::concurrency);
      Optional.ofNullable(settings.takeoverAfter()).ifPresent(builder::takeoverAfter);
      return builder.build();
    }
  }
}
