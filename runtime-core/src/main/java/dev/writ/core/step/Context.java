package dev.writ.core.step;

import dev.writ.core.document.Durations;
import dev.writ.core.event.Call;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.json.AddedMembers;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.Writes;
import dev.writ.core.tool.EngineContext;
import dev.writ.core.tool.StepValue;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.tool.Component;
import dev.writ.tool.Invocation;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The gate as one piece of code sees it: a step's executor, a step that it calls, or a rule.
 *
 * @param owner the name of that code's signature
 * @param review verifies an output; only a step's own executor can be sent back
 */
record Context(Gate gate, String owner, Function<JsonValue, List<String>> review)
    implements EngineContext {
  private static final int MAX_WRITES_TOLD = 20;

  /** A call to a step. Only the effects inside it are journaled. */
  private record Inner(
      String step,
      String tool,
      JsonValue input,
      Optional<JsonValue> output,
      Optional<Failure> failure,
      Optional<Failure> failureForModel,
      boolean simulated)
      implements Effect {
    @Override
    public String decision() {
      return Ruling.Decision.ALLOW.toString();
    }

    @Override
    public Optional<String> rule() {
      return Optional.empty();
    }

    @Override
    public String idempotencyKey() {
      return "";
    }

    @Override
    public int dispatches() {
      return 0;
    }
  }

  static Context of(Gate gate, String owner) {
    return new Context(gate, owner, output -> List.of());
  }

  /** Runs the owner's code. */
  JsonValue execute(StepValue<?> code, JsonValue input) throws Exception {
    if (!(code.executor() instanceof StepValue.Defined)) {
      gate.runtime().beginHostCode();
    }
    return addedToOutput()
        .withoutNulls(
            Payloads.output(
                gate.host().limits(),
                "The step's output",
                gate.mask(Json.from(code.execute(input, this))),
                code.output()));
  }

  /** A step's output as its flow knows it, which may hold it to a schema with no room for more. */
  JsonValue asPinned(JsonValue output) {
    return addedToOutput().without(output, JsonNull.NULL);
  }

  private AddedMembers addedToOutput() {
    Signature then = gate.run().plan().signatures().get(owner);
    Signature now = gate.host().catalog().signatures().get(owner);
    return then == null || now == null
        ? AddedMembers.NONE
        : AddedMembers.between(then.output(), now.output());
  }

  @Override
  public boolean isNewTool(String name) {
    Signature now = gate.host().catalog().signatures().get(owner);
    return callable(name).isEmpty() && now != null && now.tools().contains(name);
  }

  @Override
  public Optional<JsonValue> nextRecordedRequest() {
    return gate.nextRecorded()
        .filter(call -> callable(call.tool()).filter(Signature::isModel).isPresent())
        .map(Call::input);
  }

  /** The run has no signature for such a tool. A refusal would fail it because of a deploy. */
  private void blockIfNew(String tool) {
    if (isNewTool(tool)) {
      throw needsEarlierCode(tool + ", which it did not have when the run began");
    }
  }

  private Unwind needsEarlierCode(String callee) {
    return gate.block(
        new Failure(
            ErrorCode.TOOL_CHANGED,
            "Step %s was about to call %s. Nothing was dispatched. Give %s a new version and register the earlier one with Component.previous, or cancel the run."
                .formatted(gate.stepId(), callee, owner)));
  }

  @Override
  public RunId run() {
    return gate.run().id();
  }

  @Override
  public JsonObject context() {
    return gate.run().context();
  }

  @Override
  public Behaviour behaviour() {
    return gate.run().behaviour();
  }

  @Override
  public boolean isInSession() {
    return gate.run().isSession();
  }

  @Override
  public void requireRegistered(Component component) {
    if (gate.host().catalog().hasOtherThan(component)) {
      throw gate.block(
          new Failure(
              ErrorCode.INVALID_USE,
              "Step %s was about to call a %s that is not the registered one of that name. Nothing was dispatched. Use the registered object, and resume the run."
                  .formatted(gate.stepId(), component)));
    }
  }

  @Override
  public <I> JsonValue call(Tool<I> tool, I input) {
    requireRegistered(tool);
    // Arguments that were written for one version may mean something else to another.
    ToolValue<?> pinned = gate.host().catalog().tool(tool.name());
    if (pinned != null
        && tool instanceof ToolValue<I> given
        && !given.signature().version().equals(pinned.signature().version())) {
      throw needsEarlierCode("another version of " + tool + " than the run's");
    }
    return call(tool.name(), input);
  }

  @Override
  public JsonValue call(String tool, Object input) {
    return Gate.output(callAll(List.of(Invocation.of(tool, input))).get(0));
  }

  @Override
  public JsonValue callBeforeFallback(String model, JsonValue request) {
    return Gate.output(
        gate.pass(List.of(Invocation.of(model, request)), this::callable, null, true).get(0));
  }

  /** The calls to tools go together, and then those to steps, one after another. */
  @Override
  public List<Effect> callAll(List<Invocation> calls) {
    calls.forEach(call -> blockIfNew(call.tool()));
    Iterator<CallState> effects =
        gate.pass(
                calls.stream().filter(call -> step(call) == null).toList(),
                this::callable,
                null,
                false)
            .iterator();
    List<Effect> results = new ArrayList<>();
    for (Invocation call : calls) {
      StepValue<?> code = step(call);
      results.add(code == null ? effects.next() : gate.note(inner(code, Json.from(call.input()))));
    }
    return List.copyOf(results);
  }

  @Override
  public boolean hasStored(Effect call, String digest) {
    return gate.hasStored(call, digest);
  }

  private @Nullable StepValue<?> step(Invocation call) {
    return callable(call.tool()).isPresent() ? gate.host().catalog().step(call.tool()) : null;
  }

  private Effect inner(StepValue<?> code, JsonValue input) {
    Optional<JsonValue> output = Optional.empty();
    Optional<Failure> failure = Optional.empty();
    Optional<Failure> forModel = Optional.empty();
    int earlier = gate.countOfMade();
    try {
      output = Optional.of(of(gate, code.name()).execute(code, input));
    } catch (Exception e) {
      Thrown.rethrowHostError(e);
      Failure why = gate.failure("Step " + code.name(), e);
      String told =
          gate.mask(
                  Json.from(
                      Thrown.forModel(e, "The call failed. It may have done some of its work.")))
              .asText();
      failure = Optional.of(why);
      forModel =
          Optional.of(
              behaviour().hidesExceptions()
                  ? partlyDone(why.code(), told, gate.writesSince(earlier))
                  : why);
    }
    return new Inner(
        StepState.withoutAttempt(gate.stepId()),
        code.name(),
        input,
        output,
        failure,
        forModel,
        gate.run().mode() == RunMode.DRY_RUN);
  }

  /**
   * A model that hears only of the failure would ask for the whole call again, and repeat its
   * writes.
   */
  private static Failure partlyDone(ErrorCode code, String told, List<CallState> writes) {
    if (writes.isEmpty()) {
      return new Failure(code, told);
    }
    String listed =
        writes.stream()
            .limit(MAX_WRITES_TOLD)
            .map(write -> "\nIt had " + Writes.describe(write))
            .collect(Collectors.joining());
    return new Failure(
        code,
        "This call stopped part-way, after %s of its writes, which asking for it again may repeat.%s\nThen: %s"
            .formatted(
                writes.size(),
                listed,
                code.equals(ErrorCode.SUPERSEDED)
                    ? "The user wrote again. Read the new message, and then decide about the rest."
                    : told));
  }

  private Optional<Signature> callable(String name) {
    Map<String, Signature> signatures = gate.run().plan().signatures();
    Signature own = signatures.get(owner);
    return own != null && (own.isTool() ? owner.equals(name) : own.tools().contains(name))
        ? Optional.ofNullable(signatures.get(name))
        : Optional.empty();
  }

  @Override
  public ToolDescription describe(String tool) {
    return gate.run().describe(own(tool));
  }

  @Override
  public String version(String tool) {
    return own(tool).version();
  }

  private Signature own(String tool) {
    blockIfNew(tool);
    return callable(tool)
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_USE, tool + " is not one of this step's tools."));
  }

  @Override
  public <I, O> O call(Tool<I> tool, I input, Class<O> result) {
    JsonValue output = call(tool, input);
    try {
      return output.as(result);
    } catch (WritException e) {
      if (gate.run().mode() == RunMode.DRY_RUN) {
        return Samples.of(Schema.trusted(Json.schema(result))).as(result);
      }
      throw gate.diverge(
          "cannot read the recorded result of " + tool.name() + ". " + e.getMessage());
    }
  }

  @Override
  public List<String> review(Object output) {
    return review.apply(asPinned(gate.mask(Json.from(output))));
  }

  @Override
  public void sleep(Duration time) {
    if (time.toMillis() > 0) {
      gate.intrinsic(
          Intrinsics.SLEEP,
          Json.object().with("for", Durations.format(time.truncatedTo(ChronoUnit.MILLIS))),
          () -> JsonNull.NULL);
    }
  }

  @Override
  public <T> T signal(Object prompt, Class<T> answer) {
    return signal(Json.object().with("prompt", prompt).with("answer", Json.schema(answer)))
        .as(answer);
  }

  @Override
  public <T> T signal(String name, Object prompt, Class<T> answer) {
    return signal(
            Json.object()
                .with("name", name)
                .with("prompt", prompt)
                .with("answer", Json.schema(answer)))
        .as(answer);
  }

  @Override
  public RunId start(Flow flow, Object inputs) {
    return new ChildCalls(gate).start(flow, inputs);
  }

  @Override
  public <T> T await(RunId child, Class<T> result) {
    return new ChildCalls(gate).await(child, result);
  }

  JsonValue signal(JsonObject input) {
    // A template may have given a name that no signal can be sent under.
    input
        .find("name")
        .ifPresent(
            name -> StepSpec.signalName(name instanceof JsonString text ? text.value() : ""));
    return gate.intrinsic(
        Intrinsics.SIGNAL,
        input,
        () -> Samples.of(Schema.trusted(input.find("answer").orElse(JsonObject.EMPTY))));
  }

  @Override
  public Instant now() {
    return Instant.parse(
        draw(Intrinsics.NOW, () -> gate.host().clock().instant().toString()).asText());
  }

  @Override
  public UUID uuid() {
    return UUID.fromString(draw(Intrinsics.UUID, () -> UUID.randomUUID().toString()).asText());
  }

  /**
   * The algorithm of {@link Random} is specified, so a seed gives the same numbers on every JDK.
   */
  @Override
  public Random random() {
    return new Random(draw(Intrinsics.SEED, () -> new SecureRandom().nextLong()).asLong());
  }

  private JsonValue draw(String name, Supplier<Object> source) {
    return gate.intrinsic(name, JsonObject.EMPTY, () -> Json.from(source.get()));
  }
}
