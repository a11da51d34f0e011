package dev.writ.core.recovery;

import static java.util.Objects.requireNonNull;

import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Lineage;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.Undo;
import dev.writ.core.state.WaitState;
import dev.writ.core.state.Write;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run that another is derived from, with what has been done about it since.
 *
 * @param compensations the runs that have compensated it, in order
 */
public record Source(RunState run, List<RunState> compensations) {
  /** What keeps any run from being derived from this one. A fork may pass over a write in doubt. */
  List<PreviewItem> blocks(boolean knowingly) {
    List<PreviewItem> blocks = new ArrayList<>();
    for (RunState state : Stream.concat(Stream.of(run), compensations.stream()).toList()) {
      if (!state.status().isFinished()) {
        blocks.add(
            PreviewItem.block(
                "", "Run " + state.setup().id() + " has not finished. Wait for it, or cancel it."));
      }
      for (WaitState wait : knowingly ? List.<WaitState>of() : state.openWaits()) {
        if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
          blocks.add(
              PreviewItem.block(
                  StepState.withoutAttempt(wait.step()),
                  "Its call to "
                      + wait.about().tool()
                      + " is in doubt. Reconcile "
                      + wait.id()
                      + " first."));
        }
      }
    }
    return blocks;
  }

  /** What keeps the run from going forward again: a step that is neither as it was nor undone. */
  List<PreviewItem> halfUndone(Limits limits) {
    Set<String> undone = compensated();
    Set<String> begun =
        compensations.stream()
            .flatMap(state -> writesOf(state).stream())
            .map(write -> write.step().substring(Undo.PREFIX.length()))
            .collect(Collectors.toSet());
    return owed(limits).stream()
        .filter(
            inverse -> begun.contains(inverse.step()) || undone.contains(Undo.path(inverse.step())))
        .map(
            inverse ->
                PreviewItem.block(
                    Undo.path(inverse.step()),
                    "Its compensation stopped halfway. Compensate the run again first."))
        .toList();
  }

  /** The inverses that have been executed. */
  private Set<String> executed() {
    return compensations.stream()
        .flatMap(state -> state.steps().begun().stream())
        .filter(step -> step.isUnit() && result(step).isPresent())
        .map(step -> step.id().substring(Undo.PREFIX.length()))
        .collect(Collectors.toSet());
  }

  /** The paths of the steps that have been undone. */
  Set<String> compensated() {
    return executed().stream().map(Undo::path).collect(Collectors.toSet());
  }

  /**
   * Whether a step's result came through a fork, or only from other steps' writes with its business
   * keys.
   */
  boolean isForeign(StepState step) {
    List<EffectState> writes =
        effects(step).filter(effect -> effect.isWrite() && effect.output().isPresent()).toList();
    return run.setup()
        .lineage()
        .reused(step.id())
        .map(Lineage.Reused::foreign)
        .orElse(
            !writes.isEmpty()
                && writes.stream()
                    .map(write -> requireNonNull(write.outcome()).takenFrom())
                    .noneMatch(from -> from.isEmpty() || from.equals(step.id())));
  }

  static Stream<EffectState> effects(StepState step) {
    return step.attempts().stream().flatMap(attempt -> attempt.effects().values().stream());
  }

  /**
   * What a step gave. A lone write can have succeeded although its step was cancelled or rejected
   * the result.
   */
  static Optional<JsonValue> result(StepState step) {
    return step.output()
        .or(
            () ->
                effects(step)
                    .filter(effect -> effect.isWrite() && effect.tool().equals(step.spec().uses()))
                    .flatMap(effect -> effect.output().stream())
                    .findFirst());
  }

  /** The writes of this run and of those before it, undone ones included. */
  static Collection<Write> writesOf(RunState state) {
    Map<String, Write> byKey = new LinkedHashMap<>();
    state.setup().lineage().writes().forEach(write -> byKey.put(write.key(), write));
    state
        .effects()
        .forEach(
            effect ->
                Write.of(state.step(effect.call().step()), effect, state.setup().plan())
                    .ifPresent(write -> byKey.put(write.key(), write)));
    return byKey.values();
  }

  List<Write> standingWrites() {
    Set<String> compensated = compensated();
    return writesOf(run).stream().filter(write -> !compensated.contains(write.step())).toList();
  }

  /** The idempotency keys of writes that were undone. A receiver would take them for repeats. */
  static Set<String> retiredKeys(RunState state, Set<String> compensated) {
    Stream<String> reconciled =
        state.effects().stream()
            .filter(
                effect ->
                    effect
                        .failure()
                        .filter(why -> why.code().equals(ErrorCode.COMPENSATED))
                        .isPresent())
            .map(EffectState::idempotencyKey);
    Stream<String> undone =
        writesOf(state).stream()
            .filter(write -> compensated.contains(write.step()))
            .map(Write::key);
    return Stream.of(state.setup().lineage().retired().stream(), reconciled, undone)
        .flatMap(keys -> keys)
        .collect(Collectors.toSet());
  }

  /** The inverses that are still to be executed, in the order in which their steps finished. */
  Collection<Undo> owed(Limits limits) {
    Map<String, Undo> owed = new LinkedHashMap<>();
    run.setup().lineage().undo().forEach(inverse -> owed.put(inverse.step(), inverse));
    for (StepState step : run.steps().finished()) {
      StepSpec inverse = step.spec().compensate();
      if (inverse != null && step.isUnit() && !isForeign(step)) {
        result(step).ifPresent(output -> owe(owed, step, Undo.of(step, output, inverse, limits)));
      }
    }
    owed.keySet().removeAll(executed());
    return owed.values();
  }

  /** A step that made a second, different write in this run owes both inverses. */
  private void owe(Map<String, Undo> owed, StepState step, Undo inverse) {
    Undo inherited = owed.get(step.id());
    boolean wroteAgain =
        effects(step).anyMatch(effect -> Write.of(step, effect, run.setup().plan()).isPresent());
    if (inherited != null && wroteAgain && !inherited.rendered().equals(inverse.rendered())) {
      Undo second = inverse.numbered(owed.size());
      owed.put(second.step(), second);
    } else {
      owed.put(step.id(), inverse);
    }
  }
}
