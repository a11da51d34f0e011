package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.RunRequest;
import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Activity.Pending;
import dev.writ.core.decide.Decider;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.Standing;
import dev.writ.core.decide.Terms;
import dev.writ.core.document.Durations;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.CallId;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.secret.Masker;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.step.CallAuthorizer;
import dev.writ.core.step.CallPreparer;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.Gate;
import dev.writ.core.step.LimitCheck;
import dev.writ.core.step.Request;
import dev.writ.core.step.StepRuntime;
import dev.writ.core.step.Unwind;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.Thrown;
import dev.writ.core.verify.Arbiters;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A step's code on its thread: its time limit, and its way to the run while its entry is current.
 *
 * <p>A step that must wait leaves its thread, and is later entered from the top. That costs time
 * for each call that it has made, so a step that waits after every few calls would cost the square
 * of its length. A long step therefore lingers on its thread first, for about a hundred times as
 * long as entering it again would take. The journal and the decider see no difference.
 */
final class RunningStep implements StepRuntime {
  private static final int FEWEST_CALLS_TO_LINGER = 16;
  private static final Duration LINGER_PER_CALL = Duration.ofMillis(2);
  private static final Duration LONGEST_LINGER = Duration.ofSeconds(2);

  private final RunLoop loop;
  private final RunningSteps steps;
  private final Settings settings;
  private final StepSpec spec;
  private final RunSetup run;
  private final long generation;
  private final Catalog catalog;
  private final RunSecrets runSecrets;
  private final Interruptible thread = new Interruptible();
  private volatile Entry entry;
  private @Nullable Future<?> timer;

  /** The step's thread, while it is deciding on a call that it could make itself. */
  private volatile @Nullable Thread offered;

  private @Nullable Runnable dispatch;
  private boolean inHostCode;

  /** The call that was authorised last, unless anything has been dispatched or waited for since. */
  private Map<CallId, Authorization> justAuthorized = Map.of();

  RunningStep(RunLoop loop, RunningSteps steps, Entry entry) {
    this.loop = loop;
    this.steps = steps;
    this.entry = entry;
    this.settings = loop.engine.settings();
    this.spec = loop.state().step(entry.step()).spec();
    this.run = loop.state().setup();
    this.generation = loop.state().generations().known();
    this.catalog = loop.catalog();
    this.runSecrets = loop.runSecrets();
  }

  Entry entry() {
    return entry;
  }

  void goOnAs(Entry next) {
    entry = next;
  }

  void interrupt() {
    thread.interrupt();
  }

  /** Executes the step on this thread. Gives nothing if the entry was over before it began. */
  Optional<Ending> run() {
    startTimer();
    try {
      return thread.run(
          () ->
              loop.engine
                  .workers()
                  .onBehalfOf(generation, () -> LogContext.within(run, entry.step(), this::enter)),
          null);
    } finally {
      stopTimer();
    }
  }

  private void startTimer() {
    Duration limit = spec.timeout();
    Entry timed = entry;
    if (limit != null) {
      Ending ending =
          new Ending.Stopped(
              new Failure(
                  ErrorCode.TIMEOUT,
                  "The step did not finish within its timeout of "
                      + Durations.format(limit)
                      + "."));
      timer =
          loop.engine
              .workers()
              .after(limit, () -> loop.submit(timed, decider -> decider.ended(timed, ending)));
    }
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private Ending enter() {
    try {
      return (run.mode().dispatches() ? lack() : Optional.<Failure>empty())
          .<Ending>map(Ending.Blocked::new)
          .orElseGet(() -> Gate.enter(entry.step(), this, settings.host().with(catalog)));
    } catch (Unwind unwind) {
      return unwind.ending();
    } catch (RuntimeException | Error e) {
      return blockedBy(e);
    }
  }

  /**
   * Intents may be open, so the step can neither fail nor go on. Blocking keeps the run resumable.
   */
  private Ending blockedBy(Throwable thrown) {
    String step = "step " + entry.step();
    log("Step " + entry.step(), thrown);
    return new Ending.Blocked(
        masker()
            .mask(
                Thrown.hostError(thrown)
                    .map(error -> Thrown.hostFailure(step, error))
                    .orElseGet(
                        () ->
                            thrown instanceof WritException known
                                ? known.failure()
                                : new Failure(
                                    ErrorCode.INTERNAL,
                                    "Writ could not go on with "
                                        + step
                                        + ": "
                                        + Thrown.describe(thrown)
                                        + ". Resume the run to try again."))));
  }

  /**
   * What this host lacks, such as a secret or a price. That blocks the run, where failing would end
   * it for good.
   */
  private Optional<Failure> lack() {
    String arbiter = run.plan().verificationPolicy().arbiter();
    if (run.mode() == RunMode.UNSAFE && !settings.allowsUnsafe()) {
      return Optional.of(Settings.UNSAFE);
    } else if (Arbiters.of(catalog).noneMatch(known -> known.id().equals(arbiter))) {
      return Optional.of(
          new Failure(
              ErrorCode.TOOL_MISSING,
              "The arbiter "
                  + arbiter
                  + " is not registered. Resume the run in a host that has it, or cancel the run."));
    }
    Map<Secret, Optional<Failure>> secrets =
        runSecrets.load(read(state -> AuthorityValue.of(run, state.ceiling())));
    boolean countsMoney = read(state -> state.spending().limits(Budget.MONEY));
    for (String tool : run.plan().toolsOf(spec)) {
      for (Secret secret : runSecrets.declared(spec, tool)) {
        Optional<Failure> missing = secrets.getOrDefault(secret, Optional.empty());
        if (missing.isPresent()) {
          return missing;
        }
      }
      Optional<Failure> unpriced =
          Optional.ofNullable(catalog.tool(tool))
              .filter(
                  code ->
                      countsMoney
                          || run.limitsMoneyOf(
                              requireNonNull(run.plan().signatures().get(tool)),
                              settings.ceiling()))
              .flatMap(code -> code.unpriced(run.behaviour()));
      if (unpriced.isPresent()) {
        return unpriced;
      }
    }
    return Optional.empty();
  }

  /** A step reads its run dozens of times for each call, and leaves nothing to commit by that. */
  @Override
  public <T> T read(Function<RunState, T> view) {
    try {
      return loop.lock.hold(
          () -> {
            if (!loop.activity.isCurrent(entry)) {
              throw new Unwind(new Ending.Abandoned());
            }
            return view.apply(loop.state());
          });
    } catch (WritException e) {
      throw startOver(e);
    }
  }

  /** Has the loop start over after a failure of the store, which ends this entry. */
  private Unwind startOver(WritException failure) {
    return change(
        state -> {
          throw failure;
        });
  }

  private <T> T change(Function<RunState, T> view) {
    return loop.locked(
        () -> {
          try {
            if (loop.activity.isCurrent(entry)) {
              return view.apply(loop.state());
            }
          } catch (WritException e) {
            // The store failed and the loop starts over. The step's code must not take that for its
            // own failure.
            loop.setBack(e);
          }
          throw new Unwind(new Ending.Abandoned());
        });
  }

  /** Gives the decider an input, unless the runtime is closing. */
  private void decide(Consumer<Decider> input) {
    change(
        state -> {
          if (loop.engine.isClosing()) {
            throw new Unwind(new Ending.Abandoned());
          }
          loop.decide(entry, input);
          return state;
        });
  }

  @Override
  public void request(Request request) {
    List<Optional<Ending>> recorded = new ArrayList<>();
    while (recorded.isEmpty()) {
      EffectivePolicy rules = rules(request);
      Authorization found = CallAuthorizer.authorize(request, null, rules, this);
      justAuthorized = Map.of(request.call().id(), found);
      // A replay judges the call by all that came before its request, so nothing may slip in
      // between.
      decide(
          decider -> {
            if (!rules.isOutdated()) {
              recorded.add(decider.request(request.call(), found));
            }
          });
    }
    if (recorded.get(0).isPresent()) {
      throw new Unwind(recorded.get(0).get());
    }
  }

  @Override
  public List<String> settle(List<Request> requests) {
    Map<CallId, Request> byId = new LinkedHashMap<>();
    requests.forEach(request -> byId.put(request.call().id(), request));
    justAuthorized = requests.size() == 1 ? justAuthorized : Map.of();
    while (true) {
      decide(decider -> decider.await(entry, byId.keySet()));
      for (List<Pending> calls = awaitNews(); !calls.isEmpty(); calls = awaitNews()) {
        for (Pending call : calls) {
          Terms terms = prepare(requireNonNull(byId.get(call.id())));
          decideAndCall(requests.size() == 1, decider -> decider.prepared(entry, call, terms));
        }
      }
      List<String> waits = read(state -> entry.waits());
      if (waits.isEmpty() || !linger(waits)) {
        return waits;
      }
    }
  }

  /**
   * Gives the decider an input that may send a call, and makes that call here, which saves two
   * hand-offs. If the call times out, the step is entered again on another thread. So the call must
   * be the step's only one, and the step must have no timeout to carry over. Nor may the host's
   * code be making it, whose locks and thread-locals no tool should see.
   */
  private void decideAndCall(boolean isOnlyCall, Consumer<Decider> input) {
    offered = isOnlyCall && !inHostCode && spec.timeout() == null ? Thread.currentThread() : null;
    try {
      decide(input);
    } finally {
      Runnable call = dispatch;
      dispatch = null;
      if (call != null) {
        thread.runShielded(call);
      }
      offered = null;
    }
  }

  @Override
  public void beginHostCode() {
    inHostCode = true;
  }

  /** The thread that it has lent. */
  Thread thread() {
    return requireNonNull(offered);
  }

  boolean lend(Runnable call) {
    boolean lends = Thread.currentThread().equals(offered) && dispatch == null;
    dispatch = lends ? call : dispatch;
    return lends;
  }

  /** Returns the calls to prepare, or none once every call is settled or held up. */
  private List<Pending> awaitNews() {
    return read(
        state -> {
          loop.lock.awaitUninterruptibly(() -> !loop.activity.isCurrent(entry) || entry.hasNews());
          if (!loop.activity.isCurrent(entry)) {
            throw new Unwind(new Ending.Abandoned());
          }
          return entry.toPrepare();
        });
  }

  private Terms prepare(Request request) {
    Authorization recent = justAuthorized.get(request.call().id());
    justAuthorized = Map.of();
    try {
      Terms terms = CallPreparer.terms(request, recent, this, settings.limits());
      return request.draw() != null || terms.authorization().refusal() != null
          ? terms
          : terms.with(standing(request, terms));
    } catch (Unwind unwind) {
      throw unwind;
    } catch (RuntimeException | Error e) {
      throw new Unwind(blockedBy(e));
    }
  }

  /** Reads the limits and pauses. The store must first have what this run has reserved. */
  private Standing standing(Request request, Terms terms) {
    LimitCheck check =
        change(
            state -> {
              CallState call = state.calls().get(request.call().id());
              LimitCheck needs =
                  new LimitCheck(
                          EffectivePolicy.of(state, entry.step(), state.ceiling()),
                          new LimitCheck.Subject(
                              call.tool(),
                              call.actions(run.plan()),
                              call.input(),
                              terms.reservation().amounts()))
                      .in(state, call, settings.now());
              return needs.readsMeters() && loop.committer.hasUncommittedReservations()
                  ? loop.committed(history -> needs)
                  : needs;
            });
    try {
      return loop.engine.standings().of(run, check);
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.INVALID_USE)) {
        throw e; // The store keeps no meters, and trying again cannot help.
      }
      throw startOver(e);
    }
  }

  /** Returns true if the step is to go on, and false if it did not linger. Otherwise it unwinds. */
  private boolean linger(List<String> waits) {
    int made = read(state -> state.step(entry.step()).calls().size());
    if (made < FEWEST_CALLS_TO_LINGER
        || loop.engine.cluster().isPresent()
        || !loop.engine.workers().hasThreadsToSpare()) {
      return false;
    }
    stopTimer();
    decide(
        decider -> {
          steps.linger(this);
          decider.ended(entry, new Ending.Parked(waits));
        });
    Deadline deadline =
        Deadline.after(
            Collections.min(List.of(LINGER_PER_CALL.multipliedBy(made), LONGEST_LINGER)));
    loop.inBackground(
        () -> {
          try {
            loop.lock.await(() -> !steps.lingers(this), deadline);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
          steps.dismiss(this);
        });
    startTimer();
    return true;
  }

  @Override
  public Optional<Failure> startChild(RunRequest child) {
    return atStore(() -> loop.engine.starter().startChild(loop, entry.step(), child));
  }

  @Override
  public Optional<JsonValue> endOfChild(RunId child) {
    return atStore(() -> loop.engine.starter().endOfChild(loop, child));
  }

  /** If the store fails, the run is read again and the step entered anew. */
  private <T> T atStore(Supplier<T> action) {
    try {
      return action.get();
    } catch (WritException e) {
      if (!Set.of(ErrorCode.STORE_FAILED, ErrorCode.STORE_CONFLICT, ErrorCode.CLOSED)
          .contains(e.code())) {
        throw e;
      }
      throw startOver(e);
    }
  }

  @Override
  public Masker masker() {
    return runSecrets.masker();
  }

  @Override
  public Optional<String> damage(String digest) {
    return atStore(() -> loop.engine.damage(run.tenant(), digest));
  }

  @Override
  public void log(String code, Throwable thrown) {
    LogContext.thrown(run, code, thrown, masker());
  }
}
