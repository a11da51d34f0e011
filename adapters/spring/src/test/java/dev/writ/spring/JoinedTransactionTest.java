package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.run.RunId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/**
 * The store is in the host's database. The data source is as awkward as Spring allows: a pool
 * without auto-commit, behind a lazy proxy, behind a transaction-aware one.
 */
class JoinedTransactionTest extends TransactionContract {
  private HikariDataSource pool;

  @Entity(name = "ticket")
  static class Ticket {
    @Id String id = "t1";
  }

  @Override
  String store() {
    return "postgres";
  }

  @Override
  DataSource dataSource() {
    pool = postgres.pool();
    pool.setAutoCommit(false);
    return new TransactionAwareDataSourceProxy(new LazyConnectionDataSourceProxy(pool));
  }

  private int count(String table) {
    return new JdbcTemplate(source).queryForObject("SELECT count(*) FROM " + table, Integer.class);
  }

  @Test
  void the_request_is_a_row_of_the_transaction_whichever_proxy_its_manager_has() {
    for (DataSource managed : new DataSource[] {source, pool}) {
      manager = new DataSourceTransactionManager(managed);
      inTransaction(
          status -> {
            start("r1");
            assertThat(
                    new JdbcTemplate(managed)
                        .queryForList("SELECT id FROM writ_inbox", String.class))
                .containsExactly("r1");
            status.setRollbackOnly();
          });
      assertAbsent("r1");
    }
  }

  @Test
  void the_store_never_commits_the_work_of_the_host() {
    start("earlier").await();
    inTransaction(status -> new JdbcTemplate(source).execute("CREATE TABLE ticket (id text)"));

    inTransaction(
        status -> {
          new JdbcTemplate(source).update("INSERT INTO ticket VALUES ('t1')");
          writ.pause("tool:pay", "ada", "This acts at once.");
          writ.run(RunId.of("earlier"));
          status.setRollbackOnly();
        });

    assertThat(count("ticket")).isZero();
    assertThat(writ.pauses()).hasSize(1);
  }

  @Test
  void a_hidden_transaction_aware_proxy_is_refused() {
    assertThatThrownBy(() -> SpringJdbc.pool(new DelegatingDataSource(source)))
        .hasMessageContaining("outermost");
  }

  @Test
  void a_connection_that_is_only_read_from_in_another_transaction_is_not_joined() {
    manager = new DataSourceTransactionManager(postgres.pool());

    inTransaction(
        status -> {
          assertThat(count("writ_inbox")).isZero();
          start("r1");
          assertThat(count("writ_inbox")).isZero();
        });

    assertRan("r1");
  }

  @Test
  void a_jpa_transaction_commits_the_entity_and_the_start_or_neither() {
    LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();
    jpa.setDataSource(((DelegatingDataSource) source).getTargetDataSource());
    jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    jpa.setManagedTypes(PersistenceManagedTypes.of(Ticket.class.getName()));
    jpa.setJpaPropertyMap(
        Map.of(
            "hibernate.hbm2ddl.auto",
            "create-only",
            "jakarta.persistence.validation.mode",
            "none"));
    jpa.afterPropertiesSet();
    try (EntityManagerFactory factory = jpa.getObject()) {
      manager = new JpaTransactionManager(factory);
      Runnable persist =
          () -> SharedEntityManagerCreator.createSharedEntityManager(factory).persist(new Ticket());

      inTransaction(
          status -> {
            persist.run();
            start("r1");
            assertThat(count("writ_inbox")).isOne();
            afterCommit(() -> start("late"));
          });
      assertThatThrownBy(
              () ->
                  inTransaction(
                      status -> {
                        start("r2");
                        persist.run(); // The key is taken, which shows only at the commit.
                      }))
          .hasMessageContaining("duplicate key");
    }

    assertThat(count("ticket")).isOne();
    assertRan("r1", "late");
    assertAbsent("r2");
  }
}
