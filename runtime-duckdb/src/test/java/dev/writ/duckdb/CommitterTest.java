package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.duckdb.Committer.Request;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Groups and drains in a chosen order, where racing threads would leave them to chance. */
class CommitterTest {
  private static final String MEBIBYTE = "x".repeat(1 << 20);

  private static final Meter METER = new Meter(run("a").tenant(), "daily", "ana");

  @TempDir Path folder;
  private final Backlog backlog = new Backlog();
  private Database database;
  private CommitLog log;
  private RunHeadCache heads;
  private Meters meters;
  private Committer committer;
  private Drain drain;

  @BeforeEach
  void open() throws IOException, SQLException {
    database = Database.open(new Folder(folder));
    log = Drain.recover(database);
    heads = new RunHeadCache(database);
    meters = new Meters(database, backlog);
    committer = new Committer(database.folder(), log, backlog, heads, meters);
    drain = new Drain(database, log, backlog, heads, meters, committer);
  }

  @AfterEach
  void close() {
    if (drain != null) {
      drain.close();
      database.close();
      drain = null;
    }
  }

  @Test
  void a_conflict_fails_no_other_append_of_its_group() {
    assertThat(commit(append("a", 1, 2), append("a", 1, 1), append("b", 2, 2), append("a", 3, 3)))
        .containsExactly("ok", "store_conflict", "store_conflict", "ok");

    assertThat(reopenAndRead("a")).isEqualTo(entries(1, 3));
    assertThat(reopenAndRead("b")).isEmpty();
  }

  @Test
  void a_bound_counts_the_tables_the_backlog_and_the_group() throws SQLException {
    committer.append(take("drained", 1, 0));
    drain.catchUp();
    synchronized (drain) {
      committer.append(take("waiting", 2, 0));

      assertThat(
              commit(
                  take("a", 4, 0),
                  take("a", 1, 0),
                  take("b", 4, 0),
                  take("c", 3, 0),
                  take("d", 1, 0)))
          .containsExactly("ok", "store_conflict", "store_conflict", "ok", "store_conflict");

      assertThat(meters.measure(METER, Instant.EPOCH).total()).isEqualByComparingTo("10");
      assertThat(backlog.lastOf("default/waiting")).as("it is not drained").isOne();
    }
  }

  @Test
  void an_append_that_was_not_written_takes_nothing() throws IOException, SQLException {
    Path obstacle = Files.createDirectory(database.folder().commitLogs().get(0));
    assertThat(commit(take("a", 10, 0))).containsExactly("store_failed");
    Files.delete(obstacle);

    assertThat(meters.measure(METER, Instant.EPOCH)).isEqualTo(Meter.Reading.EMPTY);
    assertThat(commit(take("a", 10, 0))).containsExactly("ok");
  }

  @Test
  void recovery_adds_to_the_meters_what_only_the_log_has(@TempDir Path killed) throws IOException {
    committer.append(take("drained", 1, 10));
    drain.catchUp();
    synchronized (drain) {
      committer.append(take("a", 2, 5000));
      committer.append(take("b", 4, 20));
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.copy(file, killed.resolve(file.getFileName()));
        }
      }
    }

    for (int opening = 0; opening < 2; opening++) {
      try (Store store = DuckDbStore.open(killed)) {
        assertThat(store.journal().measure(METER, Instant.ofEpochMilli(10)))
            .isEqualTo(
                new Meter.Reading(
                    BigDecimal.valueOf(7), BigDecimal.valueOf(6), Instant.ofEpochMilli(5000)));
      }
    }
  }

  @Test
  void a_meter_that_loses_its_reservations_leaves_no_row() throws SQLException {
    committer.append(take("a", 1, 10));
    committer.append(take("b", 1, 1_000_000));
    close();

    try (Store store = DuckDbStore.open(folder)) {
      store.journal().rewrite(METER.tenant(), RunId.of("a"), entries(1, 1));
      store.journal().rewrite(METER.tenant(), RunId.of("b"), entries(1, 1));
    }

    try (Connection connection = Fixtures.connect(folder)) {
      assertThat(Sql.query(connection, "FROM writ_sums", List.of(), row -> row.getString(1)))
          .isEmpty();
    }
  }

  /** Starts a run that takes from a meter which may hold ten. */
  private static Append take(String id, int amount, long millis) {
    Reservation taken =
        new Reservation(
            METER.limit(), METER.key(), Instant.ofEpochMilli(millis), BigDecimal.valueOf(amount));
    return new Append(run(id), List.of(entries(1, 1).get(0).reservations(List.of(taken))))
        .within(List.of(new Meter.Bound(METER, null, BigDecimal.TEN)));
  }

  @Test
  void a_stale_writer_is_fenced_wherever_the_run_is() throws SQLException {
    heads.refreshFilter();
    committer.append(append("a", 1, 2));
    drain.catchUp();
    assertThat(commit(append("a", 1, 1), append("a", 2, 2))).containsOnly("store_conflict");

    heads.forget("default/a");
    assertThat(commit(append("a", 1, 1), append("a", 2, 2), append("a", 3, 3)))
        .containsExactly("store_conflict", "store_conflict", "ok");
    assertThat(heads.mayHave("default/new")).isFalse();
  }

  @Test
  void what_duckdb_could_not_store_is_refused_before_it_is_acknowledged() {
    for (Entry unstorable :
        List.of(
            Entry.of(1, Instant.MAX, "noted", "", ""),
            Entry.of(1, Instant.EPOCH, "noted", "", "a\uD800b"),
            Entry.of(1, Instant.EPOCH, "noted", "", "\uD83D\uDE00\uDE00"))) {
      assertFails(ErrorCode.INVALID_USE, () -> Append.checked(run("a"), List.of(unstorable)));
    }
  }

  @Test
  void after_a_failed_write_appends_tell_the_truth_and_go_on() throws IOException {
    Path obstacle = Files.createDirectory(database.folder().commitLogs().get(0));
    assertThat(commit(append("a", 1, 2), append("a", 1, 1), append("b", 1, 1)))
        .containsOnly("store_failed");
    assertThat(backlog.entriesOf("default/a")).isEmpty();

    Files.delete(obstacle);
    assertThat(commit(append("a", 3, 3), append("a", 1, 1)))
        .containsExactly("store_conflict", "ok");
    assertThat(reopenAndRead("a")).isEqualTo(entries(1, 1));
  }

  @Test
  void a_failed_sync_stops_all_writes() throws IOException {
    Path device = Path.of("/dev/null"); // Takes any write, and refuses to sync.
    assumeTrue(System.getProperty("os.name").equals("Linux"));
    Path link = Files.createSymbolicLink(database.folder().commitLogs().get(0), device);
    assertFails(ErrorCode.STORE_FAILED, () -> committer.append(append("a", 1, 1)));

    Files.delete(link);
    log.erase();
    assertFails(ErrorCode.STORE_FAILED, () -> committer.append(append("b", 1, 1)))
        .hasMessageContainingAll("a sync failed", "reopen");
    assertThat(reopenAndRead("a")).isEmpty();
  }

  @Test
  void a_slow_drain_holds_appends_back() throws InterruptedException {
    AtomicInteger acknowledged = new AtomicInteger();
    Thread writer =
        new Thread(
            () -> {
              while (acknowledged.get() < 40) {
                committer.append(large(acknowledged.get() + 1));
                acknowledged.incrementAndGet();
              }
            });
    synchronized (drain) {
      writer.start();
      while (writer.isAlive() && !isWaitingForRoom(writer)) {
        Thread.yield();
      }
      assertThat(acknowledged).hasValue((int) (Backlog.MAX_BYTES >> 20));
    }
    writer.join();
    assertThat(reopenAndRead("large")).hasSize(40);
  }

  private static boolean isWaitingForRoom(Thread thread) {
    List<String> calls =
        Stream.of(thread.getStackTrace()).map(StackTraceElement::getMethodName).toList();
    return calls.contains("reserve") && calls.contains("awaitUninterruptibly");
  }

  @Test
  void a_failing_drain_loses_nothing_and_fails_appends_only_once_the_log_is_full()
      throws IOException {
    Path obstacle = Files.createDirectory(database.folder().wal());
    committer.append(append("a", 1, 2));
    assertFails(ErrorCode.STORE_FAILED, drain::catchUp);
    for (int i = 1; i <= Backlog.MAX_BYTES >> 20; i++) {
      committer.append(large(i));
    }
    assertFails(ErrorCode.STORE_FAILED, () -> committer.append(append("a", 3, 3)))
        .hasMessageContaining("drain");
    assertThat(backlog.entriesOf("default/a")).isEqualTo(entries(1, 2));

    Files.delete(obstacle);
    drain.catchUp();
    committer.append(append("a", 3, 3));
    assertThat(reopenAndRead("a")).isEqualTo(entries(1, 3));
    assertThat(reopenAndRead("large")).hasSize((int) (Backlog.MAX_BYTES >> 20));
  }

  private static Append large(long sequence) {
    return new Append(
        run("large"), List.of(Entry.of(sequence, Instant.EPOCH, "noted", "", MEBIBYTE)));
  }

  private static Append append(String id, long first, long last) {
    return new Append(run(id), entries(first, last));
  }

  private List<String> commit(Append... appends) {
    List<Request> group = Stream.of(appends).map(Request::new).toList();
    committer.commit(group);
    return group.stream().map(CommitterTest::outcome).toList();
  }

  private static String outcome(Request request) {
    try {
      request.throwUnlessWritten();
      return "ok";
    } catch (WritException e) {
      return e.code().code();
    }
  }

  private List<Entry> reopenAndRead(String id) {
    close();
    try (Store store = DuckDbStore.open(folder)) {
      return Fixtures.read(store, id);
    }
  }
}
