package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Step;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Holds a reasoner to its promises. Extend it and supply the reasoning step that uses the reasoner.
 */
public abstract class ReasonerContract {
  /** For subclasses. */
  protected ReasonerContract() {}

  /** A new step that takes a {@code question} and {@code evidence}, and gives {@code claims}. */
  protected abstract Step<?> reasoning();

  /** A question that the evidence answers. */
  protected String question() {
    return "Why does ice float?";
  }

  /** The evidence. */
  protected List<Evidence> evidence() {
    return List.of(
        Evidence.of("lead", "lead.txt", "Lead sinks."),
        Evidence.of(
            "ice",
            "ice.txt",
            "Water freezes at 0 °C. Ice floats because it is less dense than water."));
  }

  private Run ask(List<Evidence> evidence) {
    Step<?> step = reasoning();
    Flow flow =
        Flow.builder("contract")
            .input("question", String.class)
            .input("evidence", Json.object())
            .step(
                "reason",
                step.name(),
                reason ->
                    reason
                        .with("question", "${{ inputs.question }}")
                        .with("evidence", "${{ inputs.evidence }}"))
            .output("result", "${{ steps.reason.output }}")
            .build();
    Run run =
        Checks.run(
            RunRequest.of(flow, RunId.of("r1"))
                .inputs(Map.of("question", question(), "evidence", evidence)),
            step);
    assertThatRun(run).succeeded();
    return run;
  }

  @Test
  void its_claims_pass_the_baseline_rules() {
    assertThat(Claim.in(ask(evidence()).outputs().get("result"))).as("its claims").isNotEmpty();
  }

  @Test
  void it_claims_nothing_without_evidence() {
    assertThat(Claim.in(ask(List.of()).outputs().get("result"))).as("its claims").isEmpty();
  }

  @Test
  void a_new_instance_draws_the_same_claims_in_a_replay() {
    assertThatReplay(ask(evidence())).against(reasoning()).isAcceptable();
  }
}
