package dev.writ.core.gate;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Change;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.Call;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.StepValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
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
  public record Host(Catalog catalog, Limits limits, Clock clock) {}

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
          .execute(handle.read(state -> state.step(stepId).input()));
    } catch (Unwind unwind) {
      return unwind.ending();
    }
  }

  private Ending execute(JsonValue input) {
    Ending outcome;
    try {
      StepValue<?> code = host.catalog().step(step.uses());
      outcome =
          new Ending.Returned(
              code == null ? call(step.uses(), input) : Json.from(code.execute(input, this)));
    } catch (WritException e) {
      outcome = new Ending.Threw(e.failure());
    } catch (Throwable e) {
      outcome = new Ending.Threw(new Failure(ErrorCode.STEP_FAILED, Thrown.describe(e)));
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

  @Override
  public RunId run() {
    return run.id();
  }

  @Override
  public JsonValue call(String tool, Object input) {
    return pass(tool, Json.from(input), null);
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
    return pass(name, JsonObject.EMPTY, () -> Json.from(source.get()));
  }

  private JsonValue pass(String name, JsonValue input, @Nullable Supplier<JsonValue> draw) {
    if (!thread.equals(Thread.currentThread())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A step's context works only on the thread that entered the step.");
    } else if (ending != null) {
      throw new Unwind(ending);
    }
    Request request = request(name, input, draw);
    try {
      EffectState effect = settle(request);
      if (effect.failure().isPresent()) {
        throw new WritException(effect.failure().get().code(), effect.failure().get().message());
      }
      return effect
          .output()
          .orElseThrow(() -> new Unwind(new Ending.Parked(List.of(effect.openWait()))));
    } catch (Unwind unwind) {
      ending = unwind.ending();
      throw unwind;
    }
  }

  private Request request(String name, JsonValue input, @Nullable Supplier<JsonValue> draw) {
    Payloads.within(host.limits(), "The input of " + name, input);
    if (count(List.of()) > host.limits().steps()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A step may make "
              + host.limits().steps()
              + " calls. Split the work, or raise Limits.steps.");
    }
    String digest = input.digest();
    // It leaves out the call's key, so it holds for this write wherever it falls among the others.
    String idempotencyKey =
        Json.from(
                List.of(
                    run.tenant().name(),
                    run.id().value(),
                    stepId,
                    name,
                    digest,
                    count(List.of(name, digest))))
            .digest();
    Call call =
        new Call(
            stepId,
            name + "#" + count(List.of(name)),
            name,
            input,
            digest,
            idempotencyKey.substring(idempotencyKey.length() - 32));
    Map<String, Signature> signatures = run.plan().signatures();
    Signature used = requireNonNull(signatures.get(step.uses()));
    boolean callable = used.isTool() ? name.equals(used.name()) : used.tools().contains(name);
    return new Request(
        call,
        callable ? signatures.get(name) : null,
        callable ? host.catalog().tool(name) : null,
        draw);
  }

  private int count(List<String> what) {
    return occurrences.merge(what, 1, Integer::sum);
  }

  private EffectState settle(Request request) {
    Call call = request.call();
    boolean fresh = !unmatched.remove(call.key());
    if (!fresh) {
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
    EffectState effect = handle.read(state -> state.effect(call));
    if (effect.phase() == EffectState.Phase.SETTLED) {
      return effect;
    }
    world.settle(request, fresh);
    return handle.read(state -> state.effect(call));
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
