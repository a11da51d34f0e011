package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.RetrievalReply;
import dev.writ.knowledge.Retriever;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.verify.Evidence;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ContractTest extends RunFixture {
  private static final Embedding.Space SPACE = new Embedding.Space("lexical-hash-1", 8);
  private static final Evidence GOOD = Evidence.of("good", "public/shop.md", REFUNDS);
  private static final Flow FLOW =
      flow(
          """
          retrieval:
            docs: {dataset: docs, retriever: own, index: v2, topK: 2, scope: [public], embedding: {model: lexical-hash-1, dimensions: 8}}
          """
              + step("retrieval:docs", "{query: refunds}"));

  private static Retriever giving(Evidence... evidence) {
    return (request, call) ->
        RetrievalReply.of(request.dataset().hash(), "v2", List.of(evidence)).space(SPACE);
  }

  private static Retriever from(Embedding.Space space) {
    return (request, call) -> giving(GOOD).retrieve(request, call).space(space);
  }

  private static Arguments breach(String message, Retriever retriever) {
    return Arguments.of(message, retriever);
  }

  static Stream<Arguments> breaches() {
    return Stream.of(
        breach(
            "dataset hash is",
            (request, call) -> RetrievalReply.of("sha256:stale", "v2", List.of(GOOD)).space(SPACE)),
        breach(
            "index is v2, and the retriever's is v1",
            (request, call) ->
                RetrievalReply.of(request.dataset().hash(), "v1", List.of(GOOD)).space(SPACE)),
        breach(
            "the retriever's is none",
            (request, call) -> RetrievalReply.of(request.dataset().hash(), "v2", List.of(GOOD))),
        breach("the retriever's is other/8", from(new Embedding.Space("other", 8))),
        breach(
            "the retriever's is lexical-hash-1/9", from(new Embedding.Space("lexical-hash-1", 9))),
        breach(
            "gave 3 passages",
            giving(
                GOOD,
                Evidence.of("b", "public/shop.md", "ten"),
                Evidence.of("c", "public/shop.md", "days"))),
        breach("outside the scope", giving(GOOD, Evidence.of("b", "public-not/pay.md", SALARIES))),
        breach("no text file", giving(Evidence.of("b", "public/../public-not/pay.md", SALARIES))),
        breach("does not occur", giving(Evidence.of("b", "public/shop.md", SALARIES))),
        breach(
            "hash that is not",
            giving(Evidence.fromJson(GOOD.toJson().with("hash", Evidence.hashOf("other"))))),
        breach("id of an earlier", giving(GOOD, Evidence.of("good", "public/shop.md", PARCELS))));
  }

  private Run runWith(Retriever retriever) {
    return run(writ(Knowledge.sections().retriever("own", retriever).build()), FLOW);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("breaches")
  void evidence_that_breaks_the_contract_never_reaches_the_run(
      String message, Retriever retriever) {
    Run run = runWith(retriever);

    assertFailed(run, "contract_broken", message);
    assertThat(run.events().toString() + run.effects().stream().map(Effect::output).toList())
        .doesNotContain(REFUNDS, SALARIES);
  }

  @Test
  void an_honest_retriever_is_told_the_terms_and_cannot_forge_provenance() {
    Run run =
        runWith(
            (request, call) -> {
              String told =
                  List.of(
                          request.text(),
                          request.index(),
                          request.topK(),
                          request.scope(),
                          request.embedding().orElseThrow().space())
                      .toString();
              return giving(GOOD.about(Json.object().with("told", told).with("contract", "forged")))
                  .retrieve(request, call);
            });

    JsonObject about = Evidence.in(output(run)).get(0).about();
    assertThat(about.get("told").asText())
        .isEqualTo("[refunds, v2, 2, [public], lexical-hash-1/8]");
    assertThat(about.get("contract")).isEqualTo(output(run).get("contract").asObject().get("id"));
  }

  @Test
  void a_retriever_is_held_to_a_calls_narrower_terms() {
    Retrieval docs =
        Retrieval.of("docs", "docs").index("v2").ranking(Ranking.vector(Embedder.lexical(8)));
    Writ writ =
        writ(docs.retriever(giving(GOOD, Evidence.of("b", "public-not/pay.md", SALARIES))).build());

    assertThat(texts(run(writ, using("retrieval:docs", "{query: a}")))).hasSize(2);
    assertFailed(
        run(writ, using("retrieval:docs", "{query: a, topK: 1}")), "contract_broken", "topK is 1");
    assertFailed(
        run(writ, using("retrieval:docs", "{query: a, scope: [public]}")),
        "contract_broken",
        "outside the scope");
  }

  @Test
  void lucene_is_held_to_a_pinned_index_too() {
    Writ writ =
        writ(Retrieval.of("docs", "docs").language("de").index("lucene-1/text/en/2000").build());

    assertFailed(
        run(writ, using("retrieval:docs", "{query: a}")),
        "contract_broken",
        "lucene-1/text/de/2000");
  }

  @Test
  void a_retriever_that_never_has_enough_vectors_is_stopped() {
    assertFailed(
        runWith((request, call) -> RetrievalReply.needing(List.of("more"))),
        "limit_exceeded",
        "as many passages as one step may");
  }
}
