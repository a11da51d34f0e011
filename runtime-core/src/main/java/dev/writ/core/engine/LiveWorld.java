package dev.writ.core.engine;

import static java.util.Objects.requireNonNull;

import dev.writ.core.gate.Examiner;
import dev.writ.core.gate.Request;
import dev.writ.core.gate.World;
import dev.writ.core.journal.Draft;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The real world: takes an effect through approval, intent and dispatch, and decides what follows
 * an unknown outcome. Each turn looks at the effect without the lock, and acts only if it is still
 * as it was seen, since an answer or a late outcome can arrive at any time.
 */
record LiveWorld(RunDriver driver, StepEntry entry) implements World {
  private static final int MAX_DISPATCHES = 3;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

  @Override
  public Clearance examine(Request request) {
    return Examiner.examine(request, entry);
  }

  @Override
  public void settle(Request request, boolean fresh) {
    if (request.draw() != null) {
      entry.record(Effects.supplied(request.call(), request.draw().get(), false));
      return;
    }
    for (boolean examined = fresh; ; examined = false) {
      EffectState effect = entry.read(state -> state.effect(request.call()));
      switch (effect.phase()) {
        case OPEN ->
            open(
                request,
                effect,
                examined && effect.clearance().ruling().decision() == Ruling.Decision.ALLOW
                    ? effect.clearance()
                    : examineAgain(request, effect));
        case SENT -> sent(effect);
        case LOST -> lost(request, effect);
        case ASKED, IN_DOUBT, SETTLED -> {
          return;
        }
      }
    }
  }

  /** Time has passed, in which the ceiling may have tightened or a link been moved. */
  private Clearance examineAgain(Request request, EffectState effect) {
    Clearance now = examine(request);
    if (now.refusal() != null || now.input().equals(effect.input())) {
      return now;
    }
    return new Clearance(
        effect.input(),
        Ruling.deny(Examiner.GRANTS),
        new Failure(
            ErrorCode.DENIED,
            "The arguments of "
                + effect
                + " no longer resolve to what they did when the call was examined."));
  }

  private void open(Request request, EffectState effect, Clearance clearance) {
    Failure refusal = clearance.refusal();
    if (refusal != null) {
      record(effect, state -> Effects.refused(effect, refusal));
    } else if (effect.tries() >= MAX_DISPATCHES) {
      record(effect, state -> Effects.refused(effect, gaveUp(effect)));
    } else if (needsApproval(effect, clearance)) {
      Ruling asks = clearance.ruling().and(effect.clearance().ruling());
      record(effect, state -> Effects.ask(state, effect, asks, driver.engine().settings().now()));
    } else {
      send(request, effect);
    }
  }

  private static boolean needsApproval(EffectState effect, Clearance now) {
    return !effect.approved()
        && now.ruling().and(effect.clearance().ruling()).decision() == Ruling.Decision.ASK;
  }

  private void send(Request request, EffectState effect) {
    ifUnchanged(effect, state -> driver.flights().send(requireNonNull(request.tool()), effect));
  }

  private void sent(EffectState effect) {
    if (entry.read(state -> driver.flights().isInFlight(effect))) {
      entry.await(state -> state.effect(effect.call()).phase() != EffectState.Phase.SENT);
    } else {
      // If this runtime wrote the intent and has no such flight, the commit failed and nothing was
      // sent.
      boolean ours =
          effect
                  .sent()
                  .get(effect.dispatches() - 1)
                  .process()
                  .equals(driver.engine().process().name())
              && entry.read(state -> !driver.flights().isRunning(effect.call()));
      record(
          effect,
          state ->
              Effects.lost(
                  effect,
                  effect.dispatches(),
                  ours,
                  ours
                      ? "The store failed while the intent was being recorded."
                      : "Its intent is recorded and its outcome is not: the process stopped, or its store failed."));
    }
  }

  private void lost(Request request, EffectState effect) {
    Failure stop = gaveUp(effect);
    if (effect.kind() != EffectKind.ONCE && effect.tries() < MAX_DISPATCHES) {
      pause(FIRST_PAUSE.multipliedBy((long) effect.tries() * effect.tries()));
      Clearance clearance = examineAgain(request, effect);
      if (clearance.refusal() == null && !needsApproval(effect, clearance)) {
        send(request, effect);
        return;
      }
      stop =
          new Failure(
              ErrorCode.DENIED,
              "Policy no longer lets it be sent again: " + clearance.ruling().rule());
    }
    Failure why = stop;
    if (!effect.isWrite()) {
      record(effect, state -> Effects.refused(effect, why));
      return;
    }
    ifUnchanged(effect, state -> driver.lookUps().start(effect));
    entry.await(state -> !driver.lookUps().isAsking(effect.call()));
    String reason = effect.kind() == EffectKind.ONCE ? effect.lossReason() : why.message();
    record(
        effect,
        state -> Effects.inDoubt(state, effect, reason + driver.lookUps().remark(effect.call())));
  }

  private static Failure gaveUp(EffectState effect) {
    ErrorCode code =
        effect.lossReason().startsWith(Flights.TIMED_OUT)
            ? ErrorCode.TIMEOUT
            : ErrorCode.TOOL_FAILED;
    return new Failure(
        code,
        effect.tool()
            + " was sent "
            + effect.dispatches()
            + " times without a result. "
            + effect.lossReason());
  }

  private void pause(Duration time) {
    AtomicBoolean over = new AtomicBoolean();
    driver.engine().workers().later(time, () -> driver.inBackground(() -> over.set(true)));
    entry.await(state -> over.get());
  }

  private void record(EffectState effect, Function<RunState, Draft> event) {
    ifUnchanged(
        effect,
        state -> {
          driver.record(List.of(event.apply(state)));
          driver.commitSoon();
        });
  }

  private void ifUnchanged(EffectState effect, Consumer<RunState> change) {
    entry.act(
        state -> {
          if (state.effect(effect.call()).equals(effect)) {
            change.accept(state);
          }
        });
  }
}
