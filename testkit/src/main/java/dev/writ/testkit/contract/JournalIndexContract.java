package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.assertFails;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Holds a journal that {@linkplain Journal#keepsIndex keeps the index} to its further promises.
 * Extend it beside {@link JournalContract}, and supply the store.
 */
public abstract class JournalIndexContract {
  private static final Tenant ACME = Tenant.of("acme");
  private static final Instant NOON = Instant.parse("2026-03-29T12:00:00.123Z");
  private static final String ANA = RunIndex.fingerprint("customer", "ana");
  private static final String EAST = RunIndex.fingerprint("region", "east");
  private static final String ODD_CODE = "日本\",\"code:pay@1\" \\ ' ? {,}@2";
  private static final RunIndex FULL =
      RunIndex.EMPTY
          .wake(NOON)
          .waitingFor(Wait.Kind.APPROVAL, at(-5))
          .waitingFor(Wait.Kind.TIMER, at(-9))
          .parent(RunId.of("source"))
          .context(Set.of(ANA, EAST))
          .code(Set.of("pay@1", ODD_CODE))
          .mode(RunMode.DRY_RUN)
          .roles(Set.of("finance", ODD_CODE))
          .session(false)
          .blockedBy(ErrorCode.NOT_FOUND)
          .generation(2)
          .spent(
              Map.of("money", new BigDecimal("1200.000000000000000050"), ODD_CODE, BigDecimal.TEN))
          .answered(3, Duration.ofMillis(4567));
  private static final Reservation TAKEN =
      new Reservation(
          "daily",
          ANA,
          at(-1),
          new BigDecimal("123456789012345678901234567890.000000000000000001"));
  private static final Reservation GIVEN_BACK =
      new Reservation("daily", ANA, NOON, new BigDecimal("-500"));

  private @Nullable Store store;

  /** For subclasses. */
  protected JournalIndexContract() {}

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
  void every_append_replaces_the_whole_index() {
    assertThat(journal().keepsIndex()).isTrue();
    long sequence = 0;
    for (RunIndex index :
        List.of(FULL, RunIndex.EMPTY, FULL.wake(Instant.parse("+12000-01-01T00:00:00Z")))) {
      journal().append(run("r1").index(index), List.of(entry(++sequence)));
      assertThat(indexes()).containsExactly(Optional.of(index));
      closeStore();
      assertThat(indexes()).containsExactly(Optional.of(index));
    }
    journal().append(run("r1"), List.of(entry(++sequence)));
    assertThat(indexes()).containsExactly(Optional.empty());
  }

  @Test
  void runs_are_selected_and_counted_by_each_part_of_the_index() {
    add("full", FULL);
    add("later", RunIndex.EMPTY.wake(at(1)).context(Set.of(ANA)).code(Set.of(ODD_CODE)));
    add("near", RunIndex.EMPTY.parent(RunId.of("source2")).code(Set.of("pay@10")));
    journal().append(run("unknown"), List.of(entry(1)));

    RunQuery all = RunQuery.all();
    assertFinds(all.dueBy(at(-1)));
    assertFinds(all.dueBy(NOON), "full");
    assertFinds(all.dueBy(at(1)), "full", "later");
    assertFinds(all.dueBy(at(1)).status(RunStatus.RUNNING));
    assertFinds(all.waitingFor(Wait.Kind.SIGNAL));
    assertFinds(all.waitingFor(Wait.Kind.SIGNAL, Wait.Kind.TIMER), "full");
    assertFinds(all.parent(RunId.of("source")), "full");
    assertFinds(all.context(Set.of(ANA)), "full", "later");
    assertFinds(all.context(Set.of(ANA, EAST)), "full");
    assertFinds(all.context(Set.of(ANA)).tenant(Tenant.of("other")));
    assertFinds(all.needing("pay@1"), "full");
    assertFinds(all.needing(ODD_CODE), "full", "later");
    assertFinds(all.unindexed(), "unknown");
  }

  @Test
  void runs_are_selected_by_role_session_cause_and_generation() {
    add("full", FULL);
    add(
        "near",
        RunIndex.EMPTY
            .waitingFor(Wait.Kind.APPROVAL, NOON)
            .roles(Set.of("finance2"))
            .session(true)
            .blockedBy(ErrorCode.INTERNAL)
            .generation(3));
    add("plain", RunIndex.EMPTY);
    RunQuery all = RunQuery.all();

    assertFinds(all.role("finance"), "full");
    assertFinds(all.role("finance2").waitingFor(Wait.Kind.APPROVAL), "near");
    assertFinds(all.role(ODD_CODE).waitingFor(Wait.Kind.APPROVAL), "full");
    assertFinds(all.role("fin").waitingFor(Wait.Kind.APPROVAL));
    assertFinds(all.role("\0"));
    assertFinds(all.sessions(), "full");
    assertFinds(all.blockedBy(ErrorCode.INTERNAL), "near");
    assertFinds(all.restored().generation(2));
    assertFinds(all.restored().generation(3), "full");
    assertFinds(all.restored().generation(4), "full", "near");
    assertFinds(all.exceptFlows(Set.of("pay", "other")));
    assertFinds(all.exceptFlows(Set.of("pa")), "full", "near", "plain");
    assertThat(indexes().get(1).orElseThrow().isContinued()).isTrue();
  }

  @Test
  void searches_and_counts_follow_every_change_of_a_run() {
    RunQuery asked = RunQuery.all().tenant(ACME).waitingFor(Wait.Kind.APPROVAL, Wait.Kind.TIMER);
    RunQuery ana = RunQuery.all().tenant(ACME).context(Set.of(ANA));
    RunIndex plain = RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, NOON);
    add("a", FULL);
    add("b", plain);
    assertFinds(asked.flow("pay").role("finance"), "a");
    assertFinds(asked.context(Set.of(EAST)), "a");
    assertFinds(asked.idStartsWith("b"), "b");
    assertFinds(ana, "a");

    journal().append(run("a").index(plain), List.of(entry(2)));
    journal().reindex(Map.of(run("b").index(FULL), 1L));
    assertFinds(asked.role("finance"), "b");
    assertFinds(ana, "b");

    RunSummary blocked = RunSummary.of(ACME, RunId.of("a"), "pay", RunStatus.BLOCKED, NOON, NOON);
    journal().append(blocked.index(FULL), List.of(entry(3)));
    assertFinds(asked.status(RunStatus.BLOCKED), "a");
    assertFinds(asked.status(RunStatus.WAITING), "b");
    assertFinds(ana, "a", "b");

    journal().purge(ACME, RunId.of("b"), 1, entry(1));
    assertFinds(ana, "a");
    journal().append(run("a").index(RunIndex.EMPTY), List.of(entry(4)));
    assertFinds(asked);
    assertFinds(ana);
  }

  @Test
  void the_start_of_an_id_has_no_wildcards() {
    List.of("A_1", "a", "a_1", "a_z", "ab1", "b").forEach(id -> add(id, RunIndex.EMPTY));

    assertFinds(RunQuery.all().idStartsWith("a"), "a", "a_1", "a_z", "ab1");
    assertFinds(RunQuery.all().idStartsWith("a_"), "a_1", "a_z");
    assertFinds(RunQuery.all().tenant(ACME).idStartsWith("a_1"), "a_1");
    for (String text :
        List.of("%", "a%", "_", "a\\_", "\\", "a*", "'", "a\0", "a~", "é", "\ud800")) {
      assertFinds(RunQuery.all().idStartsWith(text));
    }
  }

  @Test
  void an_inbox_pages_from_the_longest_wait_and_counts_past_its_limit() {
    add("sleeper", RunIndex.EMPTY.waitingFor(Wait.Kind.TIMER, at(-100)));
    add(
        "d",
        RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, at(3)).waitingFor(Wait.Kind.TIMER, at(-50)));
    add("c", RunIndex.EMPTY.waitingFor(Wait.Kind.SIGNAL, at(2)));
    add("b", RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, at(2)));
    add(
        "z",
        RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, at(9)).waitingFor(Wait.Kind.SIGNAL, at(1)));
    RunQuery inbox = RunQuery.all().waitingFor(Wait.Kind.APPROVAL, Wait.Kind.SIGNAL);

    assertFinds(inbox, "z", "b", "c", "d");
    List<RunSummary> first = journal().find(inbox.limit(2));
    assertThat(first).containsExactly(run("z"), run("b"));
    assertFinds(inbox.after(first.get(1)), "c", "d");
    assertThat(journal().count(inbox.limit(1))).isEqualTo(4);
  }

  @Test
  void reindexing_changes_only_the_index_of_a_run_that_has_not_changed() {
    List.of("grown", "purged", "same").forEach(id -> journal().append(run(id), List.of(entry(1))));
    journal().append(run("grown").index(RunIndex.EMPTY), List.of(entry(2)));
    journal().purge(ACME, RunId.of("purged"), 1, entry(1));
    RunSummary other =
        RunSummary.of(ACME, RunId.of("same"), "other", RunStatus.FAILED, at(1), at(1));

    journal()
        .reindex(
            Stream.of(run("grown"), run("purged"), run("absent"), other)
                .collect(Collectors.toMap(run -> run.index(FULL), run -> 1L)));
    closeStore();

    assertThat(journal().find(RunQuery.all())).containsExactly(run("grown"), run("same"));
    assertThat(indexes()).containsExactly(Optional.of(RunIndex.EMPTY), Optional.of(FULL));
    assertThat(scanned(journal()))
        .containsEntry("purged", List.of(Optional.empty(), List.of(entry(1))));
  }

  @Test
  void only_the_append_that_wins_leaves_its_index_reservations_and_deliveries() throws Exception {
    Journal journal = journal();
    for (long next = 1; next <= 3; next++) {
      Entry plain = entry(next);
      List<Entry> bids =
          IntStream.range(0, 6)
              .mapToObj(
                  n ->
                      plain
                          .owedTo(Set.of("to " + n))
                          .reservations(
                              List.of(new Reservation("daily", ANA, NOON, BigDecimal.valueOf(n)))))
              .toList();

      List<Boolean> won =
          race(
              6,
              n -> {
                try {
                  journal.append(run("r1").index(RunIndex.EMPTY.wake(at(n))), List.of(bids.get(n)));
                  return true;
                } catch (WritException e) {
                  assertThat(e.code()).isEqualTo(ErrorCode.STORE_CONFLICT);
                  return false;
                }
              });

      assertThat(won).containsOnlyOnce(true);
      assertThat(indexes())
          .containsExactly(Optional.of(RunIndex.EMPTY.wake(at(won.indexOf(true)))));
      assertThat(journal.readAfter(ACME, RunId.of("r1"), next - 1))
          .containsExactly(bids.get(won.indexOf(true)));
    }
  }

  @Test
  void appends_that_arrive_together_each_keep_their_own_index() throws Exception {
    Journal journal = journal();
    race(
        8,
        n -> {
          for (int next = 1; next <= 10; next++) {
            journal.append(run("r" + n).index(FULL.wake(at(n + next))), List.of(entry(next)));
          }
          return n;
        });

    assertThat(indexes())
        .isEqualTo(
            IntStream.range(0, 8).mapToObj(n -> Optional.of(FULL.wake(at(n + 10)))).toList());
  }

  @Test
  void reservations_and_deliveries_come_back_with_their_entries_and_go_with_them() {
    journal().append(run("r1"), history().subList(0, 1));
    journal().append(run("r1"), history().subList(1, 3));
    assertThat(read(journal(), "r1")).isEqualTo(history());
    journal().compact();
    closeStore();
    assertThat(read(journal(), "r1")).isEqualTo(history());

    List<Entry> others =
        List.of(entry(1), entry(2).reservations(List.of(TAKEN)), entry(3).owedTo(Set.of("mail")));
    journal().rewrite(ACME, RunId.of("r1"), others);

    assertThat(read(journal(), "r1")).isEqualTo(others);
  }

  @Test
  void a_purge_drops_the_index_and_keeps_the_reservations_of_the_tombstone() {
    journal().append(run("r1").index(FULL), history());

    journal().purge(ACME, RunId.of("r1"), 3, tombstone());
    journal().compact();
    closeStore();

    assertFinds(RunQuery.all().dueBy(NOON));
    assertFinds(RunQuery.all().unindexed());
    assertThat(scanned(journal()))
        .isEqualTo(Map.of("r1", List.of(Optional.empty(), List.of(tombstone()))));
  }

  @Test
  void a_copy_has_every_index_reservation_and_delivery() {
    Store source = Store.inMemory();
    fill(source.journal());
    Store back = Store.inMemory();

    Admin.of(source).copyTo(store());
    Admin.of(store()).copyTo(back);

    assertThat(scanned(back.journal())).hasSize(2).isEqualTo(scanned(source.journal()));
  }

  @Test
  void encrypting_and_rotating_replace_every_fingerprint_and_keep_it_searchable() {
    fill(journal());
    Set<String> earlier = new HashSet<>(Set.of(ANA, EAST));
    RunQuery ofAna = RunQuery.all().context(Set.of(ANA));

    Encryption.enable(store(), key('A'));
    Journal stale = Encryption.open(store(), key('A')).journal();
    assertHidden(stale, "second", earlier);
    Encryption.rotate(store(), key('A'), key('B'));
    Journal sealed = Encryption.open(store(), key('B')).journal();
    assertHidden(sealed, "third", earlier);

    assertThat(sealed.find(ofAna.tenant(ACME)))
        .containsExactly(run("r1"), run("second"), run("third"));
    assertThat(sealed.count(ofAna.tenant(ACME))).isEqualTo(3);
    assertFails(ErrorCode.INVALID_USE, () -> sealed.find(ofAna));
    assertFails(ErrorCode.STORE_KEY, () -> stale.find(ofAna.tenant(ACME)));
  }

  /** Adds a run, and checks that it and the older ones have one new key for one customer. */
  private void assertHidden(Journal sealed, String id, Set<String> earlier) {
    sealed.append(run(id).index(FULL), history());
    List<Reservation> fresh = read(sealed, id).get(0).reservations();
    Set<String> context = indexes().get(0).orElseThrow().context();

    assertThat(read(sealed, "r1")).isEqualTo(read(sealed, id));
    assertThat(read(sealed, id).get(2).owedTo()).containsExactlyInAnyOrder("mail", "audit");
    assertThat(fresh)
        .extracting(Reservation::amount)
        .containsExactly(TAKEN.amount(), TAKEN.amount());
    assertThat(read(sealed, "gone").get(0).reservations()).containsAll(fresh);
    assertThat(indexes()).containsOnly(Optional.of(FULL.context(context)));
    assertThat(context)
        .hasSize(2)
        .contains(fresh.get(0).key())
        .doesNotContainAnyElementsOf(earlier);
    earlier.addAll(context);
  }

  private static StoreKey key(char letter) {
    return StoreKey.of(
        Secret.env("KEY"), reference -> Optional.of(String.valueOf(letter).repeat(42) + "A="));
  }

  private static void fill(Journal journal) {
    journal.append(run("r1").index(FULL), history());
    journal.append(run("gone").index(FULL), history());
    journal.purge(ACME, RunId.of("gone"), 3, tombstone());
  }

  private static List<Entry> history() {
    return List.of(
        entry(1).reservations(List.of(TAKEN, TAKEN)),
        entry(2),
        entry(3).reservations(List.of(GIVEN_BACK)).owedTo(Set.of("mail", "audit")));
  }

  private static Entry tombstone() {
    return Entry.of(1, NOON, "run.purged", "", "gone")
        .reservations(List.of(GIVEN_BACK, TAKEN, TAKEN));
  }

  /** The index and the entries of each run, by its id. */
  private static Map<String, List<Object>> scanned(Journal journal) {
    Map<String, List<Object>> runs = new HashMap<>();
    journal.scan((run, entries) -> runs.put(run.id().value(), List.of(run.index(), entries.get())));
    return runs;
  }

  private void assertFinds(RunQuery query, String... ids) {
    assertThat(journal().find(query)).extracting(run -> run.id().value()).containsExactly(ids);
    assertThat(journal().count(query)).isEqualTo(ids.length);
  }

  private List<Optional<RunIndex>> indexes() {
    return journal().find(RunQuery.all()).stream().map(RunSummary::index).toList();
  }

  private void add(String id, RunIndex index) {
    journal().append(run(id).index(index), List.of(entry(1)));
  }

  private static List<Entry> read(Journal journal, String id) {
    return journal.read(ACME, RunId.of(id));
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

  private static RunSummary run(String id) {
    return RunSummary.of(ACME, RunId.of(id), "pay", RunStatus.WAITING, NOON, NOON);
  }

  private static Entry entry(long sequence) {
    return Entry.of(sequence, NOON, "noted", "", "body " + sequence);
  }

  private static Instant at(int millisAfterNoon) {
    return NOON.plusMillis(millisAfterNoon);
  }
}
