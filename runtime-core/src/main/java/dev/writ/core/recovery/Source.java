package dev.writ.core.recovery;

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

  /** The paths of the steps that have been undone. */
  Set<String> compensated() {
    return compensations.stream()
        .flatMap(state -> state.steps().begun().stream())
        .filter(step -> step.isUnit() && result(step).isPresent())
        .map(step -> step.id().substring(Undo.PREFIX.length()))
        .collect(Collectors.toSet());
  }

  /**
   * What a step gave. A lone write can have succeeded although its step was cancelled or rejected
   * the result.
   */
  static Optional<JsonValue> result(StepState step) {
    return step.output()
        .or(
            () ->
                step.attempts().stream()
                    .flatMap(attempt -> attempt.effects().values().stream())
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
    Lineage lineage = run.setup().lineage();
    Map<String, Undo> owed = new LinkedHashMap<>();
    lineage.undo().forEach(inverse -> owed.put(inverse.step(), inverse));
    for (StepState step : run.steps().finished()) {
      StepSpec inverse = step.spec().compensate();
      if (inverse != null
          && step.isUnit()
          && lineage.reused(step.id()).filter(Lineage.Reused::forked).isEmpty()) {
        result(step)
            .ifPresent(
                output -> {
                  owed.remove(step.id());
                  owed.put(step.id(), Undo.of(step, output, inverse, limits));
                });
      }
    }
    owed.keySet().removeAll(compensated());
    return owed.values();
  }
}
