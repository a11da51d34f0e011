package dev.writ.core.engine;

import dev.writ.core.journal.Draft;
import dev.writ.core.state.Actor;
import dev.writ.core.state.Call;
import dev.writ.core.state.Dispatch;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Reconciliation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * Asks tools' look-up hooks about one run's writes with unknown outcomes. Used under the run's
 * lock.
 */
final class LookUps {
  private final RunDriver driver;
  private final Map<Call, Job> asking = new HashMap<>();
  private final Map<Call, String> remarks = new HashMap<>();

  LookUps(RunDriver driver) {
    this.driver = driver;
  }

  /** Asks about the effect, if its outcome is unknown and its tool has a hook. */
  void start(EffectState effect) {
    Engine engine = driver.engine();
    ToolValue<?> tool = driver.catalog().tool(effect.tool());
    if (tool == null
        || tool.hook() == null
        || !isUnknown(effect)
        || isAsking(effect.call())
        || engine.isClosing()) {
      return;
    }
    // Decided before the hook looks: a dispatch that ends later could apply behind its back.
    boolean ended =
        !driver.flights().isRunning(effect.call())
            && effect.sent().stream()
                .filter(Dispatch::isUnresolved)
                .allMatch(
                    dispatch ->
                        dispatch.fate() == Dispatch.Fate.ENDED
                            || engine.process().hasEnded(dispatch.process()));
    ToolCallValue call =
        new ToolCallValue(driver.state(), effect, engine, driver.vault(), (length, tail) -> {});
    Job job = new Job();
    asking.put(effect.call(), job);
    engine
        .workers()
        .run(
            () -> {
              Future<?> timer =
                  engine
                      .workers()
                      .after(
                          tool.limit(), () -> finish(effect, job, () -> "did not answer in time."));
              job.run(() -> ask(call, tool, effect, ended), timer)
                  .ifPresent(conclusion -> finish(effect, job, conclusion));
            });
  }

  /** Runs the hook, and returns what to do about its answer under the lock. That gives a remark. */
  private Supplier<String> ask(
      ToolCallValue call, ToolValue<?> tool, EffectState effect, boolean ended) {
    try {
      Optional<Reconciliation> finding = call.lookUp(tool);
      if (finding.isEmpty()) {
        return () -> "could not tell.";
      } else if (Effects.isNotApplied(finding.get()) && !ended) {
        return () -> "found nothing, but the dispatch may still be going on.";
      }
      return () -> accept(effect, finding.get());
    } catch (Throwable e) {
      return () -> "threw " + call.describe(e);
    }
  }

  private String accept(EffectState asked, Reconciliation finding) {
    RunState state = driver.state();
    EffectState effect = state.effect(asked.call());
    if (isUnknown(effect) && effect.dispatches() == asked.dispatches()) {
      JsonObject by =
          new Actor("the look-up hook of " + effect.tool(), "")
              .addTo(Json.object().with("lookUp", true));
      Draft reconciled;
      try {
        reconciled =
            Effects.reconciled(state, effect, finding, by, driver.engine().settings().limits());
      } catch (WritException e) {
        return "found it applied. " + e.getMessage();
      }
      driver.record(List.of(reconciled));
      driver.commit();
    }
    return "";
  }

  private void finish(EffectState effect, Job job, Supplier<String> conclusion) {
    driver.inBackground(
        () -> {
          if (asking.remove(effect.call(), job)) {
            job.interrupt();
            remarks.put(effect.call(), conclusion.get());
            driver.advance();
          }
        });
  }

  private static boolean isUnknown(EffectState effect) {
    return effect.phase() == EffectState.Phase.LOST || effect.phase() == EffectState.Phase.IN_DOUBT;
  }

  boolean isAsking(Call call) {
    return asking.containsKey(call);
  }

  boolean isEmpty() {
    return asking.isEmpty();
  }

  /** A sentence on why the hook did not settle the call, to follow another; or nothing. */
  String remark(Call call) {
    String remark = Objects.requireNonNullElse(remarks.remove(call), "");
    return remark.isEmpty() ? "" : " Its look-up hook " + remark;
  }

  void abandonAll() {
    asking.values().forEach(Job::interrupt);
    asking.clear();
  }
}
