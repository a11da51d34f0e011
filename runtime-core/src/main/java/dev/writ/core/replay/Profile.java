package dev.writ.core.replay;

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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One of two runs that are compared, as values with no time, no order among steps, and no wording
 * of Writ's.
 */
final class Profile {
  private final RunState state;
  private final Run run;
  private final JsonObject environment;
  private final Incidentals incidentals;

  /** For each contract's fingerprint, one that white space does not change. */
  private final Map<JsonValue, JsonValue> contracts = new HashMap<>();

  Profile(History history) {
    this.state = history.state();
    this.run = new RunValue(history, null);
    this.environment = Environment.of(history);
    this.incidentals = new Incidentals(state);
    PlanValue plan = state.setup().plan();
    Stream.concat(
            plan.contract().stream(),
            plan.signatures().values().stream()
                .flatMap(used -> Stream.ofNullable(used.about().contract())))
        .map(Contract::toJson)
        .forEach(
            contract ->
                contracts.put(
                    Json.from(contract.digest()),
                    Json.from(Spelling.plainContract(contract).digest())));
  }

  Run run() {
    return run;
  }

  Incidentals incidentals() {
    return incidentals;
  }

  Tolerances tolerances() {
    return plan().tolerances();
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
  JsonObject setup(Profile other) {
    RunSetup setup = state.setup();
    Map<String, JsonValue> settings = new HashMap<>();
    for (String model : plan().models().keySet()) {
      plan()
          .hostSettings("model:" + model)
          .filter(unused -> other.plan().hostSettings("model:" + model).isPresent())
          .ifPresent(own -> settings.put(model, own));
    }
    return Json.object()
        .with("settings", settings)
        .with(
            "tools",
            setup.plan().signatures().values().stream()
                .collect(Collectors.toMap(Signature::name, Signature::contract)))
        .with(
            "discovered",
            setup.facts().descriptions().values().stream()
                .collect(
                    Collectors.toMap(
                        ToolDescription::name,
                        tool -> Map.of("description", tool.description(), "input", tool.input()))))
        .with("models", setup.plan().models())
        .with("datasets", setup.facts().datasets())
        .with("ceiling", setup.ceiling() == null ? null : setup.ceiling().toJson());
  }

  /** A failed step gives the run its error, and which of several does is a matter of timing. */
  String ending() {
    Optional<Failure> own =
        state
            .failure()
            .filter(
                why ->
                    state.steps().finished().stream()
                        .noneMatch(
                            step ->
                                step.failure().map(Failure::code).equals(Optional.of(why.code()))));
    return ending(state.status(), own);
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

  /**
   * Whether a failure or a cancel elsewhere stopped the step, or the one around it before it began.
   */
  boolean stopped(String id, Profile other) {
    return step(id)
        .map(step -> step.wasHalted() || step.status().orElseThrow() == RunStatus.CANCELLED)
        .orElseGet(
            () ->
                other
                    .step(id)
                    .flatMap(StepState::owner)
                    .filter(owner -> stopped(owner.id(), other))
                    .isPresent());
  }

  static String ending(StepState step) {
    return ending(step.status().orElseThrow(), step.failure());
  }

  /** Everything that a step did, by path and in the order in which it happened. */
  Map<String, JsonValue> details(StepState step) {
    Map<String, JsonValue> details = new LinkedHashMap<>();
    details.put("input", step.input());
    step.calls()
        .forEach(
            (key, call) -> {
              String path = JsonPaths.member("calls", key);
              details.put(path + ".input", input(call));
              details.put(path + ".decision", Json.from(call.decision()));
              call.failure()
                  .ifPresent(why -> details.put(path + ".error", Json.from(why.code().code())));
              call.output()
                  .filter(unused -> !call.tool().equals(Intrinsics.VERIFY))
                  .ifPresent(
                      output ->
                          details.put(path + ".output", isModel(call) ? reply(output) : output));
            });
    details.put("status", Json.from(ending(step)));
    step.output().ifPresent(output -> details.put("output", output));
    return details;
  }

  private JsonValue input(CallState call) {
    JsonValue input = call.call().input();
    if (call.tool().equals("writ.evidence")) {
      return Json.from(
          input.asList().stream().map(known -> contracts.getOrDefault(known, known)).toList());
    }
    return isModel(call) ? request(input) : input;
  }

  private boolean isModel(CallState call) {
    Signature tool = state.setup().plan().signatures().get(call.tool());
    return tool != null && tool.isModel() && call.authorization().refusal() == null;
  }

  private static JsonValue request(JsonValue input) {
    return input
        .asObject()
        .with(
            "messages",
            input.asObject().get("messages").asList().stream().map(Profile::message).toList());
  }

  private static JsonValue reply(JsonValue output) {
    return Json.object()
        .with("message", message(output.asObject().get("message")))
        .with("stop", output.asObject().get("stop"));
  }

  /** Providers give each call and reply a new id. */
  private static JsonValue message(JsonValue value) {
    JsonObject message = value.asObject();
    return message
        .with("callId", null)
        .with("raw", null)
        .with("format", null)
        .with(
            "calls",
            message
                .find("calls")
                .map(
                    calls ->
                        calls.asList().stream()
                            .map(call -> call.asObject().with("id", null))
                            .toList())
                .orElse(null));
  }

  /** The calls of these steps that have changed the world or may have, by tool. */
  Map<String, List<CallState>> writes(Predicate<String> steps) {
    return state.calls().all().stream()
        .filter(
            call ->
                call.isWrite()
                    && call.dispatches() > 0
                    && !isModel(call)
                    && steps.test(call.call().step()))
        .filter(
            call -> call.outcome() == null ? call.isUnresolved() : call.outcome().mayHaveChanged())
        .sorted(Comparator.comparing(CallState::step))
        .collect(Collectors.groupingBy(CallState::tool));
  }

  /** The last result of verification in each phase, by step. */
  Map<String, JsonObject> verifications() {
    Map<String, JsonObject> results = new HashMap<>();
    for (Verification decision : run.verifications()) {
      results.put(
          decision.step(),
          results
              .getOrDefault(decision.step(), JsonObject.EMPTY)
              .with(decision.phase().toString(), decision.vote().result().toString()));
    }
    return results;
  }

  /** What its outputs and those of these steps claim. */
  Claims claims(Predicate<String> steps) {
    return new Claims(
        Stream.concat(
            Verifications.holdersOfClaims(state.outputs()).stream(),
            steps().stream()
                .filter(step -> steps.test(step.id()))
                .flatMap(step -> step.output().stream())));
  }
}
