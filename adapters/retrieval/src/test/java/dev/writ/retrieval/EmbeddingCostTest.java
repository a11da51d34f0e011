package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.EmbeddingTool;
import dev.writ.model.Prices;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EmbeddingCostTest extends RunFixture {
  /** A token costs a thousandth. */
  private static final Prices PRICES =
      Prices.parse("{version: v, models: {m: {input: 1000, output: 0}}}");

  private static final String SEARCH = step("retrieval:docs", "{query: money}");

  private final List<String> sent = new CopyOnWriteArrayList<>();

  /** It reports two tokens for each text. */
  private final Component model =
      EmbeddingTool.of(
          "embed",
          "m/2",
          (request, call) -> {
            sent.addAll(request.texts());
            request.used(2L * request.texts().size());
            return request.texts().stream().map(text -> List.of(1, 2)).toList();
          });

  private static Component docs(Embedder embedder) {
    return Retrieval.of("docs", "docs").ranking(Ranking.vector(embedder)).build();
  }

  private static Component docs() {
    return docs(Embedder.tool("embed", "m", 2));
  }

  private static Embedder ownCode() {
    return Embedder.of(
        "embed", "m", 2, texts -> texts.stream().map(text -> new float[] {1, 2}).toList());
  }

  private static BigDecimal money(Run run) {
    output(run);
    return run.spent().getOrDefault(Budget.MONEY, BigDecimal.ZERO);
  }

  @Test
  void passages_queries_and_memories_spend_money() throws IOException {
    Component notes =
        Memory.of("notes", LuceneMemory.in(folder.resolve("memory")))
            .ranking(Ranking.vector(Embedder.tool("embed", "m", 2)))
            .build();
    Writ writ = writ(model, docs(), notes, PRICES);

    Run first = run(writ, flow(SEARCH));

    assertThat(money(first)).isEqualByComparingTo("0.008");
    assertThat(first.estimated()).isEmpty();
    assertThat(money(run(writ, flow(SEARCH)))).isEqualByComparingTo("0.002");
    assertThat(money(run(writ, using("memories:notes/put", "{entries: [{key: k, text: t}]}"))))
        .isEqualByComparingTo("0.002");
    assertThat(money(run(writ, using("memories:notes/search", "{query: t}"))))
        .isEqualByComparingTo("0.002");
    assertReplays(first, model, docs());
  }

  @Test
  void money_is_reserved_before_a_text_is_sent() {
    Writ writ = writ(model, docs(), PRICES);

    Run run = run(writ, flow("budget: {money: 0.05}\n" + SEARCH));

    assertThat(run.status()).isEqualTo(RunStatus.WAITING);
    assertThat(sent).containsExactly("money");
    assertThat(
            money(
                writ.raiseBudget(run.id(), Budget.unlimited().limit(Budget.MONEY, 1), "ada", "")
                    .await()))
        .isEqualByComparingTo("0.008");
  }

  @Test
  void the_hosts_own_code_is_charged_an_estimate() {
    Run run = run(writ(docs(ownCode()), PRICES), flow(SEARCH));

    assertThat(money(run))
        .isPositive()
        .isEqualByComparingTo(run.spent().get(Budget.TOKENS).movePointLeft(3));
    assertThat(run.estimated()).contains(Budget.MONEY);
  }

  @Test
  void a_limit_on_money_needs_a_price_for_any_model_but_the_lexical_hash() {
    Flow limited = flow("budget: {money: 1}\n" + SEARCH);

    for (Writ writ : List.of(writ(model, docs()), writ(docs(ownCode())))) {
      assertThatThrownBy(() -> run(writ, limited))
          .isInstanceOf(WritException.class)
          .hasMessageContaining("no price for 'm'");
    }
    assertThat(sent).isEmpty();
    assertThat(money(run(writ(docs(Embedder.lexical(8))), limited))).isZero();
  }

  @Test
  void a_host_that_has_lost_the_price_sends_nothing_more() {
    RunId id;
    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(folder.resolve("runs")))
            .register(model, docs(), PRICES)
            .build()) {
      id = run(writ, flow("budget: {money: 0}\n" + SEARCH)).id();
    }

    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(folder.resolve("runs")))
            .register(model, docs())
            .build()) {
      Run run = writ.raiseBudget(id, Budget.unlimited().limit(Budget.MONEY, 1), "ada", "").await();

      assertThat(run.status().isFinished()).isFalse();
      assertThat(run.events().stream().map(event -> event.data().toString()))
          .anyMatch(data -> data.contains("no price for 'm'"));
    }
    assertThat(sent).isEmpty();
  }
}
