package dev.writ.core.state;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.journal.Draft;
import dev.writ.core.journal.EventValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolDescription;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run is pinned to: the content of its first event.
 *
 * @param given the inputs as the caller gave them, without defaults
 */
public record RunSetup(
    Tenant tenant,
    RunId id,
    RunMode mode,
    PlanValue plan,
    JsonObject given,
    @Nullable String workspace,
    Fixed fixed,
    @Nullable PolicyValue ceiling,
    Lineage lineage,
    Behaviour behaviour) {
  /** Of a new run. */
  public RunSetup(
      Tenant tenant,
      RunId id,
      RunMode mode,
      PlanValue plan,
      JsonObject given,
      @Nullable String workspace,
      Fixed fixed,
      @Nullable PolicyValue ceiling,
      Lineage lineage) {
    this(tenant, id, mode, plan, given, workspace, fixed, ceiling, lineage, Behaviour.CURRENT);
  }

  public Draft started(JsonObject environment) {
    return EventType.RUN_STARTED.draft(
        fixed
            .addTo(Json.object())
            .with("format", behaviour.number())
            .with("mode", mode.toString())
            .with("plan", plan.toJson())
            .with("planDigest", plan.digest())
            .with("inputs", given)
            .with("workspace", workspace)
            .with("verification", plan.verification())
            .with("ceiling", ceiling == null ? null : ceiling.toJson())
            .with("lineage", lineage.toJson())
            .with("environment", environment));
  }

  public static RunSetup of(EventValue first, Function<JsonObject, PlanValue> plans) {
    Fields.check(
        EventType.of(first.draft()) == EventType.RUN_STARTED,
        first.draft(),
        "comes before the run's start");
    JsonObject data = first.data();
    String name = data.get("mode").asText();
    Optional<RunMode> mode =
        Arrays.stream(RunMode.values()).filter(known -> known.toString().equals(name)).findAny();
    Optional<Behaviour> behaviour = Behaviour.of(data.get("format").asLong());
    if (behaviour.isEmpty() || mode.isEmpty()) {
      throw new WritException(
          ErrorCode.STORE_TOO_NEW,
          "Run " + first.run() + " was started by a later version of Writ. Upgrade Writ.");
    }
    return new RunSetup(
        first.tenant(),
        first.run(),
        mode.get(),
        plans.apply(data.get("plan").asObject()),
        data.get("inputs").asObject(),
        data.find("workspace").map(JsonValue::asText).orElse(null),
        Fixed.of(data),
        ceilingIn(data),
        data.find("lineage").map(lineage -> new Lineage(lineage.asObject())).orElse(Lineage.NONE),
        behaviour.get());
  }

  static @Nullable PolicyValue ceilingIn(JsonObject data) {
    return data.find("ceiling")
        .map(ceiling -> PolicyValue.fromJson(ceiling.asObject()))
        .orElse(null);
  }

  /** The form in which the run's rules and other expressions compare text. */
  public TextForm textForm() {
    return behaviour.comparesNormalisedText() ? TextForm.NFC : TextForm.AS_WRITTEN;
  }

  public RunSetup withPlan(PlanValue other) {
    return new RunSetup(
        tenant, id, mode, other, given, workspace, fixed, ceiling, lineage, behaviour);
  }

  public RunSetup with(Fixed found) {
    return new RunSetup(
        tenant, id, mode, plan, given, workspace, found, ceiling, lineage, behaviour);
  }

  public KeyScope keyScope() {
    return lineage
        .keyScope()
        .orElseGet(() -> new KeyScope(id, behaviour.keysCoverTheFlow() ? plan.name() : null));
  }

  /** A tool as this run knows it. */
  public ToolDescription describe(Signature tool) {
    return fixed.discovered(tool.name()).orElseGet(tool::describe);
  }

  /** The inputs with the plan's defaults. They were checked when the run started. */
  public JsonObject inputs() {
    Map<String, JsonValue> inputs = new HashMap<>(given.members());
    plan.inputs()
        .forEach(
            (name, schema) -> {
              if (schema instanceof JsonObject keywords) {
                keywords.find("default").ifPresent(value -> inputs.putIfAbsent(name, value));
              }
            });
    return JsonObject.of(inputs);
  }

  /** The policies that a call must pass while the host has that ceiling. */
  public List<PolicyValue> policies(@Nullable PolicyValue ceilingNow) {
    return Stream.of(plan.policy(), ceiling, ceilingNow).filter(Objects::nonNull).toList();
  }
}
