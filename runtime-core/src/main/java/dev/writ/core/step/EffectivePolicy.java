package dev.writ.core.step;

import dev.writ.core.event.Authorization;
import dev.writ.core.event.RunSetup;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.guard.Judgement;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.RuleScope;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.RunFacts;
import dev.writ.core.policy.TraceValue;
import dev.writ.core.policy.Traces;
import dev.writ.core.policy.Tracing;
import dev.writ.core.shell.Classification;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every rule that binds the calls of one step: those of its policies, and those of its contracts.
 *
 * @param contracts the flow's, and the step's own
 * @param ceiling the host's, as it is now
 */
public record EffectivePolicy(
    RunSetup run,
    List<PolicyValue> policies,
    List<ContractValue> contracts,
    @Nullable PolicyValue ceiling,
    RunFacts facts) {
  public static EffectivePolicy of(RunState state, String step, @Nullable PolicyValue ceiling) {
    RunSetup run = state.setup();
    StepState node = state.step(step);
    List<PolicyValue> policies = new ArrayList<>(run.policies(ceiling));
    policies.addAll(state.narrowing(node));
    List<ContractValue> contracts = new ArrayList<>(run.plan().contractsOf(node.spec()));
    run.plan().contract().ifPresent(own -> contracts.add(0, own));
    return new EffectivePolicy(run, policies, contracts, ceiling, state.facts());
  }

  /** The same rules, reading the run as it once was. */
  public EffectivePolicy with(RunFacts other) {
    return new EffectivePolicy(run, policies, contracts, ceiling, other);
  }

  private Stream<PolicyValue> ceilings() {
    return Stream.of(ceiling, run.ceiling()).filter(Objects::nonNull);
  }

  private RuleScope scope(PolicyValue layer, Traces traces) {
    boolean isOuter =
        layer.equals(ceiling)
            || layer.equals(run.ceiling())
            || run.lineage().policies().contains(layer);
    return new RuleScope(facts, isOuter ? facts.byHost() : facts.given(), layer, traces);
  }

  /** What one of its limits reads. If a ceiling has it too, it is the ceiling's. */
  RuleScope scopeOf(Limit limit) {
    return scope(
        Stream.concat(ceilings(), policies.stream())
            .filter(layer -> layer.limits().contains(limit))
            .findFirst()
            .orElseThrow(),
        new Traces());
  }

  /**
   * A tool is the host's code, so its traces use the ceiling's set of that name if there is one.
   * The set that the run began with always applies, so a later ceiling can only narrow it.
   */
  private Ruling judge(Tracing.Marked traced, JsonValue input, Traces traces) {
    Predicate<PolicyValue> declares = layer -> layer.trustSet(traced.set()).isPresent();
    PolicyValue first =
        Optional.ofNullable(run.ceiling()).filter(declares).orElse(run.plan().policy());
    return Stream.concat(Stream.ofNullable(ceiling).filter(declares), Stream.of(first))
        .distinct()
        .map(layer -> scope(layer, traces).judge(traced, input))
        .reduce(Ruling.ALLOWED, Ruling::and);
  }

  /** Whether the run has since seen something that a history rule or a trust set would read. */
  public boolean isOutdated() {
    for (PolicyValue policy : policies) {
      if (scope(policy, new Traces()).isOutdated()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Its limits. One of today's ceiling takes the place of its namesake in the ceiling that the run
   * began under: a run that kept the lower of two would starve while new runs used the higher.
   */
  public List<Limit> limits() {
    List<Limit> all = new ArrayList<>();
    policies.forEach(policy -> all.addAll(policy.limits()));
    if (all.isEmpty()) {
      return List.of();
    } else if (ceiling != null && run.ceiling() != null) {
      Set<String> today = ceiling.limits().stream().map(Limit::name).collect(Collectors.toSet());
      run.ceiling().limits().stream()
          .filter(limit -> today.contains(limit.name()))
          .forEach(all::remove);
    }
    return all.stream().distinct().toList();
  }

  /** An argument is traced if it is today, or was when the run began. */
  public Authorization judge(Signature tool, Authorization own) {
    Tracing pinned = run.plan().signatures().getOrDefault(tool.name(), tool).about().tracing();
    return judge(
        tool.name(), tool.actions(), tool.isModel(), tool.about().tracing().plus(pinned), own);
  }

  /**
   * Applies them on top of what the tool itself ruled. A contract is about tools, and has no say on
   * models.
   */
  public Authorization judge(
      String tool, List<String> actions, boolean isModel, Tracing tracing, Authorization own) {
    JsonValue input = own.input();
    Traces traces = new Traces();
    Ruling ruling =
        own.ruling()
            .and(PolicyValue.judge(policies, tool, actions, input, layer -> scope(layer, traces)));
    for (Tracing.Marked traced : tracing.traced()) {
      ruling = ruling.and(judge(traced, input, traces));
    }
    List<Judgement> judgements = isModel ? List.of() : judgeByContracts(tool, actions, input);
    Ruling guard = Ruling.ALLOWED;
    Set<String> reminders = new LinkedHashSet<>();
    for (Judgement judgement : judgements) {
      guard = guard.and(judgement.ruling());
      reminders.addAll(judgement.reminders());
    }
    boolean shadowed = run.facts().shadowsGuard();
    ruling = shadowed ? ruling : ruling.and(guard);
    if (ruling.decision() == Ruling.Decision.DENY && run.mode() != RunMode.OBSERVE) {
      Failure why =
          new Failure(ErrorCode.DENIED, ruling.denial(tool) + TraceValue.untrusted(traces.all()));
      return Authorization.refused(input, ruling.rule(), why, why.message())
          .with(
              Ruling.deny(ruling.rule()),
              new Authorization.Remarks(
                  List.of(), "", Authorization.Reported.NOTHING, traces.all()));
    }
    String shadow =
        shadowed && guard.decision() != Ruling.Decision.ALLOW
            ? guard.decision() + " by " + guard.rule()
            : "";
    return own.with(
        ruling,
        new Authorization.Remarks(
            shadowed ? List.of() : List.copyOf(reminders),
            shadow,
            own.remarks().reported(),
            traces.all()));
  }

  private List<Judgement> judgeByContracts(String tool, List<String> actions, JsonValue input) {
    if (contracts.isEmpty() && run.mode() != RunMode.OBSERVE) {
      return List.of();
    }
    Classification call = PolicyValue.classify(policies, tool, actions, input, run.behaviour());
    return contracts.isEmpty()
        ? List.of(ContractValue.advise(call))
        : contracts.stream().map(contract -> contract.judge(call, run.workspace())).toList();
  }
}
