package dev.writ.core.gate;

import dev.writ.core.json.Change;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.Call;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Entropy;
import dev.writ.core.state.Pauses;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Precedents;
import dev.writ.core.state.Reports;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.FailureException;
import dev.writ.core.tool.StepValue;
import dev.writ.core.tool.Thrown;
import dev.writ.core.verify.Checkpoint;
import dev.writ.core.verify.Station;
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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The way from a step to the world, for one entry into that step.
 *
 * <p>A call that the journal already has must have the same input, and gets the recorded outcome. A
 * new one is examined, recorded and handed to the {@link World}. Either way the step sees only what
 * the run's state says afterwards, so its first execution is no different from a resume or a
 * replay.
 */
public final class Gate implements Station {
  private final RunSetup run;
  private final StepSpec step;
  private final String stepId;
  private final StepHandle handle;
  private final World world;
  private final Host host;
  private final Thread thread = Thread.currentThread();

  private final Map<List<String>, Integer> occurrences = new HashMap<>();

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

  private Gate(String stepId, StepHandle handle, World world, Host host) {
    this.run = handle.read(RunState::setup);
    this.step = handle.read(state -> state.step(stepId).spec());
    for (EffectState recorded :
        handle.read(state -> List.copyOf(state.step(stepId).effects().values()))) {
      if (Reports.isReported(recorded)) {
        made.add(recorded);
      } else {
        unmatched.add(recorded.call().key());
      }
    }
    this.stepId = stepId;
    this.handle = handle;
    this.world = world;
    this.host = host;
  }

  /** Executes a step from the top, on this thread. */
  public static Ending enter(String stepId, StepHandle handle, World world, Host host) {
    try {
      return new Gate(stepId, handle, world, host)
          .execute(
              handle.read(state -> state.step(stepId).input()),
              handle.read(state -> state.step(stepId).pause()));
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
            new Ending.Diverged(
                world.masker().mask(Thrown.hostFailure("step " + stepId, error.get())));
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
    return world
        .masker()
        .mask(
            thrown instanceof WritException known
                ? known.failure()
                : new Failure(ErrorCode.STEP_FAILED, Thrown.describe(thrown)));
  }

  private JsonValue verified(JsonValue input) throws Exception {
    Checkpoint checkpoint = new Checkpoint(this, stepId, host.catalog(), host.limits());
    if (step.isFinal()) {
      checkpoint.end();
      return JsonNull.NULL;
    }
    checkpoint.before();
    JsonValue output =
        executor(input, new Context(this, step.uses(), draft -> checkpoint.after(draft, true)));
    checkpoint.after(output, false);
    return output;
  }

  private JsonValue executor(JsonValue input, Context context) throws Exception {
    StepValue<?> code = host.catalog().step(step.uses());
    return switch (step.uses()) {
      case StepSpec.VALUE -> input;
      case StepSpec.OBSERVED -> handle.read(Reports::output);
      case StepSpec.SLEEP -> intrinsic(Pauses.SLEEP, input, () -> JsonNull.NULL);
      case StepSpec.SIGNAL ->
          context.signal(
              input
                  .asObject()
                  .with("answer", step.output() == null ? null : step.output().document()));
      default -> code == null ? context.call(step.uses(), input) : context.execute(code, input);
    };
  }

  RunSetup run() {
    return run;
  }

  String stepId() {
    return stepId;
  }

  Host host() {
    return host;
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return handle.read(view);
  }

  @Override
  public List<Effect> made() {
    return List.copyOf(made);
  }

  /** Takes note of a call to a step. */
  Effect note(Effect inner) {
    made.add(inner);
    return inner;
  }

  @Override
  public StepContext contextOf(String name) {
    return Context.of(this, name);
  }

  @Override
  public Optional<String> damage(String digest) {
    return world.damage(digest);
  }

  @Override
  public JsonValue mask(JsonValue value) {
    return world.masker().mask(value);
  }

  @Override
  public void log(String code, Throwable thrown) {
    // Code that is catching up with its recorded calls throws only what was logged the first time.
    if (ending == null && unmatched.isEmpty() && !(thrown instanceof Unwind)) {
      world.log(code, thrown);
    }
  }

  /** Blocks the run, which can resume once the code is mended. */
  Unwind block(Failure why) {
    return unwind(new Ending.Diverged(why));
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
        pass(List.of(Invocation.of(name, input)), unused -> Optional.empty(), draw).get(0));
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
  List<EffectState> pass(
      List<Invocation> calls,
      Function<String, Optional<Signature>> callable,
      @Nullable Supplier<JsonValue> draw) {
    if (!thread.equals(Thread.currentThread())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A step's context works only on the thread that entered the step.");
    } else if (ending != null) {
      throw new Unwind(ending);
    } else if (occurrences.merge(List.of(), calls.size(), Integer::sum) > host.limits().steps()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A step may make "
              + host.limits().steps()
              + " calls. Split the work, or raise Limits.steps.");
    }
    List<JsonValue> inputs = calls.stream().map(call -> Json.from(call.input())).toList();
    List<Request> requests =
        IntStream.range(0, calls.size())
            .mapToObj(
                i ->
                    request(
                        calls.get(i).tool(),
                        inputs.get(i),
                        callable.apply(calls.get(i).tool()),
                        draw))
            .toList();
    try {
      requests.forEach(this::admit);
      List<Request> open =
          handle.read(
              state ->
                  requests.stream()
                      .filter(request -> state.effect(request.call()).outcome() == null)
                      .toList());
      List<String> waits = open.isEmpty() ? List.of() : world.settle(open);
      List<EffectState> effects =
          handle.read(
              state -> requests.stream().map(request -> state.effect(request.call())).toList());
      if (effects.stream().anyMatch(effect -> effect.outcome() == null)) {
        throw new Unwind(new Ending.Parked(waits));
      }
      made.addAll(effects);
      Optional<Failure> exhausted =
          effects.stream()
              .filter(effect -> effect.rule().equals(Optional.of(Entropy.RULE)))
              .flatMap(effect -> effect.failure().stream())
              .findFirst();
      if (exhausted.isPresent() && run.plan().determinism().halts()) {
        throw halt(exhausted.get());
      }
      return effects;
    } catch (Unwind unwind) {
      ending = unwind.ending();
      throw unwind;
    }
  }

  private Request request(
      String name,
      JsonValue given,
      Optional<Signature> signature,
      @Nullable Supplier<JsonValue> draw) {
    JsonValue input;
    Failure oversize = null;
    try {
      input = world.masker().mask(Payloads.within(host.limits(), "The input of " + name, given));
    } catch (WritException e) {
      oversize = e.failure();
      input = Json.object().with("omittedBytes", given.byteSize());
    }
    String digest = input.digest();
    Call call =
        new Call(
            stepId,
            name + "#" + count(List.of(name)),
            name,
            input,
            digest,
            Precedents.key(run, stepId, name, digest, count(List.of(name, digest))));

    return new Request(
        call,
        signature.orElse(null),
        signature.isPresent() ? host.catalog().tool(name) : null,
        draw,
        oversize,
        run.fixed().discovered(name).map(found -> Schema.trusted(found.input())).orElse(null));
  }

  private int count(List<String> what) {
    return occurrences.merge(what, 1, Integer::sum);
  }

  /** Matches a call to its record, or examines and records a new one. */
  private void admit(Request request) {
    Call call = request.call();
    if (unmatched.remove(call.key())) {
      Call recorded = handle.read(state -> state.effect(call)).call();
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
      Clearance clearance = world.examine(request).masked(world.masker()::mask);
      handle.record(state -> world.request(state, call, clearance));
    }
  }

  private Ending diverged(String how) {
    return new Ending.Diverged(
        new Failure(
            ErrorCode.STEP_DIVERGED,
            "Step "
                + stepId
                + " "
                + how
                + ". Nothing more was dispatched. Resume the run with code that repeats its recorded calls, or cancel it."));
  }
}
