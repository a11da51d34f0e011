package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.Namespace;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemorySearchTest extends StoreFixture {
  @Test
  void an_entry_comes_back_as_it_was_written() {
    MemoryEntry entry =
        MemoryEntry.of("clé/../😀", "Line one\n\0 half a pair \ud83d")
            .metadata(Map.of("id", new BigDecimal("9007199254740993"), "tags", List.of("a", true)))
            .language("fr")
            .retention(Duration.ofDays(3))
            .embedding(vector(0.1f, -7e-30f));
    put(entry);
    store.release();

    assertThat(store.get(NOTES, entry.key())).contains(entry.written(clock.instant()));
    assertThat(store.get(NOTES, "other")).isEmpty();
  }

  @Test
  void text_is_analysed_in_each_entrys_own_language() {
    put(
        MemoryEntry.of("en", "She was running late").language("en"),
        MemoryEntry.of("de", "Die Häuser sind alt").language("de"),
        MemoryEntry.of("zh", "客户喜欢绿茶").language("zh"),
        MemoryEntry.of("plain", "running Häuser"));

    assertThat(keys(TOP.text("runs"))).containsExactly("en");
    assertThat(keys(TOP.text("Haus"))).containsExactly("de");
    assertThat(keys(TOP.text("绿茶"))).containsExactly("zh");
    assertThat(keys(TOP.text("*:* OR _key:en"))).isEmpty();
  }

  @Test
  void vectors_rank_by_direction_and_hybrid_prefers_what_both_rankings_find() {
    put(
        MemoryEntry.of("words", "tea tea tea").embedding(vector(-1, 0)),
        MemoryEntry.of("both", "tea and cake").embedding(vector(500, 100)),
        MemoryEntry.of("near", "oolong").embedding(vector(0.01f, 0)),
        MemoryEntry.of("aside", "coffee").embedding(vector(0, 1)),
        MemoryEntry.of("nowhere", "cocoa").embedding(vector(0, 0)));

    assertThat(keys(TOP.text("tea"))).containsExactly("words", "both");
    assertThat(keys(TOP.embedding(vector(1, 0)))).containsExactly("near", "both", "aside", "words");
    assertThat(keys(TOP.text("tea").embedding(vector(1, 0))))
        .containsExactly("both", "words", "near", "aside");
    assertThat(keys(TOP.embedding(vector(0, 0)))).isEmpty();
  }

  @Test
  void vectors_of_another_model_or_length_are_counted_and_never_compared() {
    float[] longest = new float[Embedding.MAX_DIMENSIONS];
    Arrays.fill(longest, 1);
    put(
        MemoryEntry.of("same", "a").embedding(vector(longest)),
        MemoryEntry.of("model", "b").embedding(Embedding.of("other", longest)),
        MemoryEntry.of("length", "c").embedding(vector(1, 1)),
        MemoryEntry.of("none", "d"));
    store.release();

    assertThat(keys(TOP.embedding(vector(longest)))).containsExactly("same");
    assertThat(store.search(NOTES, TOP.embedding(vector(longest))).unembedded()).isEqualTo(3);
  }

  @Test
  void filters_match_exact_values_and_any_of_a_list() {
    put(
        MemoryEntry.of("a", "note")
            .metadata(Map.of("user", "ada", "level", 1, "tags", List.of("x", "y"))),
        MemoryEntry.of("b", "note").metadata(Map.of("user", "bo", "level", "1")),
        MemoryEntry.of("c", "note").metadata(Map.of("user", "Ada", "level", 1)));

    assertThat(keys(TOP)).containsExactly("c", "b", "a");
    assertThat(keys(TOP.where(Map.of("level", 1)))).containsExactly("c", "a");
    assertThat(keys(TOP.text("note").where(Map.of("user", List.of("ada", "bo")))))
        .containsExactly("b", "a");
    assertThat(keys(TOP.where(Map.of("level", 1, "tags", "y")))).containsExactly("a");
    assertThat(keys(TOP.where(Map.of("user", List.of())))).isEmpty();
  }

  @Test
  void the_oldest_of_thousands_is_found_and_a_filter_applies_before_ranking() {
    Random random = new Random(1);
    List<Embedding> vectors =
        Stream.generate(
                () ->
                    vector(
                        random.nextFloat(-1, 1), random.nextFloat(-1, 1), random.nextFloat(-1, 1)))
            .limit(5_200)
            .toList();
    put(
        IntStream.range(0, vectors.size())
            .mapToObj(
                i ->
                    MemoryEntry.of("k" + i, i == 0 ? "needle hay" : "hay")
                        .metadata(Map.of("oldest", i == 0))
                        .embedding(vectors.get(i)))
            .toArray(MemoryEntry[]::new));

    assertThat(keys(TOP.text("needle"))).containsExactly("k0");
    assertThat(keys(TOP.embedding(vectors.get(0)))).startsWith("k0");
    assertThat(keys(TOP.text("hay").embedding(vectors.get(1)).where(Map.of("oldest", true))))
        .containsExactly("k0");
    assertThat(keys(TOP.embedding(vectors.get(0)).where(Map.of("oldest", false))))
        .hasSize(10)
        .doesNotContain("k0");
  }

  @Test
  void a_filter_brings_back_nothing_replaced_and_equal_vectors_go_by_age() {
    put(
        IntStream.range(0, 30)
            .mapToObj(
                i ->
                    MemoryEntry.of("k" + i, "tea")
                        .metadata(Map.of("even", i % 2 == 0))
                        .embedding(vector(1, 0, 0)))
            .toArray(MemoryEntry[]::new));
    assertThat(keys(TOP.text("tea"))).startsWith("k29");
    put(MemoryEntry.of("k28", "tea").metadata(Map.of("even", false)));
    MemoryQuery even = MemoryQuery.top(3).where(Map.of("even", true));

    assertThat(keys(even)).containsExactly("k26", "k24", "k22");
    assertThat(keys(even.text("tea"))).containsExactly("k26", "k24", "k22");
    assertThat(keys(even.embedding(vector(1, 1, 0)))).containsExactly("k26", "k24", "k22");
  }

  @Test
  void tenants_and_namespaces_share_neither_entries_nor_scores() {
    put(MemoryEntry.of("k", "green tea"));
    List<MemoryMatches.Match> alone = store.search(NOTES, TOP.text("tea")).matches();
    List<Namespace> others =
        List.of(
            new Namespace(Tenant.of("DEFAULT"), "notes"),
            new Namespace(Tenant.DEFAULT, "../notes"));

    for (Namespace other : others) {
      assertThat(store.get(other, "k")).isEmpty();
      store.put(
          other, "w", List.of(MemoryEntry.of("k", "black tea"), MemoryEntry.of("l", "more tea")));
    }

    assertThat(store.search(NOTES, TOP.text("tea")).matches()).hasSize(1).isEqualTo(alone);
  }

  @Test
  void an_entry_is_gone_at_the_end_of_its_retention_unless_it_was_put_again() {
    MemoryEntry brief =
        MemoryEntry.of("brief", "tea").retention(Duration.ofHours(1)).embedding(vector(1));
    MemoryEntry renewed = MemoryEntry.of("renewed", "tea").retention(Duration.ofHours(1));
    put(brief, renewed, MemoryEntry.of("lasting", "tea"));
    clock.move(Duration.ofHours(1).minusMillis(1));
    put(renewed);
    assertThat(keys(TOP.text("tea"))).hasSize(3);

    clock.move(Duration.ofMillis(1));

    assertThat(store.get(NOTES, "brief")).isEmpty();
    assertThat(keys(TOP.text("tea").embedding(vector(1)))).containsExactly("renewed", "lasting");
    store.release();
    clock.move(Duration.ofHours(1));
    assertThat(keys(TOP)).containsExactly("lasting");
  }

  @Test
  void what_could_not_be_indexed_or_searched_is_refused_and_harms_nothing() {
    put(MemoryEntry.of("k", "tea"));
    String wordy = IntStream.range(0, 1000).mapToObj(i -> "w" + i).collect(Collectors.joining(" "));

    assertRefused(ErrorCode.LIMIT_EXCEEDED, () -> keys(TOP.text(wordy)));
    assertRefused(
        ErrorCode.INVALID_INPUT,
        () -> put(MemoryEntry.of("a", "tea"), MemoryEntry.of("b", "tea").language("_key")));
    assertRefused(ErrorCode.INVALID_INPUT, () -> MemoryEntry.of("\ud83d", "tea"));
    assertRefused(
        ErrorCode.INVALID_INPUT, () -> MemoryEntry.of("k", "tea").metadata(Map.of("a", Map.of())));
    assertRefused(ErrorCode.INVALID_INPUT, () -> vector(Float.NaN));
    assertRefused(ErrorCode.INVALID_INPUT, () -> MemoryQuery.top(101));

    assertThat(keys(TOP.text("tea"))).containsExactly("k");
  }

  @Test
  void threads_lose_nothing_across_more_namespaces_than_stay_open() throws Exception {
    List<Namespace> namespaces =
        IntStream.range(0, 36).mapToObj(i -> new Namespace(Tenant.DEFAULT, "n" + i)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(3);
    List<Callable<Object>> writers =
        Stream.of("a", "b", "c")
            .map(
                key ->
                    Executors.callable(
                        () ->
                            namespaces.forEach(
                                namespace ->
                                    store.put(
                                        namespace, key, List.of(MemoryEntry.of(key, "tea"))))))
            .toList();

    for (Future<Object> done : threads.invokeAll(writers)) {
      done.get();
    }
    threads.shutdown();

    assertThat(namespaces)
        .allSatisfy(
            namespace -> assertThat(store.search(namespace, TOP.text("tea")).matches()).hasSize(3));
  }
}
