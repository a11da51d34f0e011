package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CostsViewTest {
  private static final Flow TWO =
      Flow.parse(
          """
          writ: 1
          name: two
          policy: {ask: [{tool: pay, when: "input == 5"}]}
          steps: [{id: a, uses: pay, with: 30}, {id: b, uses: pay, with: 5, needs: [a]}]
          """);

  @Test
  void what_a_retry_took_over_is_summed_once() {
    Store store = Store.inMemory();
    Tool<BigDecimal> pay =
        Tool.once("pay", BigDecimal.class, amount -> "paid").spends("euros", amount -> amount);
    try (Writ writ = Writ.builder().store(store).register(pay).build()) {
      RunId first = writ.start(TWO, RunId.of("first"), Map.of()).await().id();
      writ.cancel(first, "olga", "").await();
      Run retry = writ.derive(Derivation.retry(first), "olga", "").await();
      retry = writ.approve(retry.waits().get(0).id(), "ada").await();

      assertThat(retry.spent().get("euros")).isEqualByComparingTo("35");
      assertThat(writ.list(RunQuery.all()))
          .extracting(run -> run.index().orElseThrow().spent().get("euros").intValueExact())
          .containsExactlyInAnyOrder(30, 5);
    }

    try (SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      String sums =
          "SELECT sum(amount), (SELECT sum(tool_calls) FROM costs) FROM spent WHERE counter = 'euros'";
      assertThat(Json.from(audit.query(sums).rows())).hasToString("[[35,2]]");
    }
  }
}
