package dev.writ.core.step;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Ending;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallId;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.json.Change;
import dev.writ.core.json.Lists;
import dev.writ.core.plan.Determinism;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Writes;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.FailureException;
import dev.writ.core.tool.StepValue;
import dev.writ.core.tool.Thrown;
import dev.writ.core.verify.StepVerifier;
import dev.writ.core.verify.VerifiedStep;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.tool.Invocation;
import dev.writ.tool.StepContext;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way from a step to the world, for one entry into that step.
 *
 * <p>A call that the journal already has must have the same input, and gets the recorded outcome. A
 * new one is authorised, recorded and handed to the {@link StepRuntime}. Either way the step sees
 * only what the run's state says afterwards, so its first execution is no different from a resume
 * or a replay.
 */
public final class Gate implements VerifiedStep {
  private final RunSetup run;
  private final StepSpec step;
  private final String stepId;
  private final StepRuntime runtime;
  private final Host host;
  private final Thread thread = Thread.currentThread();

  private final Requests requests;
  private int callCount;

  /** The keys of the recorded calls that this entry has yet to make again. */
  private final Set<String> unmatched = new LinkedHashSet<>();

  private final List<Effect> made = new ArrayList<>();
  private @Nullable Ending ending;

  /** What the gate needs from the runtime around it. */
  public record Host(Catalog catalog, Limits limits, Clock clock) {
    public Host with(Catalog other) {
      return new Host(other, limits, clock);
    }
  }

  private Gate(String stepId, StepRuntime runtime, Host host) {
    this.run = runtime.read(RunState::setup);
    this.step = runtime.read(state -> state.step(stepId).spec());
    for (CallState recorded :
        runtime.read(state -> List.copyOf(state.step(stepId).calls().values()))) {
      if (recorded.isReported()) {
        made.add(recorded);
      } else {
        unmatched.add(recorded.call().key());
      }
    }
    this.stepId = stepId;
    this.runtime = runtime;
    this.host = host;
    this.requests = new Requests(run, stepId, runtime, host);
  }

  /** Executes a step from the top, on this thread. */
  public static Ending enter(String stepId, StepRuntime runtime, Host host) {
    try {
      return new Gate(stepId, runtime, host)
          .execute(
              runtime.read(state -> state.step(stepId).input()),
              runtime.read(state -> state.step(stepId).pause()));
    } catch (Unwind unwind) {
      return unwind.ending();
    }
  }

  private Ending execute(JsonValue input, Duration backoff) {
    Ending outcome;
    try {
      Context.of(this, "").sleep(backoff);
      outcome = new Ending.Returned(verified(input));
    } catch (Throwable e) {
      Failure why = failure("Step " + stepId, e);
      Optional<Error> error = Thrown.hostError(e);
      if (ending == null && error.isPresent()) {
        ending =
            new Ending.Blocked(
                runtime.masker().mask(Thrown.hostFailure("step " + stepId, error.get())));
      } else if (ending == null && Thrown.isRuntimeTrouble(e)) {
        ending = new Ending.Blocked(why);
      }
      outcome = new Ending.Threw(why);
    }
    if (ending == null && !unmatched.isEmpty()) {
      String how =
          outcome instanceof Ending.Threw threw
              ? "failed (" + threw.failure().message() + ")"
              : "returned";
      ending = diverged(how + " without making its recorded call " + unmatched.iterator().next());
    }
    // An executor that swallowed the unwinding has no say.
    ending = ending == null ? outcome : ending;
    return ending;
  }

  /** What the code with that name failed with. */
  Failure failure(String code, Throwable thrown) {
    if (!(thrown instanceof WritException)) {
      log(code, thrown);
    }
    return runtime
        .masker()
        .mask(
            thrown instanceof WritException known
                ? known.failure()
                : new Failure(ErrorCode.STEP_FAILED, Thrown.describe(thrown)));
  }

  private JsonValue verified(JsonValue input) throws Exception {
    StepVerifier verifier = new StepVerifier(this, stepId, host.catalog(), host.limits());
    if (step.isFinal()) {
      verifier.end();
      return JsonNull.NULL;
    }
    verifier.before();
    JsonValue output =
        executor(input, new Context(this, step.uses(), draft -> verifier.after(draft, true)));
    verifier.after(output, false);
    return output;
  }

  private JsonValue executor(JsonValue input, Context context) throws Exception {
    StepValue<?> code = host.catalog().step(step.uses());
    return switch (step.uses()) {
      case StepSpec.VALUE -> input;
      case StepSpec.OBSERVED ->
          runtime.read(state -> state.calls().get(new CallId(stepId, Intrinsics.OUTPUT)).input());
      case StepSpec.SLEEP -> intrinsic(Intrinsics.SLEEP, input, () -> JsonNull.NULL);
      case StepSpec.SIGNAL ->
          context.signal(
              input
                  .asObject()
                  .with("answer", step.output() == null ? null : step.output().document()));
      default ->
          context.asPinned(
              code == null ? context.call(step.uses(), input) : context.execute(code, input));
    };
  }

  RunSetup run() {
    return run;
  }

  String stepId() {
    return stepId;
  }

  StepRuntime runtime() {
    return runtime;
  }

  /** The call that this entry asked for last. */
  Call lastCall() {
    return requests.last();
  }

  Host host() {
    return host;
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return runtime.read(view);
  }

  @Override
  public List<Effect> made() {
    return List.copyOf(made);
  }

  int countOfMade() {
    return made.size();
  }

  /** The calls after the first so many that may have changed something. */
  List<CallState> writesSince(int count) {
    return made.subList(count, made.size()).stream()
        .flatMap(call -> call instanceof CallState state ? Stream.of(state) : Stream.empty())
        .filter(call -> Writes.isMade(call, run.plan()))
        .toList();
  }

  /** The next recorded call that this entry has yet to make again. */
  Optional<Call> nextRecorded() {
    return unmatched.stream()
        .findFirst()
        .map(key -> runtime.read(state -> state.calls().get(new CallId(stepId, key)).call()));
  }

  boolean hasStored(Effect call, String digest) {
    return runtime.read(
        state ->
            (call instanceof CallState made
                    ? state.calls().entry(made.id()).artifacts()
                    : state.step(stepId).artifacts())
                .stream().anyMatch(artifact -> artifact.digest().equals(digest)));
  }

  /** Takes note of a call to a step. */
  Effect note(Effect inner) {
    made.add(inner);
    return inner;
  }

  @Override
  public StepContext contextOf(String name) {
    runtime.beginHostCode();
    return Context.of(this, name);
  }

  @Override
  public Optional<String> damage(String digest) {
    return runtime.damage(digest);
  }

  @Override
  public JsonValue mask(JsonValue value) {
    return runtime.masker().mask(value);
  }

  @Override
  public void log(String code, Throwable thrown) {
    // Code that is catching up with its recorded calls throws only what was logged the first time.
    if (ending == null && unmatched.isEmpty() && !(thrown instanceof Unwind)) {
      runtime.log(code, thrown);
    }
  }

  /** Blocks the run, which can resume once the code is mended. */
  Unwind block(Failure why) {
    return unwind(new Ending.Blocked(why));
  }

  @Override
  public Unwind halt(Failure why) {
    return unwind(new Ending.Threw(why));
  }

  Unwind diverge(String how) {
    return unwind(diverged(how));
  }

  private Unwind unwind(Ending how) {
    ending =
        ending != null
            ? ending
            : how instanceof Ending.Threw && !unmatched.isEmpty()
                ? diverged("stopped before its recorded call " + unmatched.iterator().next())
                : how;
    return new Unwind(ending);
  }

  @Override
  public JsonValue intrinsic(String name, JsonValue input, Supplier<JsonValue> draw) {
    return output(
        pass(List.of(Invocation.of(name, input)), unused -> Optional.empty(), draw, false).get(0));
  }

  static JsonValue output(Effect effect) {
    return effect
        .output()
        .orElseThrow(
            () ->
                new FailureException(
                    effect.failure().orElseThrow(),
                    effect.failureForModel().orElseThrow().message(),
                    null));
  }

  /** Returns the effects once every one is settled, and otherwise unwinds. */
  List<CallState> pass(
      List<Invocation> calls,
      Function<String, Optional<Signature>> callable,
      @Nullable Supplier<JsonValue> draw,
      boolean hasFallback) {
    if (!thread.equals(Thread.currentThread())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A step's context works only on the thread that entered the step.");
    } else if (ending != null) {
      throw new Unwind(ending);
    }
    callCount += calls.size();
    if (callCount > host.limits().steps()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A step may make "
              + host.limits().steps()
              + " calls. Split the work, or raise Limits.steps.");
    }
    List<JsonValue> inputs = Lists.map(calls, call -> Json.from(call.input()));
    List<Request> asked = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      String tool = calls.get(i).tool();
      asked.add(requests.next(tool, inputs.get(i), callable.apply(tool), draw, hasFallback));
    }
    try {
      asked.forEach(this::admit);
      List<CallState> effects = settle(asked);
      made.addAll(effects);
      for (CallState effect : effects) {
        if (effect.authorization().isDecidedBy(GateCheck.ENTROPY)
            && effect.failure().isPresent()
            && run.plan().determinism().onExhaustion() == Determinism.OnExhaustion.HALT) {
          throw halt(effect.failure().get());
        }
      }
      return effects;
    } catch (Unwind unwind) {
      ending = unwind.ending();
      throw unwind;
    }
  }

  /**
   * Takes the calls to their outcomes. One that an approver amends gives way to its replacement.
   */
  private List<CallState> settle(List<Request> calls) {
    while (true) {
      List<Request> open = new ArrayList<>(calls);
      runtime.read(
          state ->
              open.removeIf(request -> state.calls().get(request.call().id()).outcome() != null));
      List<String> waits = open.isEmpty() ? List.of() : runtime.settle(open);
      List<CallState> effects =
          runtime.read(
              state -> Lists.map(calls, request -> state.calls().get(request.call().id())));
      List<Integer> amended = new ArrayList<>();
      boolean isParked = false;
      for (int i = 0; i < effects.size(); i++) {
        isParked |= effects.get(i).outcome() == null;
        if (isAmended(effects.get(i))) {
          amended.add(i);
        }
      }
      if (amended.isEmpty() && isParked) {
        throw new Unwind(new Ending.Parked(waits));
      } else if (amended.isEmpty()) {
        return effects;
      }
      // Approvers answer in any order, and no new call may come before a recorded one.
      List<Integer> recorded =
          amended.stream()
              .filter(i -> unmatched.contains(effects.get(i).id().replacement().key()))
              .toList();
      for (int i : recorded.isEmpty() ? amended : recorded) {
        JsonValue input =
            runtime
                .read(state -> state.approvals().amendment(effects.get(i).id()))
                .orElseThrow()
                .replacement();
        calls.set(i, requests.replacing(calls.get(i), requireNonNull(input)));
        admit(calls.get(i));
      }
    }
  }

  private boolean isAmended(CallState call) {
    return call.failure().isPresent()
        && runtime.read(state -> state.approvals().amendment(call.id())).isPresent();
  }

  /** Matches a call to its record, or examines and records a new one. */
  private void admit(Request request) {
    Call call = request.call();
    if (unmatched.remove(call.key())) {
      Call recorded = runtime.read(state -> state.calls().get(call.id())).call();
      // The record may hold a form of a secret that was not masked when it was made.
      Change.between(
              "input",
              recorded.input().equals(call.input()) ? call.input() : mask(recorded.input()),
              call.input())
          .ifPresent(
              change -> {
                throw new Unwind(
                    diverged(
                        "made call "
                            + call.key()
                            + " with a different "
                            + change.path()
                            + " than the recorded one"));
              });
    } else if (!unmatched.isEmpty()) {
      throw new Unwind(
          diverged(
              "asked for "
                  + call.key()
                  + " before its recorded call "
                  + unmatched.iterator().next()));
    } else {
      runtime.request(request);
    }
  }

  private Ending diverged(String how) {
    return new Ending.Blocked(
        new Failure(
            ErrorCode.STEP_DIVERGED,
            "Step "
                + stepId
                + " "
                + how
                + ". Nothing more was dispatched. Resume the run with code that repeats its recorded calls, or cancel it."));
  }
}
