package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.testkit.CrashSweep;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Holds a {@link StepExecutor} to its promise: given the same results, it makes the same calls and
 * returns the same output, however often and wherever it is entered. Extend it and supply the step.
 * Its tools really run, so give it fakes.
 */
public abstract class StepExecutorContract {
  /** For subclasses. */
  protected StepExecutorContract() {}

  /** A new step with its tools, as a host makes it when it starts. */
  protected abstract Step<?> step();

  /** An input with which the step calls a tool and succeeds. */
  protected abstract Object input();

  private RunRequest request(String run, Policy policy) {
    Flow flow =
        Flow.builder("contract")
            .input("input", Json.object())
            .policy(policy)
            .step("step", step().name(), step -> step.with("${{ inputs.input }}"))
            .output("output", "${{ steps.step.output }}")
            .build();
    return RunRequest.of(flow, RunId.of(run)).inputs(Map.of("input", input()));
  }

  private RunRequest request(String run) {
    return request(run, Policy.builder().build());
  }

  @Test
  void a_new_instance_repeats_its_calls_and_output() {
    Run run = Checks.run(request("r1"), step());

    assertThatRun(run).succeeded();
    assertThat(run.effects()).as("the calls that it made through its context").isNotEmpty();
    assertThatReplay(run).against(step()).isAcceptable();
  }

  @Test
  void entering_it_again_after_each_wait_leaves_no_trace() {
    try (Writ writ = Checks.open(step())) {
      Run run = writ.start(request("r1", Policy.builder().ask("tool:*").build())).await();
      while (run.status() == RunStatus.WAITING && !run.approvals().isEmpty()) {
        run = writ.approve(run.approvals().get(0).id(), "contract").await();
      }

      assertThatRun(run).succeeded();
      assertThatReplay(run).against(step()).isAcceptable();
    }
  }

  @Test
  void runs_that_share_it_do_not_disturb_each_other() throws Exception {
    try (Writ writ = Checks.open(step())) {
      for (Run run : race(4, n -> writ.start(request("r" + n)).await())) {
        assertThatRun(run).succeeded();
        assertThatReplay(run).against(step()).isAcceptable();
      }
    }
  }

  @Test
  void it_goes_on_after_a_crash_at_any_commit() {
    CrashSweep.of(request("r1"), Object::new, (none, writ) -> writ.register(step()), none -> null)
        .ignoringOutputs()
        .verify();
  }
}
