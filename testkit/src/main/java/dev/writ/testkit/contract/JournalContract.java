package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.assertFails;
import static dev.writ.testkit.contract.Checks.race;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Holds the {@link Journal} of a {@link Store} to its promises. Extend it and supply the store. */
public abstract class JournalContract {
  private static final Instant NOON = Instant.parse("2026-03-29T12:00:00.123Z");
  private static final RunSummary RUN = run("acme", "r1", RunStatus.RUNNING, 0);

  private @Nullable Store store;

  /** For subclasses. */
  protected JournalContract() {}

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
  void a_new_journal_is_empty() {
    assertThat(read(RUN)).isEmpty();
    assertThat(find(RunQuery.all())).isEmpty();
  }

  @Test
  void entries_come_back_in_order_as_they_were_given() {
    journal().append(RUN, entries(1, 1));
    journal().append(RUN, entries(2, 2500));
    journal().append(RUN, entries(2501, 2502));

    assertThat(read(RUN)).isEqualTo(entries(1, 2502));
  }

  @Test
  void reading_many_runs_gives_each_its_own_entries_in_the_order_asked() {
    Map<RunSummary, List<Entry>> stored = new LinkedHashMap<>();
    for (int i = 0; i < 120; i++) {
      RunSummary run = run(i % 2 == 0 ? "a" : "b", "r" + i / 2, RunStatus.RUNNING, i);
      stored.put(run, entries(1, i == 3 ? 2500 : i % 7));
      if (i % 7 > 0) {
        journal().append(run, stored.getOrDefault(run, List.of()));
      }
    }
    Map<RunSummary, List<Entry>> read = new LinkedHashMap<>();

    journal()
        .readEach(List.copyOf(stored.keySet()), (run, entries) -> read.put(run, entries.get()));

    assertThat(read).containsExactlyEntriesOf(stored);
  }

  @Test
  void every_append_replaces_the_summary() {
    long sequence = 0;
    for (RunStatus status : RunStatus.values()) {
      Instant time = NOON.plusMillis(++sequence);
      RunSummary run = RunSummary.of(RUN.tenant(), RUN.id(), "f" + status, status, time, time);
      journal().append(run, entries(sequence, sequence));

      assertThat(find(RunQuery.all())).containsExactly(run);
    }
  }

  @Test
  void a_new_run_must_start_at_one() {
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().append(RUN, entries(2, 3)));
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().append(RUN, entries(0, 1)));

    assertThat(read(RUN)).isEmpty();
    assertThat(find(RunQuery.all())).isEmpty();
  }

  @Test
  void a_repeat_an_overlap_or_a_gap_conflicts_and_writes_nothing() {
    journal().append(RUN, entries(1, 2));
    RunSummary failed = run("acme", "r1", RunStatus.FAILED, 0);

    for (List<Entry> stale : List.of(entries(1, 2), entries(2, 4), entries(4, 5))) {
      assertFails(ErrorCode.STORE_CONFLICT, () -> journal().append(failed, stale));
    }

    assertThat(read(RUN)).isEqualTo(entries(1, 2));
    assertThat(find(RunQuery.all())).containsExactly(RUN);
    journal().append(RUN, entries(3, 3));
    assertThat(read(RUN)).isEqualTo(entries(1, 3));
  }

  @Test
  void an_empty_or_broken_list_of_entries_is_refused_whole() {
    Entry first = entry(1, "a");
    for (List<Entry> bad :
        List.of(List.<Entry>of(), List.of(first, entry(3, "b")), List.of(first, first))) {
      assertFails(ErrorCode.INVALID_USE, () -> journal().append(RUN, bad));
    }

    assertThat(read(RUN)).isEmpty();
    assertThat(find(RunQuery.all())).isEmpty();
  }

  @Test
  void runs_are_apart_by_tenant_and_id_whatever_their_case_or_punctuation() {
    List<RunSummary> runs = new ArrayList<>();
    for (String tenant : List.of("a", "A", "a.b", "a_b")) {
      for (String id : List.of("c", "C", "b.c")) {
        RunSummary run = run(tenant, id, RunStatus.RUNNING, 0);
        journal().append(run, List.of(entry(1, run.toString())));
        runs.add(run);
      }
    }

    for (RunSummary run : runs) {
      assertThat(read(run)).containsExactly(entry(1, run.toString()));
      assertThat(find(RunQuery.all().tenant(run.tenant())))
          .extracting(RunSummary::tenant)
          .containsExactly(run.tenant(), run.tenant(), run.tenant());
    }
    assertThat(journal().read(Tenant.of("other"), RunId.of("c"))).isEmpty();
  }

  @Test
  void text_and_times_are_kept_exactly() {
    String text = " é e\u0301 日本語 😀 \u2028\uFFFD '); DROP TABLE runs; -- \"\\u0000\" ? $1 % ";
    Instant early = Instant.parse("1969-12-31T23:59:59.999Z");
    Instant late = Instant.parse("9999-12-31T23:59:59.999Z");
    RunSummary run = RunSummary.of(RUN.tenant(), RUN.id(), text, RunStatus.WAITING, early, late);
    List<Entry> entries =
        List.of(
            Entry.of(1, early, text, text, text),
            Entry.of(2, late, "t", "", ""),
            entry(3, "{\"b\": 1.0, \"a\":1e400, \"a\": 2}"));
    journal().append(run, entries.subList(0, 1));
    assertThat(find(RunQuery.all())).containsExactly(run);
    journal().append(run, entries.subList(1, 3));
    closeStore();

    assertThat(read(run)).isEqualTo(entries);
    assertThat(find(RunQuery.all())).containsExactly(run);
  }

  @Test
  void a_body_of_tens_of_megabytes_is_kept() {
    byte[] noise = new byte[15 << 20];
    new Random(1).nextBytes(noise);
    List<Entry> entries = List.of(entry(1, Base64.getEncoder().encodeToString(noise) + "😀"));
    journal().append(RUN, entries);

    assertThat(read(RUN)).isEqualTo(entries);
    closeStore();
    assertThat(read(RUN)).isEqualTo(entries);
  }

  @Test
  void a_journal_shares_no_list_with_its_caller() {
    List<Entry> given = new ArrayList<>(entries(1, 2));
    journal().append(RUN, given);
    given.clear();
    List<Entry> earlier = read(RUN);
    journal().append(RUN, entries(3, 3));

    assertThat(earlier).isEqualTo(entries(1, 2));
  }

  @Test
  void pages_run_newest_first_then_by_tenant_and_id_with_no_gap_or_repeat() {
    List<RunSummary> ordered =
        List.of(
            run("z", "z", RunStatus.RUNNING, 1),
            run("B", "x", RunStatus.FAILED, 0),
            run("a", "10", RunStatus.RUNNING, 0),
            run("a", "9", RunStatus.WAITING, 0),
            run("a", "Z", RunStatus.RUNNING, 0),
            run("a", "a", RunStatus.RUNNING, 0),
            run("a-b", "0", RunStatus.RUNNING, 0),
            run("A", "0", RunStatus.RUNNING, -1));
    List<RunSummary> shuffled = new ArrayList<>(ordered);
    Collections.shuffle(shuffled, new Random(1));
    shuffled.forEach(run -> journal().append(run, entries(1, 1)));

    assertThat(find(RunQuery.all())).isEqualTo(ordered);
    assertThat(find(RunQuery.all().limit(3))).isEqualTo(ordered.subList(0, 3));
    for (int i = 0; i < ordered.size(); i++) {
      assertThat(find(RunQuery.all().after(ordered.get(i)).limit(3)))
          .isEqualTo(ordered.subList(i + 1, Math.min(i + 4, ordered.size())));
    }
  }

  @Test
  void filters_combine_and_apply_before_the_limit() {
    RunSummary done = run("a", "done", RunStatus.SUCCEEDED, 4);
    RunSummary foreign = run("b", "foreign", RunStatus.WAITING, 3);
    RunSummary waiting = run("a", "waiting", RunStatus.WAITING, 2);
    RunSummary blocked = run("a", "blocked", RunStatus.BLOCKED, 1);
    List.of(done, foreign, waiting, blocked).forEach(run -> journal().append(run, entries(1, 1)));
    RunQuery stopped = RunQuery.all().status(RunStatus.WAITING, RunStatus.BLOCKED);
    RunQuery page = stopped.tenant(Tenant.of("a")).limit(1);

    assertThat(find(stopped)).containsExactly(foreign, waiting, blocked);
    assertThat(find(page)).containsExactly(waiting);
    assertThat(find(page.after(done))).containsExactly(waiting);
    assertThat(find(page.after(waiting))).containsExactly(blocked);
  }

  @Test
  void exactly_one_of_several_racing_writers_wins() throws Exception {
    Journal journal = journal();
    List<Entry> history = new ArrayList<>();
    for (int round = 0; round < 10; round++) {
      long next = history.size() + 1L;
      IntFunction<List<Entry>> bid = n -> List.of(entry(next, "by " + n), entry(next + 1, "" + n));
      IntFunction<RunSummary> summary = n -> run("acme", "r1", RunStatus.RUNNING, n);

      List<Boolean> won = race(8, n -> tryAppend(journal, summary.apply(n), bid.apply(n)));

      assertThat(won).containsOnlyOnce(true);
      history.addAll(bid.apply(won.indexOf(true)));
      assertThat(read(RUN)).isEqualTo(history);
      assertThat(find(RunQuery.all())).containsExactly(summary.apply(won.indexOf(true)));
    }
  }

  @Test
  void concurrent_writers_read_their_own_appends_and_feel_no_conflict_but_their_own()
      throws Exception {
    Journal journal = journal();

    List<RunSummary> runs =
        race(
            8,
            n -> {
              RunSummary run = run("acme", "r" + n, RunStatus.RUNNING, -n);
              for (long next = 1; next <= 10; next++) {
                journal.append(run, entries(next, next));
                assertThat(tryAppend(journal, run, entries(next, next))).isFalse();
                assertThat(journal.read(run.tenant(), run.id())).isEqualTo(entries(1, next));
              }
              return run;
            });

    assertThat(find(RunQuery.all())).isEqualTo(runs);
  }

  @Test
  void a_reader_sees_all_of_an_append_or_none() throws Exception {
    Journal journal = journal();

    race(
        3,
        n -> {
          for (long next = 1; next <= 200; next += 5) {
            if (n == 0) {
              journal.append(RUN, entries(next, next + 4));
            }
            List<Entry> seen = journal.read(RUN.tenant(), RUN.id());
            assertThat(seen).isEqualTo(entries(1, seen.size() - seen.size() % 5));
          }
          return n;
        });

    assertThat(read(RUN)).isEqualTo(entries(1, 200));
  }

  @Test
  void a_reopened_journal_has_everything_and_still_fences() {
    journal().append(RUN, entries(1, 2));
    Store first = requireNonNull(store);
    closeStore();
    first.close(); // Closing twice is harmless.

    assertThat(find(RunQuery.all())).containsExactly(RUN);
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().append(RUN, entries(1, 1)));
    journal().append(RUN, entries(3, 3));
    assertThat(read(RUN)).isEqualTo(entries(1, 3));
  }

  @Test
  void runs_are_found_by_their_exact_flow_and_by_when_they_started() {
    List<RunSummary> runs =
        List.of(run("a", "late", RunStatus.RUNNING, 2), run("a", "mid", RunStatus.RUNNING, 1), RUN);
    RunSummary other =
        RunSummary.of(RUN.tenant(), RunId.of("r2"), "Pay%", RUN.status(), NOON, NOON);
    runs.forEach(run -> journal().append(run, entries(1, 1)));
    journal().append(other, entries(1, 1));
    RunQuery pay = RunQuery.all().flow("pay");
    assertThat(find(pay)).isEqualTo(runs);
    assertThat(find(RunQuery.all().flow("Pay%").limit(1))).containsExactly(other);
    assertThat(find(pay.startedSince(NOON.plusMillis(1)))).isEqualTo(runs.subList(0, 2));
    assertThat(find(pay.startedBefore(NOON.plusMillis(2)))).isEqualTo(runs.subList(1, 3));
  }

  @Test
  void a_scan_sees_one_moment_while_its_visitor_writes() {
    List<RunSummary> runs = List.of(RUN, run("b", "r1", RunStatus.FAILED, 1));
    runs.forEach(run -> journal().append(run, entries(1, 2)));
    List<RunSummary> seen = new ArrayList<>();
    journal()
        .scan(
            (run, history) -> {
              if (seen.isEmpty()) {
                journal().append(run("z", "new", RunStatus.RUNNING, -1), entries(1, 1));
                journal().append(run("acme", "r1", RunStatus.FAILED, 0), entries(3, 3));
                journal().purge(Tenant.of("b"), RUN.id(), 2, entry(1, "gone"));
              }
              seen.add(run);
              assertThat(history.get()).isEqualTo(entries(1, 2));
            });
    assertThat(seen).containsExactlyInAnyOrderElementsOf(runs);
  }

  @Test
  void a_rewrite_swaps_every_entry_unless_the_run_has_grown() {
    journal().append(RUN, entries(1, 2));
    List<Entry> others = List.of(entry(1, "x"), entry(2, "y"));
    assertFails(
        ErrorCode.STORE_CONFLICT, () -> journal().rewrite(RUN.tenant(), RUN.id(), entries(1, 1)));
    assertFails(
        ErrorCode.STORE_CONFLICT, () -> journal().rewrite(Tenant.of("b"), RUN.id(), others));
    journal().rewrite(RUN.tenant(), RUN.id(), others);
    journal().compact();
    journal().append(RUN, entries(3, 3));
    closeStore();
    assertThat(read(RUN)).containsExactly(others.get(0), others.get(1), entry(3, "body 3"));
    assertThat(find(RunQuery.all())).containsExactly(RUN);
  }

  @Test
  void a_purged_run_is_a_tombstone_that_is_not_found_and_takes_no_append() {
    Entry gone = entry(1, "gone");
    journal().append(RUN, entries(1, 3));
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().purge(RUN.tenant(), RUN.id(), 2, gone));
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().purge(Tenant.of("b"), RUN.id(), 0, gone));
    journal().purge(RUN.tenant(), RUN.id(), 3, entry(1, "going"));
    assertThat(read(RUN)).containsExactly(entry(1, "going"));
    journal().rewrite(RUN.tenant(), RUN.id(), List.of(gone));
    journal().compact();
    closeStore();
    for (long next : List.of(1L, 2L, 4L)) {
      assertFails(ErrorCode.STORE_CONFLICT, () -> journal().append(RUN, entries(next, next)));
    }
    assertThat(find(RunQuery.all())).isEmpty();
    Map<RunSummary, List<Entry>> scanned = new HashMap<>();
    journal().scan((run, history) -> scanned.put(run, history.get()));
    assertThat(scanned).isEqualTo(Map.of(RUN, List.of(gone)));
  }

  @Test
  void a_keyring_is_set_only_in_place_of_the_expected_one_and_fences_every_write() {
    Keyring first = new Keyring("k1 ", "first");
    Keyring second = new Keyring("k2 ", "second");
    journal().append(RUN, entries(1, 1));
    assertThat(journal().keyring()).isEmpty();
    journal().setKeyring(Optional.empty(), first);
    assertFails(ErrorCode.STORE_KEY, () -> journal().append(RUN, entries(2, 2)));
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().setKeyring(Optional.empty(), second));
    assertFails(ErrorCode.STORE_CONFLICT, () -> journal().setKeyring(Optional.of(second), second));
    journal().setKeyring(Optional.of(first), second);
    journal().compact();
    closeStore();
    assertThat(journal().keyring()).contains(second);
    Entry stale = entry(1, "k1 a");
    assertFails(
        ErrorCode.STORE_KEY,
        () -> journal().append(RUN, List.of(entry(2, "k2 b"), entry(3, "k1 c"))));
    assertFails(
        ErrorCode.STORE_KEY, () -> journal().rewrite(RUN.tenant(), RUN.id(), List.of(stale)));
    assertFails(ErrorCode.STORE_KEY, () -> journal().purge(RUN.tenant(), RUN.id(), 1, stale));
    journal().append(RUN, List.of(entry(2, "k2 b")));
    assertThat(read(RUN)).containsExactly(entry(1, "body 1"), entry(2, "k2 b"));
  }

  private Journal journal() {
    if (store == null) {
      store = open();
    }
    return store.journal();
  }

  private List<Entry> read(RunSummary run) {
    return journal().read(run.tenant(), run.id());
  }

  private List<RunSummary> find(RunQuery query) {
    return journal().find(query);
  }

  private static boolean tryAppend(Journal journal, RunSummary run, List<Entry> entries) {
    try {
      journal.append(run, entries);
      return true;
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.STORE_CONFLICT)) {
        throw e;
      }
      return false;
    }
  }

  private static RunSummary run(String tenant, String id, RunStatus status, int millisAfterNoon) {
    Instant started = NOON.plusMillis(millisAfterNoon);
    return RunSummary.of(
        Tenant.of(tenant), RunId.of(id), "pay", status, started, NOON.plusSeconds(60));
  }

  /** Its times run backwards, as a clock's may, so that only the sequence gives the order. */
  private static Entry entry(long sequence, String body) {
    return Entry.of(sequence, NOON.minusMillis(sequence), "noted", "step" + sequence, body);
  }

  private static List<Entry> entries(long first, long last) {
    return LongStream.rangeClosed(first, last).mapToObj(n -> entry(n, "body " + n)).toList();
  }
}
