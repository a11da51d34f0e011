package dev.writ.core.state;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.guard.Judgement;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every rule that binds the calls of one step: those of its policies, and those of its contracts.
 *
 * @param contracts the flow's, and the step's own
 */
public record Jurisdiction(
    RunSetup run, List<PolicyValue> policies, List<ContractValue> contracts) {
  public static Jurisdiction of(RunState state, String step, @Nullable PolicyValue ceiling) {
    RunSetup run = state.setup();
    StepState node = state.step(step);
    return new Jurisdiction(
        run,
        Stream.concat(run.policies(ceiling).stream(), state.narrowing(node).stream()).toList(),
        Stream.concat(run.plan().contract().stream(), run.plan().contractsOf(node.spec).stream())
            .toList());
  }

  /**
   * Applies them on top of what the tool itself ruled. A contract is about tools, and has no say on
   * models.
   */
  public Clearance judge(String tool, List<String> actions, boolean isModel, Clearance own) {
    JsonValue input = own.input();
    Ruling ruling =
        own.ruling().and(PolicyValue.judge(policies, tool, actions, input, run.textForm()));
    List<Judgement> judgements =
        isModel
            ? List.of()
            : contracts.isEmpty() && run.mode() == RunMode.OBSERVE
                ? List.of(ContractValue.advise(tool, actions, input, policies, run.textForm()))
                : contracts.stream()
                    .map(
                        contract ->
                            contract.judge(
                                tool, actions, input, run.workspace(), policies, run.textForm()))
                    .toList();
    Ruling guard = judgements.stream().map(Judgement::ruling).reduce(Ruling.ALLOWED, Ruling::and);
    List<String> reminders =
        judgements.stream()
            .flatMap(judgement -> judgement.reminders().stream())
            .distinct()
            .toList();
    boolean shadowed = run.fixed().shadowsGuard();
    ruling = shadowed ? ruling : ruling.and(guard);
    if (ruling.decision() == Ruling.Decision.DENY && run.mode() != RunMode.OBSERVE) {
      return Clearance.refused(
          input,
          ruling.rule(),
          new Failure(ErrorCode.DENIED, "The call to " + tool + " is denied by " + ruling.rule()));
    }
    JsonObject remarks =
        own.remarks()
            .with("reminders", shadowed || reminders.isEmpty() ? null : reminders)
            .with(
                "shadow",
                shadowed && guard.decision() != Ruling.Decision.ALLOW
                    ? guard.decision() + " by " + guard.rule()
                    : null);
    return own.with(ruling, remarks);
  }
}
