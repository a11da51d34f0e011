package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Retrieval and memory on real embeddings. No query shares a word with what it should find. */
@Tag("interop")
class MiniLmTest extends RunFixture {
  private static String settings(String ranking) {
    return "language: en, ranking: "
        + ranking
        + (ranking.equals("text") ? "" : ", embedding: " + MiniLm.SETTINGS);
  }

  private Writ host() {
    return writ(
        MiniLm.embedder(),
        Knowledge.sections().memories(LuceneMemory.in(folder.resolve("memory"))).build());
  }

  private List<String> found(Writ writ, String ranking, String query) {
    return texts(
        run(
            writ,
            flow(
                "retrieval: {docs: {dataset: docs, topK: 1, %s}}\n".formatted(settings(ranking))
                    + step("retrieval:docs", "{query: " + query + "}"))));
  }

  @Test
  void retrieval_finds_a_passage_by_its_meaning() {
    Writ writ = host();

    assertThat(found(writ, "text", "When is my package shipped")).isEmpty();
    assertThat(found(writ, "vector", "When is my package shipped")).containsExactly(PARCELS);
    assertThat(found(writ, "hybrid", "How soon do I get my money back")).containsExactly(REFUNDS);
  }

  @Test
  void a_memory_is_found_by_its_meaning_after_a_restart() {
    String section = "memories: {notes: {%s}}\n".formatted(settings("vector"));
    String entries =
        "{entries: [{key: tea, text: Ada likes oolong tea}, {key: post, text: Bo wants parcels left outside}, {key: dog, text: Cy has a terrier}]}";
    try (Writ first = host()) {
      output(run(first, flow(section + step("memories:notes/put", entries))));
    }
    Writ writ = host();

    assertThat(Stream.of("favourite hot drink", "delivery instructions", "pets"))
        .map(
            query ->
                output(
                    run(
                        writ,
                        flow(
                            section
                                + step(
                                    "memories:notes/search", "{topK: 1, query: " + query + "}")))))
        .map(result -> result.get("entries").asList().get(0).asObject().get("key").asText())
        .containsExactly("tea", "post", "dog");
  }
}
