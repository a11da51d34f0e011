package dev.writ.core.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.writ.core.gate.Examiner;
import dev.writ.core.gate.Request;
import dev.writ.core.gate.Unwind;
import dev.writ.core.gate.World;
import dev.writ.core.journal.Draft;
import dev.writ.core.policy.Ruling;
import dev.writ.core.secret.Masker;
import dev.writ.core.secret.Vault;
import dev.writ.core.state.Call;
import dev.writ.core.state.Charge;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Pauses;
import dev.writ.core.state.Precedents;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The real world: takes an effect through approval, budget, intent and dispatch, and decides what
 * follows an unknown outcome. Each turn looks at the effect without the lock, and acts only if it
 * is still as it was seen, since an answer or a late outcome can arrive at any time.
 */
final class LiveWorld implements World {

  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

  /**
   * What a turn returns when the effect needs another. Otherwise it returns the waits to stop at.
   */
  private static final Optional<List<String>> AGAIN = Optional.empty();

  private final RunDriver driver;
  private final StepEntry entry;
  private final Vault vault;

  /** The call that was examined last, unless anything has been dispatched or waited for since. */
  private volatile @Nullable Call justExamined;

  LiveWorld(RunDriver driver, StepEntry entry, Vault vault) {
    this.driver = driver;
    this.entry = entry;
    this.vault = vault;
  }

  @Override
  public Masker masker() {
    return vault.masker();
  }

  @Override
  public Optional<String> damage(String digest) {
    try {
      return driver.engine().damage(driver.key().tenant(), digest);
    } catch (WritException e) {
      return entry.read(
          state -> {
            throw driver.setBack(e);
          });
    }
  }

  @Override
  public Clearance examine(Request request) {
    justExamined = request.call();
    return Examiner.examine(request, null, entry, this::log);
  }

  @Override
  public void log(String code, Throwable thrown) {
    LogContext.thrown(entry.read(RunState::setup), code, thrown, vault.masker());
  }

  @Override
  public List<String> settle(List<Request> requests) {
    justExamined = requests.size() == 1 ? justExamined : null;
    return new Batch(driver, entry, this::settle).settle(requests);
  }

  private Optional<List<String>> settle(Request request) {
    Optional<List<String>> heldUpBy = AGAIN;
    while (heldUpBy.isEmpty()) {
      EffectState effect = entry.read(state -> state.effect(request.call()));
      if (effect.phase() == EffectState.Phase.SETTLED) {
        break;
      }
      heldUpBy =
          switch (effect.phase()) {
            case OPEN -> open(request, effect);
            case SENT -> sent(effect);
            case LOST -> lost(request, effect);
            default -> Optional.of(List.of(effect.openWait()));
          };
    }
    return heldUpBy;
  }

  /** Once time has passed, the ceiling may have tightened or a link been moved. */
  private Clearance examineAgain(Request request, EffectState effect) {
    // The record of a call that asks does not say when the question expires.
    boolean recent =
        request.call().equals(justExamined)
            && effect.clearance().ruling().decision() == Ruling.Decision.ALLOW;
    justExamined = null;
    Clearance now =
        recent
            ? effect.clearance()
            : Examiner.examine(request, effect.clearance(), entry, this::log)
                .masked(vault.masker()::mask);
    if (now.refusal() != null || now.input().equals(effect.input())) {
      return now;
    }
    return Clearance.refused(
        effect.input(),
        Examiner.GRANTS,
        new Failure(
            ErrorCode.DENIED,
            "The arguments of "
                + effect
                + " no longer resolve to what they did when the call was examined."));
  }

  private Optional<List<String>> open(Request request, EffectState effect) {
    Ruling first = effect.clearance().ruling();
    if (request.draw() != null && first.decision() == Ruling.Decision.ASK && !effect.approved()) {
      return record(
          effect, state -> Effects.ask(state, effect, first, driver.engine().settings().now()));
    } else if (request.draw() != null) {
      JsonValue drawn = request.draw().get();
      return record(
          effect,
          state ->
              Pauses.open(state, effect, driver.engine().settings().now())
                  .orElseGet(() -> Effects.supplied(request.call(), drawn, false)));
    }
    Optional<Draft> applied = entry.read(state -> new Precedents(state, effect).alreadyApplied());
    if (applied.isPresent()) {
      return record(effect, state -> applied.get());
    }
    Clearance clearance = examineAgain(request, effect);
    Ruling asks =
        entry
            .read(state -> new Precedents(state, effect).ruling())
            .and(clearance.ruling())
            .and(first);
    Failure refusal = clearance.refusal();
    if (refusal != null || effect.tries() >= requireNonNull(request.tool()).maxDispatches()) {
      return record(
          effect,
          state ->
              refusal != null
                  ? Effects.refused(
                      effect, refusal, requireNonNullElse(clearance.told(), refusal.message()))
                  : Effects.refused(
                      effect,
                      gaveUp(request, effect),
                      "The call had no effect, although it was tried several times."));
    } else if (!effect.approved() && asks.decision() == Ruling.Decision.ASK) {
      return unlessTwinned(
          effect,
          state -> record(Effects.ask(state, effect, asks, driver.engine().settings().now())));
    }
    return send(request, effect);
  }

  /** Does the action, unless another call with the same business key has the say. */
  private Optional<List<String>> unlessTwinned(
      EffectState effect, Function<RunState, Optional<List<String>>> action) {
    Predicate<RunState> twinIsInFlight =
        state ->
            twin(state, effect)
                .filter(
                    twin ->
                        twin.openWait().isEmpty()
                            && twin.isUnresolved()
                            && driver.entries().has(twin.call().step()))
                .isPresent();
    if (!effect.clearance().businessKey().isEmpty()) {
      entry.await(twinIsInFlight.negate());
    }
    return ifUnchanged(
        effect,
        state -> {
          Optional<EffectState> twin = twin(state, effect);
          if (twin.isEmpty() || twinIsInFlight.test(state)) {
            return twin.isEmpty() ? action.apply(state) : AGAIN;
          } else if (twin.get().phase() == EffectState.Phase.SETTLED) {
            return record(Effects.sameAs(effect, twin.get()));
          }
          return Optional.of(
              twin.get().openWait().isEmpty()
                  ? state.step(twin.get().call().step()).stoppedAt()
                  : List.of(twin.get().openWait()));
        });
  }

  private static Optional<EffectState> twin(RunState state, EffectState effect) {
    return effect.isUnresolved() ? Optional.empty() : Effects.twin(state, effect);
  }

  private Optional<List<String>> send(Request request, EffectState effect) {
    ToolValue<?> tool = requireNonNull(request.tool());
    Charge whole = tool.reservation(effect.input());
    Charge reservation = effect.dispatches() == 0 ? whole : whole.without(Budget.TURNS);
    Function<RunState, Optional<Spending.Shortfall>> shortfall =
        state -> state.spending().shortfall(effect, reservation, driver.engine().settings().now());
    // A call in flight usually settles for less than it reserved, so pausing the run now would be
    // hasty.
    Predicate<RunState> mustQueue =
        state ->
            driver.flights().count() >= state.setup().plan().concurrency()
                // Another node can be told that a write was not applied while it is still running
                // here.
                || (effect.kind() == EffectKind.ONCE && driver.flights().isRunning(effect.call()))
                || shortfall
                    .apply(state)
                    .filter(lack -> driver.flights().mayRelease(lack.counter()))
                    .isPresent();
    entry.await(mustQueue.negate());
    return unlessTwinned(
        effect,
        state -> {
          if (state.status() == RunStatus.BLOCKED) {
            throw new Unwind(new Ending.Abandoned());
          } else if (mustQueue.test(state)) {
            return AGAIN;
          }
          Optional<Spending.Shortfall> lack = shortfall.apply(state);
          if (lack.isEmpty()) {
            driver.flights().send(tool, effect, reservation, vault);
            return AGAIN;
          } else if (state.spending().waitFor(lack.get().counter()).isEmpty()) {
            record(state.spending().exhaust(lack.get(), effect.step()));
          }
          return state.spending().waitFor(lack.get().counter()).map(List::of);
        });
  }

  private Optional<List<String>> sent(EffectState effect) {
    if (entry.read(state -> driver.flights().isInFlight(effect))) {
      entry.await(state -> state.effect(effect.call()).phase() != EffectState.Phase.SENT);
      return AGAIN;
    }
    return record(
        effect,
        state -> {
          // If this runtime wrote the intent and has no such flight, the commit failed and nothing
          // was sent.
          boolean ours =
              effect
                      .sent()
                      .get(effect.dispatches() - 1)
                      .process()
                      .equals(driver.engine().process().name())
                  && !driver.flights().isRunning(effect.call());
          // A read's flight is forgotten when the store fails, so a read may have been sent.
          return ours
              ? Effects.interrupted(
                  effect,
                  effect.dispatches(),
                  !effect.isWrite(),
                  "The store failed while the intent was being recorded.")
              : Effects.lost(
                  effect,
                  effect.dispatches(),
                  false,
                  "Its intent is recorded and its outcome is not: the process stopped, or its store failed.");
        });
  }

  private Optional<List<String>> lost(Request request, EffectState effect) {
    Failure stop = gaveUp(request, effect);
    if (effect.kind() != EffectKind.ONCE
        && effect.tries() < requireNonNull(request.tool()).maxDispatches()) {
      pause(FIRST_PAUSE.multipliedBy((long) effect.tries() * effect.tries()));
      Clearance clearance = examineAgain(request, effect);
      if (clearance.refusal() == null
          && (effect.approved() || clearance.ruling().decision() == Ruling.Decision.ALLOW)) {
        return send(request, effect);
      }
      stop =
          new Failure(
              ErrorCode.DENIED,
              "Policy no longer lets it be sent again: " + clearance.ruling().rule());
    }
    Failure why = stop;
    if (!effect.isWrite()) {
      return record(effect, state -> Effects.refused(effect, why, "The call gave no result."));
    }
    ifUnchanged(
        effect,
        state -> {
          driver.lookUps().start(effect);
          return AGAIN;
        });
    entry.await(state -> !driver.lookUps().isAsking(effect.call()));
    String reason = effect.kind() == EffectKind.ONCE ? effect.lossReason() : why.message();
    return record(effect, state -> Effects.inDoubt(state, effect, reason));
  }

  private static Failure gaveUp(Request request, EffectState effect) {
    ErrorCode code =
        requireNonNull(request.signature()).isModel()
            ? ErrorCode.PROVIDER_UNAVAILABLE
            : effect.lossReason().startsWith(Flights.TIMED_OUT)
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

  private Optional<List<String>> record(EffectState effect, Function<RunState, Draft> event) {
    return ifUnchanged(effect, state -> record(event.apply(state)));
  }

  private Optional<List<String>> record(Draft event) {
    driver.record(List.of(event));
    driver.commitSoon();
    return AGAIN;
  }

  private Optional<List<String>> ifUnchanged(
      EffectState effect, Function<RunState, Optional<List<String>>> change) {
    return entry.act(
        state -> state.effect(effect.call()).equals(effect) ? change.apply(state) : AGAIN);
  }
}
