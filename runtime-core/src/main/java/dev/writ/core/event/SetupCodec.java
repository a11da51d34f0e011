package dev.writ.core.event;

import static dev.writ.core.plan.PlanValue.mapValues;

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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of {@link EventCodec} for a run's first event. */
final class SetupCodec {
  private SetupCodec() {}

  static DataWriter write(RunEvent.Started started) {
    RunSetup run = started.setup();
    AdmissionFacts facts = run.facts();
    return new DataWriter()
        .put("environment", started.environment())
        .actor(started.by())
        .put("format", run.behaviour().number())
        .text("mode", run.mode())
        .put("plan", run.plan().toJson())
        .put("planDigest", run.plan().digest())
        .put("verification", run.plan().verification())
        .put("inputs", run.given())
        .some("context", run.givenContext())
        .some("starters", run.starters())
        .put("workspace", run.workspace())
        .ceiling(run.ceiling())
        .put("lineage", write(run.lineage()))
        .some("pins", facts.pins())
        .some("descriptions", mapValues(facts.descriptions(), SetupCodec::write))
        .some("datasets", facts.datasets())
        .some("secrets", facts.secrets())
        .some("allowDeprecated", facts.allowsDeprecated())
        .some("shadowGuard", facts.shadowsGuard())
        .put("generation", facts.generation() == 0 ? null : facts.generation());
  }

  static RunEvent.Started read(
      Tenant tenant, RunId id, DataReader in, Function<JsonObject, PlanValue> plans) {
    Behaviour behaviour =
        Behaviour.of(in.get("format").asLong())
            .orElseThrow(() -> EventCodec.tooNew("the behaviour version " + in.get("format")));
    AdmissionFacts facts =
        new AdmissionFacts(
            in.object("pins").members(),
            in.named("descriptions", (tool, one) -> description(tool, one.asObject())),
            in.each("datasets", JsonValue::asText),
            in.list("secrets", Secret::fromJson),
            in.flag("allowDeprecated"),
            in.flag("shadowGuard"),
            in.has("generation") ? in.get("generation").asLong() : 0);
    RunSetup setup =
        new RunSetup(
            tenant,
            id,
            in.choice("mode", RunMode.class),
            plans.apply(in.get("plan").asObject()),
            in.get("inputs").asObject(),
            in.object("context"),
            starters(in),
            in.orNull("workspace", JsonValue::asText),
            facts,
            in.ceiling(),
            in.has("lineage") ? lineage(in.nested("lineage")) : Lineage.NONE,
            behaviour);
    return new RunEvent.Started(setup, in.object("environment"), in.anyActor());
  }

  /** Only those of earlier runs are listed, since the event names its own actor. */
  private static List<String> starters(DataReader in) {
    Optional<String> own =
        in.findText("actor")
            .or(
                () ->
                    in.has("lineage") ? in.nested("lineage").findText("actor") : Optional.empty());
    return Stream.concat(in.texts("starters").stream(), own.stream()).distinct().toList();
  }

  private static DataWriter write(ToolDescription tool) {
    return new DataWriter().put("description", tool.description()).put("input", tool.input());
  }

  private static ToolDescription description(String tool, JsonObject stored) {
    return ToolDescription.of(tool, stored.get("description").asText(), stored.get("input"));
  }

  private static @Nullable DataWriter write(Lineage lineage) {
    Origin origin = lineage.origin();
    if (lineage.equals(Lineage.NONE)) {
      return null;
    }
    KeyScope keys = origin == null ? null : origin.keys();
    DataWriter out = new DataWriter();
    if (origin != null) {
      out.text("kind", origin.kind()).put("source", origin.source().value()).actor(origin.by());
    }
    return out.put("session", MailForms.write(lineage.session()))
        .put("parent", MailForms.write(lineage.parent()))
        .put("family", MailForms.write(lineage.family()))
        .put("root", keys == null ? null : keys.run().value())
        .put("rootFlow", keys == null ? null : keys.flow())
        .put("reused", mapValues(lineage.reused(), SetupCodec::write))
        .put("writes", lineage.writes().stream().map(SetupCodec::write).toList())
        .put("retired", lineage.retired().stream().sorted().toList())
        .put("undo", lineage.inverses().stream().map(SetupCodec::write).toList())
        .charge("spent", lineage.spent())
        .some("raised", lineage.raised());
  }

  private static Lineage lineage(DataReader in) {
    String flow = in.orNull("rootFlow", JsonValue::asText);
    KeyScope keys = in.orNull("root", root -> new KeyScope(RunId.of(root.asText()), flow));
    return new Lineage(
        in.orNull(
            "source",
            source ->
                new Origin(
                    in.choice("kind", Derivation.Kind.class),
                    RunId.of(source.asText()),
                    keys,
                    in.anyActor())),
        in.named("reused", (step, one) -> reused(new DataReader(step, one))),
        in.objects("writes", SetupCodec::earlierWrite),
        Set.copyOf(in.texts("retired")),
        in.objects("undo", SetupCodec::inverse),
        in.charge("spent"),
        in.amounts("raised"),
        in.has("session") ? MailForms.sessionPart(in.nested("session")) : null,
        in.has("parent") ? MailForms.parent(in.nested("parent")) : null,
        in.has("family") ? MailForms.family(in.nested("family")) : null);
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

  private static Reused reused(DataReader in) {
    return new Reused(
        in.get("output"),
        in.artifacts(),
        Evidence.in(in.json()),
        in.objects("calls", SetupCodec::pastCall),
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
        in.textOrEmpty("step"),
        in.textOrEmpty("tool"),
        in.get("input"),
        in.textOrEmpty("decision"),
        in.findText("rule"),
        in.textOrEmpty("idempotencyKey"),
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
        in.textOrEmpty("step"),
        in.textOrEmpty("tool"),
        in.textOrEmpty("inputDigest"),
        in.textOrEmpty("key"),
        in.textOrEmpty("businessKey"),
        in.anyValue("input"),
        in.has("outcome") ? in.nested("outcome").outcome() : null,
        in.textOrEmpty("fingerprint"),
        in.textOrEmpty("definition"));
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
        in.textOrEmpty("step"),
        in.textOrEmpty("uses"),
        in.get("with"),
        in.has("error") ? Outcome.refused(in.failure()) : Outcome.of(in.get("input")),
        in.list("policies", policy -> PolicyValue.fromJson(policy.asObject())));
  }
}
