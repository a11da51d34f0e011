package dev.writ.core.gate;

import dev.writ.core.document.Durations;
import dev.writ.core.json.Change;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.Call;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Pauses;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Precedents;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.StepValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.tool.Invocation;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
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
public final class Gate implements StepContext {
  private final RunSetup run;
  private final StepSpec step;
  private final String stepId;
  private final StepHandle handle;
  private final World world;
  private final Host host;
  private final Thread thread = Thread.currentThread();

  private final Map<List<String>, Integer> occurrences = new HashMap<>();

  /** The keys of the recorded calls that this entry has yet to make again. */
  private final Set<String> unmatched;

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
    this.unmatched =
        handle.read(state -> new LinkedHashSet<>(state.step(stepId).effects().keySet()));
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
      sleep(backoff);
      outcome = new Ending.Returned(executor(input));
    } catch (WritException e) {
      outcome = new Ending.Threw(world.masker().mask(e.failure()));
    } catch (Throwable e) {
      outcome =
          new Ending.Threw(
              new Failure(ErrorCode.STEP_FAILED, world.masker().mask(Thrown.describe(e))));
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

  private JsonValue executor(JsonValue input) throws Exception {
    StepValue<?> code = host.catalog().step(step.uses());
    return switch (step.uses()) {
      case StepSpec.SLEEP -> intrinsic(Pauses.SLEEP, input, () -> JsonNull.NULL);
      case StepSpec.SIGNAL ->
          signal(
              input
                  .asObject()
                  .with("answer", step.output() == null ? null : step.output().document()));
      default ->
          code == null
              ? call(step.uses(), input)
              : world.masker().mask(Json.from(code.execute(input, this)));
    };
  }

  @Override
  public void sleep(Duration time) {
    if (time.toMillis() > 0) {
      intrinsic(
          Pauses.SLEEP,
          Json.object().with("for", Durations.format(time.truncatedTo(ChronoUnit.MILLIS))),
          () -> JsonNull.NULL);
    }
  }

  @Override
  public <T> T signal(Object prompt, Class<T> answer) {
    return signal(Json.object().with("prompt", prompt).with("answer", Json.schema(answer)))
        .as(answer);
  }

  private JsonValue signal(JsonObject input) {
    return intrinsic(Pauses.SIGNAL, input, () -> Samples.of(Pauses.answer(input)));
  }

  @Override
  public RunId run() {
    return run.id();
  }

  @Override
  public JsonValue call(String tool, Object input) {
    return output(pass(List.of(new Invocation(tool, input)), null));
  }

  @Override
  public List<Effect> callAll(List<Invocation> calls) {
    return List.copyOf(pass(calls, null));
  }

  @Override
  public ToolDescription describe(String tool) {
    return callable(tool)
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_USE, tool + " is not one of this step's tools."))
        .describe();
  }

  @Override
  public <I, O> O call(Tool<I> tool, I input, Class<O> result) {
    JsonValue output = call(tool, input);
    try {
      return output.as(result);
    } catch (WritException e) {
      if (run.mode() == RunMode.DRY_RUN) {
        return Samples.of(Schema.trusted(Json.schema(result))).as(result);
      }
      ending =
          diverged("cannot read the recorded result of " + tool.name() + ". " + e.getMessage());
      throw new Unwind(ending);
    }
  }

  @Override
  public Instant now() {
    return Instant.parse(draw("writ.now", () -> host.clock().instant().toString()).asText());
  }

  @Override
  public UUID uuid() {
    return UUID.fromString(draw("writ.uuid", () -> UUID.randomUUID().toString()).asText());
  }

  /**
   * The algorithm of {@link Random} is specified, so a seed gives the same numbers on every JDK.
   */
  @Override
  public Random random() {
    return new Random(draw("writ.seed", () -> new SecureRandom().nextLong()).asLong());
  }

  private JsonValue draw(String name, Supplier<Object> source) {
    return intrinsic(name, JsonObject.EMPTY, () -> Json.from(source.get()));
  }

  private JsonValue intrinsic(String name, JsonValue input, Supplier<JsonValue> draw) {
    return output(pass(List.of(new Invocation(name, input)), draw));
  }

  private static JsonValue output(List<EffectState> one) {
    Optional<Failure> failure = one.get(0).failure();
    return one.get(0)
        .output()
        .orElseThrow(
            () -> new WritException(failure.orElseThrow().code(), failure.orElseThrow().message()));
  }

  /** Returns the effects once every one is settled, and otherwise unwinds. */
  private List<EffectState> pass(List<Invocation> calls, @Nullable Supplier<JsonValue> draw) {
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
            .mapToObj(i -> request(calls.get(i).tool(), inputs.get(i), draw))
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
      return effects;
    } catch (Unwind unwind) {
      ending = unwind.ending();
      throw unwind;
    }
  }

  private Request request(String name, JsonValue given, @Nullable Supplier<JsonValue> draw) {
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
    Optional<Signature> signature = callable(name);
    return new Request(
        call,
        signature.orElse(null),
        signature.isPresent() ? host.catalog().tool(name) : null,
        draw,
        oversize);
  }

  private Optional<Signature> callable(String tool) {
    return run.plan().toolsOf(step.uses()).contains(tool)
        ? Optional.ofNullable(run.plan().signatures().get(tool))
        : Optional.empty();
  }

  private int count(List<String> what) {
    return occurrences.merge(what, 1, Integer::sum);
  }

  /** Matches a call to its record, or examines and records a new one. */
  private void admit(Request request) {
    Call call = request.call();
    if (unmatched.remove(call.key())) {
      Call recorded = handle.read(state -> state.effect(call)).call();
      Change.between("input", recorded.input(), call.input())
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
      handle.record(world.examine(request).requested(call));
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
