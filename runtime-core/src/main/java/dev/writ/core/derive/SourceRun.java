package dev.writ.core.derive;

import static dev.writ.core.derive.PreviewItem.block;
import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.EarlierWrites;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.Lineage.Write;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Provenance;
import dev.writ.core.expr.Scope;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Successes;
import dev.writ.core.policy.TrustSet;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.core.state.StepState;
import dev.writ.core.state.WaitState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Verification;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run that another is derived from, with what has been done about it since.
 *
 * @param compensations the runs that have compensated it, in order
 */
public record SourceRun(RunState run, List<RunState> compensations) {
  /** What keeps any run from being derived from this one. A fork may pass over a write in doubt. */
  List<PreviewItem> blocks(boolean isFork) {
    List<PreviewItem> blocks = new ArrayList<>();
    for (RunState state : Stream.concat(Stream.of(run), compensations.stream()).toList()) {
      if (!state.status().isFinished()) {
        String id = state.setup().id().toString();
        blocks.add(block("", "Run " + id + " has not finished. Wait for it, or cancel it."));
      }
      for (WaitState wait : isFork ? List.<WaitState>of() : state.waits().open()) {
        if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
          String tool = state.calls().get(wait.about()).tool();
          String why = "Its call to " + tool + " is in doubt. Reconcile " + wait.id() + " first.";
          blocks.add(block(StepState.withoutAttempt(wait.step()), why));
        }
      }
    }
    return blocks;
  }

  /**
   * The steps whose compensation is half done. They keep the run from being retried or repaired.
   */
  List<PreviewItem> halfUndone(Limits limits) {
    Set<String> undone = compensated();
    Set<String> begun =
        compensations.stream()
            .flatMap(state -> writesOf(state).stream())
            .map(write -> write.step().substring(Inverse.PREFIX.length()))
            .collect(Collectors.toSet());
    String why = "Its compensation stopped halfway. Compensate the run again first.";
    return owed(limits).stream()
        .map(Inverse::step)
        .filter(step -> begun.contains(step) || undone.contains(Inverse.path(step)))
        .map(step -> block(Inverse.path(step), why))
        .toList();
  }

  /** The inverses that have been executed. */
  private Set<String> executed() {
    return compensations.stream()
        .flatMap(state -> state.steps().begun().stream())
        .filter(step -> step.isUnit() && result(step).isPresent())
        .map(step -> step.id().substring(Inverse.PREFIX.length()))
        .collect(Collectors.toSet());
  }

  /** The paths of the steps that have been undone. */
  Set<String> compensated() {
    return executed().stream().map(Inverse::path).collect(Collectors.toSet());
  }

  /**
   * Whether a step's result is not its own to undo: it came through a fork, or each of its writes
   * was answered by another step's write with the same business key.
   */
  boolean isForeign(StepState step) {
    List<CallState> writes =
        effects(step).filter(effect -> effect.isWrite() && effect.output().isPresent()).toList();
    boolean wroteItself =
        writes.stream()
            .map(write -> requireNonNull(write.outcome()).sameAs())
            .anyMatch(from -> from.isEmpty() || from.equals(step.id()));
    Optional<Lineage.Reused> reused = run.setup().lineage().reused(step.id());
    return reused.map(Lineage.Reused::foreign).orElse(!writes.isEmpty() && !wroteItself);
  }

  static Stream<CallState> effects(StepState step) {
    return step.attempts().stream().flatMap(attempt -> attempt.calls().values().stream());
  }

  /**
   * What a step gave. A lone write can have succeeded although its step was cancelled or rejected
   * the result.
   */
  static Optional<JsonValue> result(StepState step) {
    Stream<JsonValue> written =
        effects(step)
            .filter(effect -> effect.isWrite() && effect.tool().equals(step.spec().uses()))
            .flatMap(effect -> effect.output().stream());
    return step.output().or(written::findFirst);
  }

  /** The writes of this run and of those before it, undone ones included. */
  static Collection<Write> writesOf(RunState state) {
    Map<String, Write> byKey = new LinkedHashMap<>();
    state.setup().lineage().writes().forEach(write -> byKey.put(write.key(), write));
    for (CallState call : state.calls().all()) {
      EarlierWrites.madeBy(state, call).ifPresent(write -> byKey.put(write.key(), write));
    }
    return byKey.values();
  }

  List<Write> standingWrites() {
    Set<String> compensated = compensated();
    return writesOf(run).stream().filter(write -> !compensated.contains(write.step())).toList();
  }

  /** The idempotency keys of writes that were undone. A receiver would take them for repeats. */
  static Set<String> retiredKeys(RunState state, Set<String> compensated) {
    Set<String> keys = new HashSet<>(state.setup().lineage().retired());
    for (CallState call : state.calls().all()) {
      if (call.failure().filter(why -> why.code().equals(ErrorCode.COMPENSATED)).isPresent()) {
        keys.add(call.idempotencyKey());
      }
    }
    writesOf(state).stream()
        .filter(write -> compensated.contains(write.step()))
        .forEach(write -> keys.add(write.key()));
    return keys;
  }

  /** The inverses that are still to be executed, in the order in which their steps finished. */
  Collection<Inverse> owed(Limits limits) {
    Map<String, Inverse> owed = new LinkedHashMap<>();
    run.setup().lineage().inverses().forEach(inverse -> owed.put(inverse.step(), inverse));
    for (StepState step : run.steps().finished()) {
      StepSpec inverse = step.spec().compensate();
      if (inverse != null && step.isUnit() && !isForeign(step)) {
        result(step).ifPresent(output -> owe(owed, step, inverse(step, output, inverse, limits)));
      }
    }
    owed.keySet().removeAll(executed());
    return owed.values();
  }

  /** A step that made a second, different write in this run owes both inverses. */
  private void owe(Map<String, Inverse> owed, StepState step, Inverse inverse) {
    Inverse inherited = owed.get(step.id());
    boolean wroteAgain =
        effects(step).anyMatch(effect -> EarlierWrites.madeBy(run, effect).isPresent());
    if (inherited != null && wroteAgain && !inherited.rendered().equals(inverse.rendered())) {
      Inverse second = inverse.numbered(owed.size());
      owed.put(second.step(), second);
    } else {
      owed.put(step.id(), inverse);
    }
  }

  private static Inverse inverse(
      StepState step, JsonValue output, StepSpec inverse, Limits limits) {
    Outcome rendered;
    try {
      Scope scope = step.scope(Json.object().with("input", step.input()).with("output", output));
      JsonValue input = inverse.with().render(scope, limits.payloadBytes());
      rendered = Outcome.of(Payloads.within(limits, "The input of its inverse", input));
    } catch (WritException e) {
      rendered = Outcome.refused(e.failure());
    }
    return new Inverse(
        step.id(), inverse.uses(), inverse.written(), rendered, step.frame().policies());
  }

  /**
   * What a derived run takes over from a step. Its calls are needed only by history rules and trust
   * sets, and by verification at that run's end.
   */
  Lineage.Reused reuse(StepState step, boolean foreign, boolean readsHistory) {
    VerificationPolicy policy = run.setup().plan().verificationPolicy();
    boolean withCalls =
        readsHistory || !policy.verifiers(StepSpec.FINAL, Verification.Phase.END).isEmpty();
    List<StepState> callers =
        !withCalls ? List.of() : step.wasReused() ? List.of(step) : step.attempts();
    return new Lineage.Reused(
        step.output().orElseThrow(),
        step.artifacts(),
        Provenance.cited(run, step),
        callers.stream()
            .flatMap(caller -> Provenance.callsOf(run, caller, Successes.CHILD_CALLS).stream())
            .toList(),
        step.simulated(),
        foreign);
  }

  /** The results that this run's or the next one's history rules and trust sets can read. */
  Map<String, Lineage.Reused> seen(RunSetup next) {
    Set<String> read =
        Stream.of(run.setup(), next)
            .flatMap(
                setup ->
                    Stream.concat(
                        vouching(setup),
                        setup.allPolicies(run.ceiling()).stream()
                            .flatMap(policy -> policy.toolsRead().stream())))
            .collect(Collectors.toSet());
    List<Effect> calls =
        run.facts().successes().of(read).stream()
            .<Effect>map(
                call ->
                    new Lineage.PastCall(
                        "",
                        call.tool(),
                        call.input(),
                        Ruling.Decision.ALLOW.toString(),
                        Optional.empty(),
                        "",
                        1,
                        Optional.of(call.output()),
                        Optional.empty(),
                        false))
            .toList();
    return calls.isEmpty()
        ? Map.of()
        : Map.of(
            Lineage.SEEN,
            new Lineage.Reused(JsonNull.NULL, List.of(), List.of(), calls, false, true));
  }

  /** The tools that say they vouch for something. */
  static Stream<String> vouching(RunSetup run) {
    return run.plan().trust().vouched().values().stream()
        .flatMap(List::stream)
        .map(TrustSet.Results::tool);
  }

  Charge spent() {
    return new Charge(
        run.spending().spent(), Set.copyOf(Spending.estimated(run.setup(), run.calls().all())));
  }

  /**
   * The limits that were raised. One stays raised unless the new plan sets another than the
   * source's plan did.
   */
  Map<String, BigDecimal> raised(Budget planned) {
    Map<String, BigDecimal> before = run.setup().plan().budget().limits();
    Map<String, BigDecimal> raised = new HashMap<>(run.spending().budget().limits());
    raised.entrySet().removeIf(limit -> isSame(limit.getValue(), before.get(limit.getKey())));
    raised.keySet().removeIf(name -> !isSame(before.get(name), planned.limits().get(name)));
    return raised;
  }

  private static boolean isSame(@Nullable BigDecimal first, @Nullable BigDecimal second) {
    return first != null && second != null && first.compareTo(second) == 0;
  }
}
