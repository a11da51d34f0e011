package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("interop")
class PostgresStoreTest {
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunSummary RUN =
      RunSummary.of(ACME, RunId.of("r1"), "pay", RunStatus.RUNNING, Instant.EPOCH, Instant.EPOCH);
  private static final String SEALED = "sealed:" + "0".repeat(80);

  @RegisterExtension final Databases database = new Databases();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private static List<Entry> entries(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(i -> Entry.of(i, Instant.EPOCH, "t", "", "body " + i))
        .toList();
  }

  private static void assertFails(ErrorCode code, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(words);
  }

  private static Format next(String script) {
    return new Format(
        Stream.concat(Format.CURRENT.migrations().stream(), Stream.of(script)).toList());
  }

  @Test
  void nodes_that_start_together_migrate_once() throws Exception {
    for (Format format : List.of(Format.CURRENT, next("CREATE TABLE later AS SELECT 1"))) {
      CyclicBarrier start = new CyclicBarrier(8);
      Callable<Database> node =
          () -> {
            start.await();
            return Database.open(database.pool(), format);
          };
      for (Future<Database> opened : threads.invokeAll(Collections.nCopies(8, node))) {
        opened.get();
      }
    }

    assertThat(database.count("writ_format WHERE version = 3")).isEqualTo(1);
    assertFails(ErrorCode.STORE_TOO_NEW, "format 3", database::open);
  }

  @Test
  void a_node_of_format_1_that_is_still_running_can_write_no_entry_and_is_told_why() {
    Database.open(database.pool(), new Format(Format.CURRENT.migrations().subList(0, 1)));
    database.execute(
        """
        INSERT INTO writ_runs (tenant, id, flow, status, started, updated, entries)
          VALUES ('acme', 'r1', 'pay', 'running', 'epoch', 'epoch', 1);
        INSERT INTO writ_entries SELECT run, 1, 'epoch', 't', '', 'body 1' FROM writ_runs""");

    Journal journal = database.open().journal();

    assertThatThrownBy(
            () ->
                database.execute(
                    "INSERT INTO writ_entries SELECT run, 2, 'epoch', 't', '', 'old' FROM writ_runs"))
        .hasMessageContaining("upgrade_writ_on_this_node");
    journal.rewrite(ACME, RUN.id(), entries(1, 1));
    journal.append(RUN, entries(2, 2));
    assertThat(journal.read(ACME, RUN.id())).isEqualTo(entries(1, 2));
    assertThat(journal.find(RunQuery.all().unindexed())).containsExactly(RUN);
  }

  @Test
  void a_migration_that_fails_changes_nothing() {
    database.open().journal().append(RUN, entries(1, 2));

    assertFails(
        ErrorCode.STORE_FAILED,
        "migrate",
        () -> Database.open(database.pool(), next("DELETE FROM writ_entries; SELECT 1 / 0")));

    assertThat(database.open().journal().read(ACME, RUN.id())).isEqualTo(entries(1, 2));
  }

  @Test
  void a_migration_whose_backend_is_ended_midway_leaves_format_1_whole() throws Exception {
    Database.open(database.pool(), new Format(Format.CURRENT.migrations().subList(0, 1)));
    database.execute(
        """
        INSERT INTO writ_runs (tenant, id, flow, status, started, updated, entries)
          VALUES ('acme', 'r1', 'pay', 'running', 'epoch', 'epoch', 1);
        INSERT INTO writ_entries SELECT run, 1, 'epoch', 't', '', 'body 1' FROM writ_runs""");
    String waiting = "pg_locks WHERE NOT granted AND relation = 'writ_entries'::regclass";
    try (Connection reader = database.pool().getConnection()) {
      reader.setAutoCommit(false);
      // The migration has changed writ_runs by the time that it needs this table.
      new Sql(reader).execute("SELECT FROM writ_entries");
      Future<?> opening = threads.submit(database::open);
      while (database.count(waiting) == 0) {
        assertThat(opening).isNotDone();
      }
      database.execute("SELECT pg_terminate_backend(pid) FROM " + waiting);

      assertThatThrownBy(opening::get).hasMessageContaining("migrate");
    }

    assertThat(PostgresStore.needsMigration(database.pool())).isTrue();
    Journal journal = database.open().journal();
    journal.append(RUN, entries(2, 2));
    assertThat(journal.read(ACME, RUN.id())).isEqualTo(entries(1, 2));
  }

  @ParameterizedTest
  @CsvSource({"off,on", "local,on", "remote_write,on", "on,on", "remote_apply,remote_apply"})
  void every_commit_is_synchronous_and_the_connection_stays_as_it_was(String given, String used)
      throws Exception {
    HikariDataSource pool =
        database.pool(
            settings -> {
              settings.setMaximumPoolSize(1);
              settings.setConnectionInitSql("SET synchronous_commit = " + given);
            });
    PostgresStore store = PostgresStore.open(pool);
    // A deferred trigger runs as its transaction commits.
    database.execute(
        """
        CREATE TABLE seen (name text, setting text);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO seen VALUES (TG_TABLE_NAME, current_setting('synchronous_commit')); RETURN NULL; END $$""");
    List<String> tables = List.of("entries", "chunks", "artifacts", "keyring", "status", "turns");
    for (String table : tables) {
      database.execute(
          "CREATE CONSTRAINT TRIGGER see AFTER INSERT OR UPDATE OR DELETE ON writ_%s INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION see()"
              .formatted(table));
    }

    store.journal().append(RUN, entries(1, 1));
    store.journal().append(RUN, entries(2, 2));
    store.journal().purge(ACME, RUN.id(), 2, entries(1, 1).get(0));
    store.artifacts().put(ACME, new ByteArrayInputStream(new byte[] {1}));
    store.journal().setKeyring(Optional.empty(), new Keyring("k", "k"));
    Admin.of(store).markRestored();
    try (Dispatcher dispatcher = PostgresDispatcher.builder(pool).build()) {
      dispatcher.wake(ACME, RUN.id());
    }
    store.nodes().orElseThrow().renew("node", Duration.ofSeconds(1), JsonObject.EMPTY);

    assertThat(database.count("(SELECT DISTINCT name FROM seen) t")).isEqualTo(tables.size());
    assertThat(database.count("seen WHERE setting <> '" + used + "'")).isZero();
    try (Connection connection = pool.getConnection()) {
      assertThat(new Sql(connection).text("SHOW synchronous_commit")).contains(given);
      assertThat(new Sql(connection).text("SHOW lock_timeout")).contains("0");
    }
  }

  @Test
  void a_node_that_has_the_store_open_can_append_nothing_after_a_move() {
    Journal node = database.open().journal();
    node.append(RUN, entries(1, 1));

    Admin.of(database.open()).moveTo(Store.inMemory());

    assertFails(ErrorCode.STORE_MOVED, "has been moved", () -> node.append(RUN, entries(2, 2)));
    assertThat(node.read(ACME, RUN.id())).isEqualTo(entries(1, 1));
  }

  @Test
  void a_pool_that_does_not_commit_by_itself_still_gives_durable_appends() {
    PostgresStore.open(database.pool(pool -> pool.setAutoCommit(false)))
        .journal()
        .append(RUN, entries(1, 3));

    assertThat(database.open().journal().readAfter(ACME, RUN.id(), 1)).isEqualTo(entries(2, 3));
    assertThat(database.open().journal().readAfter(ACME, RUN.id(), 3)).isEmpty();
  }

  @Test
  void a_database_that_cannot_be_used_is_refused_with_the_reason() {
    HikariDataSource strict =
        database.pool(pool -> pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE"));
    HikariDataSource stranger =
        database.pool(
            pool -> pool.setJdbcUrl(pool.getJdbcUrl().replace("password=", "password=x")));

    assertFails(ErrorCode.STORE_FAILED, "read committed", () -> PostgresStore.open(strict));
    assertFails(
        ErrorCode.STORE_FAILED, "authentication failed", () -> PostgresStore.open(stranger));
  }

  @Test
  void closing_leaves_the_pool_open_and_refuses_further_use() {
    PostgresStore store = database.open();
    store.close();

    assertFails(ErrorCode.CLOSED, "closed", () -> store.journal().append(RUN, entries(1, 1)));
    assertThat(database.count("writ_runs")).isZero();
  }

  @Test
  void half_a_surrogate_pair_is_refused_and_not_changed() {
    List<Entry> broken = List.of(Entry.of(1, Instant.EPOCH, "t", "", "a" + (char) 0xD800));

    assertFails(
        ErrorCode.INVALID_USE, "well-formed", () -> database.open().journal().append(RUN, broken));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM writ_entries WHERE sequence = 2",
        "DELETE FROM writ_entries",
        "UPDATE writ_entries SET sequence = 9 WHERE sequence = 1"
      })
  void a_run_that_lacks_an_entry_is_reported_as_damaged(String damage) {
    Journal journal = database.open().journal();
    journal.append(RUN, entries(1, 3));
    database.execute(damage);

    assertFails(ErrorCode.STORE_CORRUPT, "entries 1 to 3", () -> journal.read(ACME, RUN.id()));
  }

  @Test
  void a_write_that_waited_while_the_keyring_was_set_is_held_to_that_keyring() throws Exception {
    Journal journal = database.open().journal();
    journal.append(RUN, entries(1, 1));
    try (Connection connection = database.pool().getConnection()) {
      connection.setAutoCommit(false);
      new Sql(connection)
          .execute("LOCK TABLE writ_keyring; INSERT INTO writ_keyring VALUES ('k1 ', '')");
      Future<?> write = threads.submit(() -> journal.append(RUN, entries(2, 2)));
      while (database.count("pg_locks WHERE NOT granted AND relation = 'writ_keyring'::regclass")
          == 0) {
        assertThat(write).isNotDone();
      }
      connection.commit();

      assertThatThrownBy(write::get).hasMessageContaining("current key");
    }
    assertThat(journal.read(ACME, RUN.id())).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UPDATE writ_chunks SET bytes = 'abd'", "DELETE FROM writ_chunks"})
  void a_damaged_artifact_is_reported_and_mended_by_storing_it_again(String damage)
      throws IOException {
    ArtifactStore artifacts = database.open().artifacts();
    byte[] bytes = "abc".getBytes(StandardCharsets.UTF_8);
    String digest = artifacts.put(ACME, new ByteArrayInputStream(bytes));
    database.execute(damage);

    assertFails(ErrorCode.STORE_CORRUPT, digest, () -> artifacts.open(ACME, digest).readAllBytes());
    artifacts.put(ACME, new ByteArrayInputStream(bytes));

    assertThat(artifacts.open(ACME, digest).readAllBytes()).isEqualTo(bytes);
    assertThat(database.count("writ_chunks")).isEqualTo(1);
  }

  @Test
  void a_reader_keeps_sealed_bytes_that_are_replaced_until_a_sweep() throws IOException {
    ArtifactStore artifacts = database.open().artifacts();
    artifacts.put(ACME, new ByteArrayInputStream(new byte[] {1}), () -> SEALED);
    InputStream reader = artifacts.open(ACME, SEALED);

    artifacts.put(ACME, new ByteArrayInputStream(new byte[] {2}), () -> SEALED);

    assertThat(reader.readAllBytes()).containsExactly(1);
    artifacts.sweep(Instant.now().plusSeconds(60));
    assertThat(database.count("writ_chunks")).isEqualTo(1);
    assertThat(artifacts.open(ACME, SEALED).readAllBytes()).containsExactly(2);
  }

  @Test
  void a_put_that_was_swept_away_fails_and_stores_nothing() {
    ArtifactStore artifacts = database.open().artifacts();

    assertFails(
        ErrorCode.STORE_FAILED,
        "swept",
        () ->
            artifacts.put(
                ACME,
                new ByteArrayInputStream(new byte[] {1}),
                () -> {
                  artifacts.sweep(Instant.now().plusSeconds(60));
                  return SEALED;
                }));

    assertThat(database.count("writ_artifacts")).isZero();
  }
}
