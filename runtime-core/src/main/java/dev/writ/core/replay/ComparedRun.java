package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.mapItems;
import static dev.writ.core.json.JsonValues.mapMember;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.host.Environment;
import dev.writ.core.host.RunValue;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.Tolerances;
import dev.writ.core.state.CallState;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Verification;
import dev.writ.tool.ToolDescription;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of two compared runs. What it gives holds no time, order of steps or message of Writ. */
final class ComparedRun {
  private final RunState state;
  private final Run run;
  private final JsonObject environment;
  private final RunSpecificText ownText;

  /** For each contract's fingerprint, one that white space does not change. */
  private final Map<JsonValue, JsonValue> contracts = new HashMap<>();

  ComparedRun(History history) {
    this.state = history.state();
    this.run = new RunValue(history, null);
    this.environment = Environment.of(history);
    this.ownText = new RunSpecificText(state);
    plan().contract().ifPresent(this::addContract);
    for (Signature used : plan().signatures().values()) {
      Optional.ofNullable(used.about().contract()).ifPresent(this::addContract);
    }
  }

  private void addContract(Contract contract) {
    JsonValue plain = Whitespace.plainContract(contract.toJson());
    contracts.put(Json.from(contract.fingerprint()), Json.from(plain.digest()));
  }

  Run run() {
    return run;
  }

  RunSpecificText ownText() {
    return ownText;
  }

  JsonObject environment(Tolerances tolerances) {
    return Environment.pinned(environment, tolerances);
  }

  PlanValue plan() {
    return state.setup().plan();
  }

  /**
   * What it ran under besides its manifest, by part. Versions of the host's code are left out, as
   * in a replay, and so are the settings of a Java model that the other run did not record.
   */
  JsonObject setup(ComparedRun other) {
    RunSetup setup = state.setup();
    Map<String, JsonValue> settings = new HashMap<>();
    for (String model : plan().models().keySet()) {
      if (other.plan().hostSettings("model:" + model).isPresent()) {
        plan().hostSettings("model:" + model).ifPresent(own -> settings.put(model, own));
      }
    }
    Map<String, JsonValue> tools = new HashMap<>();
    plan().signatures().values().forEach(tool -> tools.put(tool.name(), tool.contract()));
    Map<String, Object> discovered = new HashMap<>();
    for (ToolDescription tool : setup.facts().descriptions().values()) {
      discovered.put(tool.name(), Map.of("description", tool.description(), "input", tool.input()));
    }
    return Json.object()
        .with("settings", settings)
        .with("tools", tools)
        .with("discovered", discovered)
        .with("models", setup.plan().models())
        .with("datasets", setup.facts().datasets())
        .with("ceiling", setup.ceiling() == null ? null : setup.ceiling().toJson());
  }

  /** How the run ended. An error from a step is left out: which step gives it depends on timing. */
  String ending() {
    Optional<ErrorCode> code = state.failure().map(Failure::code);
    boolean ofAStep =
        state.steps().finished().stream()
            .anyMatch(step -> step.failure().map(Failure::code).equals(code));
    return ending(state.status(), state.failure().filter(unused -> !ofAStep));
  }

  /** How a step ended, or null if it never began. */
  @Nullable String ending(String id) {
    return step(id).map(step -> ending(step.status().orElseThrow(), step.failure())).orElse(null);
  }

  private static String ending(RunStatus status, Optional<Failure> failure) {
    return status + failure.map(why -> " (" + why.code().code() + ")").orElse("");
  }

  /** The steps that have begun, in that order, attempts included. */
  List<StepState> steps() {
    return state.steps().begun();
  }

  Optional<StepState> step(String id) {
    return state.steps().find(id).filter(step -> step.status().isPresent());
  }

  /** Whether a failure or a cancel stopped the step, or stopped its owner before it could begin. */
  boolean stopped(String id, ComparedRun other) {
    StepState step = step(id).orElse(null);
    if (step != null) {
      return Recording.wasHaltedOrCancelled(step);
    }
    Optional<StepState> owner = other.step(id).flatMap(StepState::owner);
    return owner.isPresent() && stopped(owner.get().id(), other);
  }

  /** Everything that a step did, by path and in the order in which it happened. */
  Map<String, JsonValue> details(StepState step) {
    Map<String, JsonValue> details = new LinkedHashMap<>();
    details.put("input", step.input());
    for (CallState call : step.calls().values()) {
      String path = JsonPaths.member("calls", call.call().key());
      details.put(path + ".input", input(call));
      details.put(path + ".decision", Json.from(call.decision()));
      call.failure().ifPresent(why -> details.put(path + ".error", Json.from(why.code().code())));
      JsonValue output = call.output().orElse(null);
      if (output != null && !call.tool().equals(Intrinsics.VERIFY)) {
        details.put(path + ".output", isModel(call) ? reply(output.asObject()) : output);
      }
    }
    details.put("status", Json.from(ending(step.id())));
    step.output().ifPresent(output -> details.put("output", output));
    return details;
  }

  private JsonValue input(CallState call) {
    JsonValue input = call.call().input();
    if (call.tool().equals(Intrinsics.EVIDENCE)) {
      return mapItems(input, fingerprint -> contracts.getOrDefault(fingerprint, fingerprint));
    }
    return isModel(call)
        ? mapMember(input, "messages", all -> mapItems(all, ComparedRun::message))
        : input;
  }

  private boolean isModel(CallState call) {
    Signature tool = state.setup().plan().signatures().get(call.tool());
    return tool != null && tool.isModel() && call.authorization().refusal() == null;
  }

  private static JsonValue reply(JsonObject output) {
    return Json.object()
        .with("message", message(output.get("message")))
        .with("stop", output.get("stop"));
  }

  /** Without the ids and raw forms, which a provider makes anew for each call and reply. */
  private static JsonValue message(JsonValue value) {
    JsonObject plain = value.asObject().with("callId", null).with("raw", null).with("format", null);
    return mapMember(plain, "calls", all -> mapItems(all, one -> one.asObject().with("id", null)));
  }

  /** The calls of these steps that have changed the world or may have, by tool. */
  Map<String, List<CallState>> writes(Set<String> steps) {
    return state.calls().all().stream()
        .filter(call -> call.isWrite() && call.dispatches() > 0 && !isModel(call))
        .filter(call -> steps.contains(call.call().step()))
        .filter(
            call -> call.outcome() == null ? call.isUnresolved() : call.outcome().mayHaveChanged())
        .sorted(Comparator.comparing(CallState::step))
        .collect(Collectors.groupingBy(CallState::tool));
  }

  /** The last result of verification in each phase, by step. */
  Map<String, JsonObject> verifications() {
    Map<String, JsonObject> results = new HashMap<>();
    for (Verification decision : run.verifications()) {
      JsonObject phases = results.getOrDefault(decision.step(), JsonObject.EMPTY);
      String result = decision.vote().result().toString();
      results.put(decision.step(), phases.with(decision.phase().toString(), result));
    }
    return results;
  }

  /** What its outputs and those of these steps claim. */
  Claims claims(Set<String> ids) {
    Stream<JsonValue> ofSteps =
        steps().stream()
            .filter(step -> ids.contains(step.id()))
            .flatMap(step -> step.output().stream());
    return new Claims(
        Stream.concat(Verifications.holdersOfClaims(state.outputs()).stream(), ofSteps));
  }
}
