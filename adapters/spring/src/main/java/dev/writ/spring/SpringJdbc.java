package dev.writ.spring;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Spring's data sources and their transactions. Only this class links to spring-jdbc. */
final class SpringJdbc {
  private SpringJdbc() {}

  /** The pool behind a data source. It never hands out the connection of a host's transaction. */
  static DataSource pool(DataSource source) {
    DataSource pool = withoutProxies(source);
    if (hidesTransactionAwareProxy(pool)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Writ would commit your transactions through the TransactionAwareDataSourceProxy inside this DataSource. Make that proxy the outermost one, or the pool itself the primary DataSource.");
    }
    return pool;
  }

  private static boolean hidesTransactionAwareProxy(DataSource source) {
    try {
      return source.isWrapperFor(TransactionAwareDataSourceProxy.class);
    } catch (SQLException | UnsupportedOperationException cannotTell) {
      return false;
    }
  }

  private static DataSource withoutProxies(DataSource source) {
    DataSource target =
        source instanceof TransactionAwareDataSourceProxy
                || source instanceof LazyConnectionDataSourceProxy
            ? ((DelegatingDataSource) source).getTargetDataSource()
            : null;
    return target == null ? source : withoutProxies(target);
  }

  /** The connection that this thread's transaction has from the pool, through any proxies. */
  static Optional<Connection> connection(DataSource pool) {
    Object key = TransactionSynchronizationUtils.unwrapResourceIfNecessary(pool);
    for (Map.Entry<Object, Object> bound :
        TransactionSynchronizationManager.getResourceMap().entrySet()) {
      if (bound.getKey() instanceof DataSource source
          && (source.equals(key) || withoutProxies(source).equals(pool))
          && bound.getValue() instanceof ConnectionHolder holder
          && isCommittedByItsManager(source, holder)) {
        return Optional.of(holder.getConnection());
      }
    }
    return Optional.empty();
  }

  /**
   * Inside a transaction on another resource, a {@code JdbcTemplate} binds a connection too, which
   * nobody commits. It marks that one as synchronized, which JPA's manager does not do with its
   * own.
   */
  private static boolean isCommittedByItsManager(DataSource source, ConnectionHolder holder) {
    return !holder.isSynchronizedWithTransaction() || new Probe(source).findsTransaction();
  }

  /** Spring tells only a transaction manager whether a bound connection is in a transaction. */
  private static final class Probe extends DataSourceTransactionManager {
    private static final long serialVersionUID = 1;

    Probe(DataSource source) {
      super(source);
    }

    boolean findsTransaction() {
      return isExistingTransaction(doGetTransaction());
    }
  }
}
