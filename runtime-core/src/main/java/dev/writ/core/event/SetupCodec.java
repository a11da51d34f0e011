package dev.writ.core.event;

import dev.writ.Derivation;
import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.Lineage.KeyScope;
import dev.writ.core.event.Lineage.Origin;
import dev.writ.core.event.Lineage.PastCall;
import dev.writ.core.event.Lineage.Reused;
import dev.writ.core.event.Lineage.Write;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolDescription;
import dev.writ.verify.Evidence;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The part of {@link EventCodec} for a run's first event. */
final class SetupCodec {
  private SetupCodec() {}

  static DataWriter write(RunSetup run) {
    AdmissionFacts facts = run.facts();
    return new DataWriter()
        .put("format", run.behaviour().number())
        .text("mode", run.mode())
        .put("plan", run.plan().toJson())
        .put("planDigest", run.plan().digest())
        .put("verification", run.plan().verification())
        .put("inputs", run.given())
        .put("workspace", run.workspace())
        .ceiling(run.ceiling())
        .put("lineage", write(run.lineage()))
        .some("pins", facts.pins())
        .some(
            "descriptions",
            each(
                facts.descriptions(),
                tool -> Map.of("description", tool.description(), "input", tool.input())))
        .some("datasets", facts.datasets())
        .some("secrets", facts.secrets())
        .some("allowDeprecated", facts.allowsDeprecated())
        .some("shadowGuard", facts.shadowsGuard())
        .put("generation", facts.generation() == 0 ? null : facts.generation());
  }

  static RunSetup read(
      Tenant tenant, RunId id, DataReader in, Function<JsonObject, PlanValue> plans) {
    Behaviour behaviour =
        Behaviour.of(in.get("format").asLong())
            .orElseThrow(() -> EventCodec.tooNew("the behaviour version " + in.get("format")));
    AdmissionFacts facts =
        new AdmissionFacts(
            in.object("pins").members(),
            in.map(
                "descriptions",
                (tool, found) ->
                    ToolDescription.of(
                        tool,
                        new DataReader(found).name("description"),
                        found.asObject().get("input"))),
            in.map("datasets", (dataset, hash) -> hash.asText()),
            in.list("secrets", Secret::fromJson),
            in.flag("allowDeprecated"),
            in.flag("shadowGuard"),
            in.has("generation") ? in.get("generation").asLong() : 0);
    return new RunSetup(
        tenant,
        id,
        in.choice("mode", RunMode.class),
        plans.apply(in.get("plan").asObject()),
        in.get("inputs").asObject(),
        in.find("workspace", JsonValue::asText),
        facts,
        in.ceiling(),
        in.has("lineage") ? lineage(new DataReader(in.get("lineage"))) : Lineage.NONE,
        behaviour);
  }

  private static @Nullable DataWriter write(Lineage lineage) {
    Origin origin = lineage.origin();
    if (origin == null) {
      return null;
    }
    KeyScope keys = origin.keys();
    return new DataWriter()
        .text("kind", origin.kind())
        .put("source", origin.source().value())
        .actor(origin.by())
        .put("root", keys == null ? null : keys.run().value())
        .put("rootFlow", keys == null ? null : keys.flow())
        .put("reused", each(lineage.reused(), SetupCodec::write))
        .put("writes", lineage.writes().stream().map(SetupCodec::write).toList())
        .put("retired", lineage.retired().stream().sorted().toList())
        .put("undo", lineage.inverses().stream().map(SetupCodec::write).toList())
        .charge("spent", lineage.spent())
        .some("raised", lineage.raised());
  }

  private static Lineage lineage(DataReader in) {
    KeyScope keys =
        in.find(
            "root",
            root -> new KeyScope(RunId.of(root.asText()), in.find("rootFlow", JsonValue::asText)));
    return new Lineage(
        new Origin(
            in.choice("kind", Derivation.Kind.class),
            RunId.of(in.name("source")),
            keys,
            in.anyActor()),
        in.map("reused", (step, one) -> reused(step, new DataReader(one))),
        in.list("writes", one -> earlierWrite(new DataReader(one))),
        Set.copyOf(in.texts("retired")),
        in.list("undo", one -> inverse(new DataReader(one))),
        in.charge("spent"),
        in.amounts("raised"));
  }

  private static DataWriter write(Reused step) {
    return new DataWriter()
        .put("output", step.output())
        .artifacts(step.artifacts())
        .some("evidence", step.evidence())
        .some("calls", step.calls().stream().map(SetupCodec::write).toList())
        .some("simulated", step.simulated())
        .some("foreign", step.foreign());
  }

  private static Reused reused(String step, DataReader in) {
    return new Reused(
        in.get("output"),
        in.artifacts(step),
        Evidence.in(in.json()),
        in.list("calls", one -> pastCall(new DataReader(one))),
        in.flag("simulated"),
        in.flag("foreign"));
  }

  /** A request to a model is left out, since those are large. */
  private static DataWriter write(Effect call) {
    return new DataWriter()
        .put("step", call.step())
        .put("tool", call.tool())
        .put("input", call.tool().startsWith("model:") ? JsonNull.NULL : call.input())
        .put("decision", call.decision())
        .put("rule", call.rule().orElse(null))
        .put("idempotencyKey", call.idempotencyKey())
        .put("dispatches", call.dispatches())
        .put("output", call.output().orElse(null))
        .failure(call.failure().orElse(null))
        .some("simulated", call.simulated());
  }

  private static Effect pastCall(DataReader in) {
    return new PastCall(
        in.text("step"),
        in.text("tool"),
        in.get("input"),
        in.text("decision"),
        in.json().find("rule").map(JsonValue::asText),
        in.text("idempotencyKey"),
        in.count("dispatches"),
        in.json().find("output"),
        in.json().find("error").map(unused -> in.failure()),
        in.flag("simulated"));
  }

  private static DataWriter write(Write write) {
    return new DataWriter()
        .put("step", write.step())
        .put("tool", write.tool())
        .put("inputDigest", write.inputDigest())
        .put("key", write.key())
        .some("businessKey", write.businessKey())
        .put("input", write.input())
        .put("outcome", write.isApplied() ? new DataWriter().outcome(write.outcome()) : null)
        .put("fingerprint", write.fingerprint())
        .put("definition", write.definition());
  }

  private static Write earlierWrite(DataReader in) {
    return new Write(
        in.text("step"),
        in.text("tool"),
        in.text("inputDigest"),
        in.text("key"),
        in.text("businessKey"),
        in.find("input"),
        in.find("outcome", outcome -> new DataReader(outcome).outcome()),
        in.text("fingerprint"),
        in.text("definition"));
  }

  private static DataWriter write(Inverse inverse) {
    return new DataWriter()
        .put("step", inverse.step())
        .put("uses", inverse.uses())
        .put("with", inverse.written())
        .put("input", inverse.rendered().output())
        .failure(inverse.rendered().failure())
        .put("policies", inverse.policies().stream().map(PolicyValue::toJson).toList());
  }

  private static Inverse inverse(DataReader in) {
    return new Inverse(
        in.text("step"),
        in.text("uses"),
        in.get("with"),
        in.has("error") ? Outcome.refused(in.failure()) : Outcome.of(in.get("input")),
        in.list("policies", policy -> PolicyValue.fromJson(policy.asObject())));
  }

  private static <V> Map<String, Object> each(Map<String, V> map, Function<V, Object> write) {
    return map.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> write.apply(entry.getValue())));
  }
}
