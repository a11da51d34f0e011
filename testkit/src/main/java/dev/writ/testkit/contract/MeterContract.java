package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.assertFails;
import static dev.writ.testkit.contract.Checks.race;
import static java.math.BigDecimal.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Holds a journal that {@linkplain Journal#keepsIndex keeps the index} to its promises about
 * meters. Extend it beside {@link JournalIndexContract}, and supply the store.
 */
public abstract class MeterContract {
  private static final Tenant ACME = Tenant.of("acme");
  private static final Instant NOON = Instant.parse("2026-03-29T12:00:00.123Z");
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999Z");
  private static final Meter ANA =
      new Meter(ACME, "daily", RunIndex.fingerprint("customer", "ana"));
  private static final Meter BOB =
      new Meter(ACME, "daily", RunIndex.fingerprint("customer", "bob"));

  private @Nullable Store store;

  /** For subclasses. */
  protected MeterContract() {}

  /**
   * Opens the store under test. The first call in a test must give an empty store. A later one
   * comes after that was closed, and must give the same content again.
   */
  protected abstract Store open();

  @AfterEach
  void closeStore() {
    if (store != null) {
      store.close();
      store = null;
    }
  }

  @Test
  void a_reading_divides_the_reservations_at_any_time_and_keeps_meters_apart() {
    add(journal(), "r1", take(ANA, 0, "1"), take(ANA, 10, "20"), take(BOB, 5, "7"));
    add(journal(), "r2", take(ANA, 5, "300"));

    assertThat(journal().measure(ANA, at(0))).isEqualTo(reading("321", "320", 10));
    assertThat(journal().measure(ANA, LAST)).isEqualTo(reading("321", "0", 10));
    assertThat(journal().measure(ANA, FIRST)).isEqualTo(reading("321", "321", 10));
    assertThat(journal().measure(ANA, at(5).minusNanos(1))).isEqualTo(reading("321", "320", 10));
    assertThat(journal().measure(BOB, at(4))).isEqualTo(reading("7", "7", 5));
    for (Meter other :
        List.of(
            new Meter(Tenant.of("Acme"), "daily", ANA.key()),
            new Meter(ACME, "weekly", ANA.key()))) {
      assertThat(journal().measure(other, FIRST)).isEqualTo(Meter.Reading.EMPTY);
      assertThat(journal().reaches(other, FIRST, BigDecimal.ONE)).isEmpty();
    }
  }

  @Test
  void sums_are_exact_from_the_first_year_to_the_last() {
    BigDecimal huge = new BigDecimal("9".repeat(40));
    BigDecimal tiny = new BigDecimal("1e-40");
    add(journal(), "r1", new Reservation("daily", ANA.key(), LAST, huge));
    add(journal(), "r2", new Reservation("daily", ANA.key(), FIRST, huge));
    closeStore();
    List<Entry> more = entry(1, new Reservation("daily", ANA.key(), NOON, tiny));

    assertConflict(
        () -> journal().append(run("r3"), more, List.of(new Meter.Bound(ANA, FIRST, huge))));
    journal().append(run("r3"), more, List.of(new Meter.Bound(ANA, FIRST, huge.add(tiny))));

    assertThat(journal().measure(ANA, FIRST))
        .isEqualTo(new Meter.Reading(huge.add(huge).add(tiny), huge.add(tiny), LAST));
    assertThat(journal().reaches(ANA, FIRST, tiny)).contains(NOON);
    assertThat(journal().reaches(ANA, FIRST, huge)).contains(LAST);
  }

  @Test
  void what_is_given_back_no_longer_counts_and_its_time_stays_the_latest() {
    add(journal(), "r1", take(ANA, 0, "5"), take(ANA, 100, "5"));
    journal().append(run("r1"), entry(2, take(ANA, 0, "-5")));
    assertThat(journal().reaches(ANA, FIRST, BigDecimal.ONE)).contains(at(100));

    journal().append(run("r1"), entry(3, take(ANA, 100, "-5")));

    assertThat(journal().measure(ANA, FIRST)).isEqualTo(reading("0", "0", 100));
    assertThat(journal().reaches(ANA, FIRST, BigDecimal.ONE)).isEmpty();
  }

  @Test
  void a_refused_append_leaves_nothing() {
    add(journal(), "r1", take(ANA, 0, "400"));
    List<Entry> both = entry(1, take(ANA, 9, "100"), take(BOB, 9, "1"));
    Meter.Bound ofBob = bound(BOB, null, "1");

    assertConflict(
        () -> journal().append(run("r2"), both, List.of(ofBob, bound(ANA, null, "499"))));
    assertConflict(
        () -> journal().append(run("r2"), both, List.of(bound(ANA, at(-1), "499"), ofBob)));
    assertConflict(() -> journal().append(run("r1"), both, List.of(ofBob)));

    assertThat(journal().find(RunQuery.all())).containsExactly(run("r1"));
    assertThat(journal().read(ACME, RunId.of("r2"))).isEmpty();
    assertThat(journal().measure(ANA, FIRST)).isEqualTo(reading("400", "400", 0));
    assertThat(journal().measure(BOB, FIRST)).isEqualTo(Meter.Reading.EMPTY);
    journal()
        .append(run("r2"), both, List.of(ofBob, bound(ANA, at(0), "100"), bound(ANA, null, "500")));
    assertThat(journal().read(ACME, RunId.of("r2"))).isEqualTo(both);
  }

  @Test
  void racing_appends_take_exactly_what_the_bounds_allow() throws Exception {
    Journal journal = journal();
    List<Meter.Bound> bounds = List.of(bound(ANA, at(-1), "100"), bound(BOB, null, "1000"));

    List<Integer> taken =
        race(
            12,
            n -> {
              // Entries order their reservations by time, so the meters come in both orders.
              for (int won = 0; ; won++) {
                try {
                  journal.append(
                      run("r" + n),
                      entry(won + 1, take(ANA, 30L * n, "1"), take(BOB, 165L + won, "1")),
                      bounds);
                } catch (WritException e) {
                  assertThat(e.code()).isEqualTo(ErrorCode.STORE_CONFLICT);
                  assertThat(journal.measure(ANA, at(-1)).recent()).isEqualByComparingTo("100");
                  return won;
                }
                Meter.Reading now = journal.measure(ANA, at(-1));
                assertThat(now.recent()).isEqualTo(now.total());
              }
            });

    assertThat(taken.stream().mapToInt(won -> won).sum()).isEqualTo(100);
    assertThat(journal.measure(BOB, FIRST).total()).isEqualByComparingTo("100");
  }

  @Test
  void a_rewrite_replaces_reservations_and_a_purge_and_a_copy_keep_them() {
    add(journal(), "r1", take(ANA, 0, "1"), take(BOB, 0, "2"), take(BOB, 70, "2"));
    add(journal(), "r2", take(ANA, 5000, "10"));
    assertThat(journal().measure(BOB, at(0))).isEqualTo(reading("4", "2", 70));

    journal().rewrite(ACME, RunId.of("r1"), entry(1, take(ANA, 70, "3")));
    journal().purge(ACME, RunId.of("r2"), 1, entry(1, take(ANA, 5000, "10")).get(0));
    assertThat(journal().measure(BOB, at(0))).isEqualTo(Meter.Reading.EMPTY);
    journal().compact();
    closeStore();
    Store copy = Store.inMemory();
    Admin.of(store()).copyTo(copy);

    for (Journal journal : List.of(journal(), copy.journal())) {
      assertThat(journal.measure(ANA, at(70))).isEqualTo(reading("13", "10", 5000));
      assertThat(journal.measure(BOB, FIRST)).isEqualTo(Meter.Reading.EMPTY);
    }
  }

  @Test
  void a_store_that_is_moved_into_has_the_meters() {
    Store source = Store.inMemory();
    add(source.journal(), "r1", take(ANA, 0, "1"));
    add(source.journal(), "r2", take(ANA, 9, "10"));
    source.journal().purge(ACME, RunId.of("r2"), 1, tombstone(take(ANA, 9, "10")));

    Admin.of(source).moveTo(store());

    assertThat(journal().measure(ANA, at(0))).isEqualTo(reading("11", "10", 9));
  }

  @Test
  void every_answer_is_that_of_a_naive_sum() {
    long seed = Long.getLong("writ.seed", 1);
    Random random = new Random(seed);
    Map<String, Reservation> runs = new TreeMap<>();
    for (int step = 0; step < 400; step++) {
      String as = "seed " + seed + ", step " + step;
      Reservation next =
          take(ANA, offset(random, step), (1 + random.nextInt(9)) + "e-" + random.nextInt(3));
      String id = "r" + random.nextInt(step + 1);
      Reservation old = runs.get(id);
      if (old != null && random.nextInt(4) == 0) {
        Reservation back =
            new Reservation(old.limit(), old.key(), old.time(), old.amount().negate());
        journal().append(run(id), entry(2, back));
        runs.remove(id);
      } else if (old != null && random.nextInt(10) == 0) {
        journal().rewrite(ACME, RunId.of(id), entry(1, next));
        runs.put(id, next);
      } else {
        Instant after = at(offset(random, step));
        RunSummary run = run("r" + step);
        runs.put(run.id().value(), next);
        BigDecimal sum = sum(runs, after, LAST);
        Meter.Bound tight = new Meter.Bound(ANA, after, sum.subtract(new BigDecimal("0.001")));
        assertConflict(() -> journal().append(run, entry(1, next), List.of(tight)));
        journal().append(run, entry(1, next), List.of(new Meter.Bound(ANA, after, sum)));
      }
      if (step % 100 == 50) {
        closeStore();
      }
      Instant after = at(offset(random, step));
      Meter.Reading reading = journal().measure(ANA, after);
      assertThat(reading.total()).as(as).isEqualByComparingTo(sum(runs, FIRST, LAST));
      assertThat(reading.recent()).as(as).isEqualByComparingTo(sum(runs, after, LAST));
      assertThat(sum(runs, reading.latest(), LAST)).as(as).isZero();
      BigDecimal amount = BigDecimal.valueOf(1 + random.nextInt(10 + 10 * step), 1);
      assertThat(journal().reaches(ANA, after, amount))
          .as(as)
          .isEqualTo(
              runs.values().stream()
                  .map(Reservation::time)
                  .sorted()
                  .filter(time -> sum(runs, after, time).compareTo(amount) >= 0)
                  .findFirst());
    }
  }

  /** Before or after noon, by milliseconds at first and by up to years later on. */
  private static long offset(Random random, int step) {
    return random.nextLong() >> (63 - random.nextInt(2 + step / 11));
  }

  private static BigDecimal sum(Map<String, Reservation> runs, Instant after, Instant until) {
    return runs.values().stream()
        .filter(taken -> taken.time().isAfter(after) && !taken.time().isAfter(until))
        .map(Reservation::amount)
        .reduce(ZERO, BigDecimal::add);
  }

  @Test
  void a_meter_is_whole_during_and_after_changes_of_key_and_leaves_no_old_form() {
    add(journal(), "r1", take(ANA, 0, "1"), take(ANA, 100, "5"));
    interruptAtItsFirstRewrite(raw -> Encryption.enable(raw, key('A')));
    Journal first = Encryption.open(store(), key('A')).journal();
    first.append(run("r1"), entry(2, take(ANA, 100, "-5")));
    add(first, "r2", take(ANA, 200, "10"));
    Meter underFirst = storedMeter("r2");
    interruptAtItsFirstRewrite(raw -> Encryption.rotate(raw, key('A'), key('B')));
    Journal second = Encryption.open(store(), key('B')).journal();
    second.append(run("r3"), entry(1, take(ANA, 300, "100")), List.of(bound(ANA, null, "111")));

    assertThat(journal().measure(ANA, FIRST).total()).isEqualByComparingTo("6");
    assertWhole(second);
    Encryption.rotate(store(), key('A'), key('B'));
    assertWhole(second);
    assertWhole(Encryption.open(store(), key('B')).journal());

    assertThat(journal().measure(ANA, FIRST)).isEqualTo(Meter.Reading.EMPTY);
    assertThat(journal().measure(underFirst, FIRST)).isEqualTo(Meter.Reading.EMPTY);
    assertFails(ErrorCode.STORE_KEY, () -> first.measure(ANA, FIRST));
    assertFails(ErrorCode.STORE_KEY, () -> first.reaches(ANA, FIRST, BigDecimal.ONE));
  }

  @Test
  void runs_that_are_moving_to_a_new_key_are_counted_once() throws Exception {
    IntStream.range(0, 40).forEach(n -> add(journal(), "old" + n, take(ANA, n, "1")));
    interruptAtItsFirstRewrite(raw -> Encryption.enable(raw, key('A')));
    Store raw = store();
    Journal sealed = Encryption.open(raw, key('A')).journal();
    AtomicBoolean moving = new AtomicBoolean(true);

    race(
        2,
        racer -> {
          if (racer == 0) {
            try {
              return Encryption.enable(raw, key('A'));
            } finally {
              moving.set(false);
            }
          }
          for (int sum = 40; moving.get(); sum++) {
            assertThat(sealed.measure(ANA, FIRST).recent()).isEqualByComparingTo("" + sum);
            List<Entry> one = entry(1, take(ANA, sum, "1"));
            RunSummary run = run("new" + sum);
            Meter.Bound full = bound(ANA, FIRST, "" + sum);
            assertConflict(() -> sealed.append(run, one, List.of(full)));
            sealed.append(run, one, List.of(bound(ANA, FIRST, "" + (sum + 1))));
          }
          return racer;
        });
  }

  private static void assertWhole(Journal sealed) {
    assertThat(sealed.measure(ANA, at(0))).isEqualTo(reading("111", "110", 300));
    assertThat(sealed.reaches(ANA, FIRST, BigDecimal.ONE)).contains(at(0));
    assertThat(sealed.reaches(ANA, FIRST, BigDecimal.valueOf(2))).contains(at(200));
    assertThat(sealed.reaches(ANA, at(0), BigDecimal.valueOf(110))).contains(at(300));
    assertThat(sealed.reaches(ANA, at(0), BigDecimal.valueOf(111))).isEmpty();
    for (Meter.Bound bound : List.of(bound(ANA, null, "111"), bound(ANA, at(0), "110"))) {
      assertConflict(() -> sealed.append(run("r4"), entry(1, take(ANA, 400, "1")), List.of(bound)));
    }
  }

  private void interruptAtItsFirstRewrite(Consumer<Store> change) {
    Store failing =
        Checks.replacing(
            Store.class,
            store(),
            "journal",
            () ->
                Checks.replacing(
                    Journal.class,
                    journal(),
                    "rewrite",
                    () -> {
                      throw new CancellationException();
                    }));
    assertThatThrownBy(() -> change.accept(failing)).isInstanceOf(CancellationException.class);
  }

  private Meter storedMeter(String id) {
    return new Meter(
        ACME, "daily", journal().read(ACME, RunId.of(id)).get(0).reservations().get(0).key());
  }

  private static StoreKey key(char letter) {
    return StoreKey.of(
        Secret.env("KEY"), reference -> Optional.of(String.valueOf(letter).repeat(42) + "A="));
  }

  private static void assertConflict(Runnable append) {
    assertFails(ErrorCode.STORE_CONFLICT, append::run);
  }

  private static void add(Journal journal, String id, Reservation... taken) {
    journal.append(run(id), entry(1, taken));
  }

  private static Reservation take(Meter meter, long millis, String amount) {
    return new Reservation(meter.limit(), meter.key(), at(millis), new BigDecimal(amount));
  }

  private static Meter.Bound bound(Meter meter, @Nullable Instant after, String max) {
    return new Meter.Bound(meter, after, new BigDecimal(max));
  }

  private static Meter.Reading reading(String total, String recent, long latest) {
    return new Meter.Reading(new BigDecimal(total), new BigDecimal(recent), at(latest));
  }

  private static List<Entry> entry(long sequence, Reservation... taken) {
    return List.of(Entry.of(sequence, NOON, "noted", "", "body").reservations(List.of(taken)));
  }

  private static Entry tombstone(Reservation taken) {
    return Entry.of(1, NOON, "run.purged", "", "gone").reservations(List.of(taken));
  }

  private static RunSummary run(String id) {
    return RunSummary.of(ACME, RunId.of(id), "pay", RunStatus.WAITING, NOON, NOON);
  }

  private static Instant at(long millisAfterNoon) {
    return NOON.plusMillis(millisAfterNoon);
  }

  private Store store() {
    if (store == null) {
      store = open();
    }
    return store;
  }

  private Journal journal() {
    return store().journal();
  }
}
