package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatEval;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Finding;
import dev.writ.flow.Budget;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class EvalAssertTest {
  private record Order(String id) {}

  private static final Tool<Order> FIND = Tool.read("find", Order.class, order -> "paid");
  private static final Tool<Order> REFUND = Tool.once("refund", Order.class, order -> "sent");

  /** Of three recordings one is the same, one misses its write, and one stops at a read. */
  private static EvalReport report;

  /** It calls the tool that the function names for its prompt, if any, and then answers. */
  private static Agent agent(UnaryOperator<String> toolFor) {
    Model model =
        ScriptedModel.of(
            "main",
            request -> {
              String tool =
                  request.messages().size() > 1
                      ? ""
                      : toolFor.apply(request.messages().get(0).text());
              return Message.assistant(
                  "Done.",
                  tool.isEmpty()
                      ? List.of()
                      : List.of(new RequestedCall("1", tool, "{\"id\": \"A\"}")));
            });
    return Agent.named("clerk").model(model).tools(FIND, REFUND);
  }

  @BeforeAll
  static void evaluate() {
    Map<String, String> changed = Map.of("a", "refund", "b", "", "c", "find");
    Agent recorded = agent(prompt -> "refund");
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(recorded).build()) {
      changed.keySet().forEach(prompt -> writ.start(recorded, RunId.of(prompt), prompt).await());
      report = Eval.of(agent(changed::get)).runs(writ, RunQuery.all()).run();
    }
  }

  @Test
  void thresholds_that_are_met_pass() {
    assertThatEval(report)
        .isSameInAtLeast(0.33)
        .isConfidentlySameInAtLeast(0.06)
        .allowingIncomplete(1)
        .hasNo(Finding.Kind.OTHER_WRITE, Finding.Kind.NEW_DENIAL)
        .hasAtMost(1, Finding.Kind.MISSING_WRITE)
        .usesAtMost(0.75, Budget.MODEL_CALLS);
  }

  @Test
  void each_threshold_can_fail_and_shows_the_findings() {
    List<Consumer<EvalAssert>> checks =
        List.of(
            EvalAssert::isSame,
            eval -> eval.isSameInAtLeast(0.34),
            eval -> eval.isConfidentlySameInAtLeast(0.07),
            eval -> eval.hasNo(Finding.Kind.OTHER_WRITE),
            eval -> eval.usesAtMost(9, Budget.MODEL_CALLS),
            eval ->
                eval.allowingIncomplete(1)
                    .hasNo(Finding.Kind.OTHER_WRITE, Finding.Kind.MISSING_WRITE),
            eval -> eval.allowingIncomplete(1).usesAtMost(0.74, Budget.MODEL_CALLS),
            eval -> eval.allowingIncomplete(1).usesAtMost(9, Budget.MONEY));

    assertThat(checks)
        .allSatisfy(
            check ->
                assertThatThrownBy(() -> check.accept(assertThatEval(report)))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining("b: changed, missing_write refund in turn 1"));
  }

  @Test
  void a_share_that_any_report_would_meet_is_refused() {
    assertThatThrownBy(() -> assertThatEval(report).isSameInAtLeast(0))
        .isInstanceOf(WritException.class);
  }
}
