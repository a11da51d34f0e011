package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.run.Tenant;
import dev.writ.testkit.SettableClock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Holds a {@link MemoryStore} to its promises. Extend it and supply the store. */
public abstract class MemoryStoreContract {
  private static final Namespace NOTES = new Namespace(Tenant.of("acme"), "notes");

  private final SettableClock clock = SettableClock.at(Instant.parse("2030-01-01T09:00:00Z"));
  private @Nullable MemoryStore opened;

  /** For subclasses. */
  protected MemoryStoreContract() {}

  /**
   * Opens the store under test, on this clock. The first call in a test must give an empty store. A
   * later one comes after that was released, and must give the same content again.
   */
  protected abstract MemoryStore open(Clock time);

  @AfterEach
  void releaseStore() {
    if (opened != null) {
      opened.release();
    }
  }

  private MemoryStore reopen() {
    releaseStore();
    opened = open(clock);
    return opened;
  }

  private static List<String> keys(MemoryStore store, Namespace namespace, MemoryQuery query) {
    return store.search(namespace, query).matches().stream()
        .map(match -> match.entry().key())
        .toList();
  }

  @Test
  void an_entry_replaces_that_of_its_key_and_survives_reopening_exactly() {
    MemoryEntry entry =
        MemoryEntry.of("a/../ü", " Grüße\n你好 😀")
            .metadata(Map.of("id", 9_007_199_254_740_993L))
            .language("de");
    MemoryStore store = reopen();
    store.put(NOTES, "w1", List.of(MemoryEntry.of(entry.key(), "Earlier")));
    store.put(NOTES, "w2", List.of(entry));

    assertThat(reopen().get(NOTES, entry.key())).contains(entry.written(clock.instant()));
  }

  @Test
  void a_write_that_is_sent_again_undoes_no_later_one() {
    List<MemoryEntry> first =
        List.of(MemoryEntry.of("kept", "First"), MemoryEntry.of("deleted", "First"));
    MemoryStore store = reopen();
    store.put(NOTES, "w1", first);
    store.delete(NOTES, "w2", List.of("kept", "absent"));
    store.put(NOTES, "w3", List.of(MemoryEntry.of("kept", "Later")));
    store.delete(NOTES, "w4", List.of("deleted"));

    store = reopen();
    store.put(NOTES, "w1", first);
    store.delete(NOTES, "w2", List.of("kept", "absent"));

    assertThat(store.get(NOTES, "kept").map(MemoryEntry::text)).contains("Later");
    assertThat(store.get(NOTES, "deleted")).isEmpty();
  }

  @Test
  void tenants_and_namespaces_are_apart() {
    MemoryStore store = reopen();
    store.put(NOTES, "w1", List.of(MemoryEntry.of("a", "Ice floats")));

    for (Namespace other :
        List.of(
            new Namespace(Tenant.of("ACME"), "notes"), new Namespace(NOTES.tenant(), "Notes"))) {
      assertThat(store.get(other, "a")).isEmpty();
      assertThat(keys(store, other, MemoryQuery.top(5).text("ice"))).isEmpty();
    }
  }

  @Test
  void an_entry_is_gone_at_the_end_of_its_retention() {
    MemoryStore store = reopen();
    store.put(
        NOTES, "w1", List.of(MemoryEntry.of("a", "Ice floats").retention(Duration.ofDays(1))));
    clock.advance(Duration.ofDays(1).minusMillis(1));
    assertThat(store.get(NOTES, "a")).isPresent();

    clock.advance(Duration.ofMillis(1));

    assertThat(store.get(NOTES, "a")).isEmpty();
    assertThat(keys(store, NOTES, MemoryQuery.top(5).text("ice"))).isEmpty();
  }

  @Test
  void the_oldest_entry_is_found_and_a_filter_applies_before_ranking() {
    MemoryStore store = reopen();
    store.put(
        NOTES,
        "w1",
        List.of(
            MemoryEntry.of("old", "Ice floats on a lake in winter")
                .metadata(Map.of("kind", "fact"))));
    clock.advance(Duration.ofDays(1));
    store.put(
        NOTES,
        "w2",
        IntStream.range(0, 300).mapToObj(n -> MemoryEntry.of("new" + n, "Ice")).toList());

    assertThat(keys(store, NOTES, MemoryQuery.top(1).text("winter"))).containsExactly("old");
    assertThat(keys(store, NOTES, MemoryQuery.top(1).text("ice").where(Map.of("kind", "fact"))))
        .containsExactly("old");
    assertThat(keys(store, NOTES, MemoryQuery.top(3))).hasSize(3).doesNotContain("old");
  }

  @Test
  void vectors_rank_by_direction_and_those_of_another_model_are_only_counted() {
    MemoryStore store = reopen();
    store.put(
        NOTES,
        "w1",
        List.of(
            MemoryEntry.of("long", "One").embedding(Embedding.of("m", new float[] {9, 9})),
            MemoryEntry.of("near", "Two").embedding(Embedding.of("m", new float[] {0.1f, 0})),
            MemoryEntry.of("foreign", "Three")
                .embedding(Embedding.of("other", new float[] {1, 0}))));
    MemoryQuery query = MemoryQuery.top(3).embedding(Embedding.of("m", new float[] {1, 0}));

    assertThat(keys(store, NOTES, query)).containsExactly("near", "long");
    assertThat(store.search(NOTES, query).unembedded()).isEqualTo(1);
  }

  @Test
  void racing_writers_lose_nothing() throws Exception {
    MemoryStore store = reopen();

    List<String> written =
        race(
            8,
            n -> {
              store.put(NOTES, "w" + n, List.of(MemoryEntry.of("key" + n, "Ice")));
              return "key" + n;
            });

    assertThat(keys(store, NOTES, MemoryQuery.top(20)))
        .containsExactlyInAnyOrderElementsOf(written);
  }
}
