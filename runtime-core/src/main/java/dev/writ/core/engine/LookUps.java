package dev.writ.core.engine;

import dev.writ.core.journal.Draft;
import dev.writ.core.state.Actor;
import dev.writ.core.state.Call;
import dev.writ.core.state.Dispatch;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Reconciliation;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Asks tools' look-up hooks about one run's writes with unknown outcomes. Used under the run's
 * lock.
 */
final class LookUps {
  private final RunDriver driver;
  private final Map<Call, Job> asking = new HashMap<>();

  /** A hook's finding, or else why it has none. */
  private record Answer(Optional<Reconciliation> finding, String remark) {}

  /**
   * One question to a hook.
   *
   * @param ended whether every dispatch had left the tool's code when the hook began to look
   */
  private record Question(
      EffectState effect, ToolValue<?> tool, Instant time, boolean ended, Job job) {}

  LookUps(RunDriver driver) {
    this.driver = driver;
  }

  /** Asks about the effect, if its outcome is unknown and its tool has a hook. */
  void start(EffectState effect) {
    Engine engine = driver.engine();
    ToolValue<?> tool = driver.catalog().tool(effect.tool());
    if (!effect.isUnknown() || isAsking(effect.call()) || engine.isClosing()) {
      return;
    } else if (tool == null || tool.hook() == null) {
      if (driver.state().lookUps().due().contains(effect.call())) {
        remark(effect, "is no longer registered.", null);
      }
      return;
    }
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
    Question question = new Question(effect, tool, engine.settings().now(), ended, new Job());
    asking.put(effect.call(), question.job());
    engine
        .workers()
        .run(
            () -> {
              Future<?> timer =
                  engine
                      .workers()
                      .after(
                          tool.limit(),
                          () ->
                              finish(
                                  question,
                                  new Answer(Optional.empty(), "did not answer in time.")));
              question
                  .job()
                  .run(() -> ask(call, tool), timer)
                  .ifPresent(answer -> finish(question, answer));
            });
  }

  private static Answer ask(ToolCallValue call, ToolValue<?> tool) {
    try {
      return new Answer(call.lookUp(tool), "could not tell.");
    } catch (Throwable e) {
      call.log("The look-up hook of " + tool.name(), e);
      return new Answer(Optional.empty(), "threw " + call.describe(e));
    }
  }

  private void finish(Question question, Answer answer) {
    driver.inBackground(
        () -> {
          if (asking.remove(question.effect().call(), question.job())) {
            question.job().interrupt();
            conclude(question, answer);
            driver.advance();
          }
        });
  }

  private void conclude(Question question, Answer answer) {
    EffectState effect = driver.state().effect(question.effect().call());
    if (!effect.isUnknown() || !effect.sent().equals(question.effect().sent())) {
      // The answer is about an earlier state of the call.
      start(effect);
      return;
    }
    Reconciliation finding = answer.finding().orElse(null);
    Instant settles = effect.settlesAt(question.tool().settleTime());
    boolean early = question.time().isBefore(settles);
    if (finding == null) {
      remark(
          effect,
          answer.remark(),
          early && driver.state().lookUps().isSet(effect.call()) ? settles : null);
    } else if (Effects.isNotApplied(finding) && (early || !question.ended())) {
      remark(
          effect, "found nothing, but the dispatch may still be going on.", early ? settles : null);
    } else {
      accept(effect, finding);
    }
  }

  private void accept(EffectState effect, Reconciliation finding) {
    JsonObject by =
        new Actor("the look-up hook of " + effect.tool(), "")
            .addTo(Json.object().with("lookUp", true));
    Draft reconciled;
    try {
      reconciled =
          Effects.reconciled(
              driver.state(), effect, finding, by, driver.engine().settings().limits());
    } catch (WritException e) {
      remark(effect, "found it applied. " + e.getMessage(), null);
      return;
    }
    driver.record(List.of(reconciled));
    driver.commit();
  }

  private void remark(EffectState effect, String remark, @Nullable Instant again) {
    driver.record(driver.state().lookUps().answered(effect.call(), remark, again));
  }

  boolean isAsking(Call call) {
    return asking.containsKey(call);
  }

  boolean isEmpty() {
    return asking.isEmpty();
  }

  void abandonAll() {
    asking.values().forEach(Job::interrupt);
    asking.clear();
  }
}
