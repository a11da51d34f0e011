package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class SharedMetersTest {
  private static final Tenant ACME = Tenant.of("acme");

  @RegisterExtension final Databases database = new Databases();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
  }

  @Test
  void a_thousand_runs_on_two_nodes_take_exactly_what_the_bounds_allow() throws Exception {
    List<Journal> nodes = List.of(node(), node());
    List<Future<Boolean>> bids = new ArrayList<>();

    for (int i = 0; i < 1000; i++) {
      int n = i;
      bids.add(
          threads.submit(() -> take(nodes.get(n % 2), n, 900, "hot", "a" + n % 7, "z" + n % 5)));
    }

    int won = 0;
    for (Future<Boolean> bid : bids) {
      won += bid.get() ? 1 : 0;
    }
    assertThat(won).isEqualTo(900);
    assertThat(database.count("writ_runs")).isEqualTo(900);
    assertThat(nodes.get(0).measure(meter("hot"), Instant.EPOCH).recent())
        .isEqualByComparingTo("900");
  }

  @Test
  void appends_that_wait_for_a_meter_leave_connections_for_the_others() throws Exception {
    HikariDataSource pool = database.pool(settings -> settings.setMaximumPoolSize(2));
    Journal node = new PostgresJournal(Database.open(pool, Format.CURRENT), Duration.ofHours(1));
    take(node, 0, 100, "hot");
    List<Future<Boolean>> bids = new ArrayList<>();
    try (Connection holder = database.pool().getConnection()) {
      holder.setAutoCommit(false);
      new Sql(holder).execute("SELECT FROM writ_meters FOR UPDATE");
      for (int i = 1; i <= 50; i++) {
        int n = i;
        bids.add(threads.submit(() -> take(node, n, 100, "hot")));
      }

      for (int n = 100; n < 150; n++) {
        assertThat(take(node, n, 100)).isTrue();
        assertThat(take(node, n + 100, 100, "cold")).isTrue();
        assertThat(node.measure(meter("hot"), Instant.EPOCH).total()).isOne();
        assertThat(pool.getHikariPoolMXBean().getThreadsAwaitingConnection()).isLessThan(2);
      }
      assertThat(bids).noneMatch(Future::isDone);
      holder.rollback();
    }

    for (Future<Boolean> bid : bids) {
      assertThat(bid.get()).isTrue();
    }
  }

  @Test
  void encrypting_leaves_no_row_of_a_meter_in_the_clear() {
    PostgresStore store = database.open();
    IntStream.range(0, 5).forEach(n -> take(store.journal(), n, 100, "hot"));
    long sums = database.count("writ_sums");

    Encryption.enable(
        store, StoreKey.of(Secret.env("KEY"), reference -> Optional.of("A".repeat(43) + "=")));

    assertThat(database.count("writ_meters")).isOne();
    assertThat(database.count("writ_meters WHERE key LIKE 'enc1:1:%'")).isOne();
    assertThat(database.count("writ_sums")).isPositive().isEqualTo(sums);
  }

  private Journal node() {
    return PostgresStore.open(database.pool(settings -> settings.setMaximumPoolSize(4))).journal();
  }

  private static Meter meter(String key) {
    return new Meter(ACME, "daily", key);
  }

  /** Starts a run that takes one from each meter, and returns whether it was admitted. */
  private static boolean take(Journal node, int run, int max, String... keys) {
    Instant time = Instant.ofEpochSecond(1 + run);
    try {
      node.append(
          RunSummary.of(ACME, RunId.of("r" + run), "pay", RunStatus.RUNNING, time, time),
          List.of(
              Entry.of(1, time, "t", "", "body")
                  .reservations(
                      Stream.of(keys)
                          .map(key -> new Reservation("daily", key, time, BigDecimal.ONE))
                          .toList())),
          Stream.of(keys)
              .map(key -> new Meter.Bound(meter(key), Instant.EPOCH, BigDecimal.valueOf(max)))
              .toList());
      return true;
    } catch (WritException e) {
      assertThat(e.code()).isEqualTo(ErrorCode.STORE_CONFLICT);
      return false;
    }
  }
}
