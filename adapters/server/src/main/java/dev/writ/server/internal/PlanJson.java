package dev.writ.server.internal;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.flow.Exposure;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a flow or a derivation would do, as the documents that scripts read. */
public final class PlanJson {
  private PlanJson() {}

  public static JsonObject of(Plan plan, Exposure exposure) {
    return Json.object()
        .with("flow", plan.name())
        .with("mode", RunMode.PLAN.toString())
        .with("digest", plan.digest())
        .with("inputs", plan.inputs())
        .with("context", plan.context())
        .with("steps", plan.steps().stream().map(PlanJson::step).toList())
        .with("tools", plan.tools())
        .with("models", plan.models())
        .with("budget", plan.budget().limits())
        .with("worstCase", worstCase(plan.worstCase()))
        .with("exposure", exposure.toJson())
        .with("programs", programs(plan))
        .with("verification", plan.verification())
        .with("policy", plan.policy().toJson());
  }

  private static JsonValue step(Plan.Node step) {
    return Json.object()
        .with("id", step.id())
        .with("uses", step.uses())
        .with("needs", step.needs())
        .with("when", step.condition().orElse(null))
        .with("tools", step.tools())
        .with("rules", step.rules())
        .with("notes", step.notes())
        .with("cases", step.cases().isEmpty() ? null : step.cases())
        .with("otherwise", step.otherwise().isEmpty() ? null : step.otherwise())
        .with("inverse", step.inverse().map(PlanJson::step).orElse(null))
        .with(
            "steps",
            step.steps().isEmpty() ? null : step.steps().stream().map(PlanJson::step).toList());
  }

  private static JsonValue worstCase(Plan.WorstCase most) {
    return Json.object()
        .with("steps", most.steps())
        .with("toolCalls", most.toolCalls())
        .with("modelCalls", most.modelCalls())
        .with("approvals", most.approvals())
        .with("unbounded", most.unbounded())
        .with("asking", most.asking());
  }

  public static JsonObject preview(Derivation request, Preview preview) {
    return Json.object()
        .with("source", request.source().value())
        .with("derivation", request.kind().toString())
        .with("blocked", preview.isBlocked())
        .with("items", preview.items().stream().map(PlanJson::item).toList());
  }

  private static JsonValue item(Preview.Item item) {
    return Json.object()
        .with("step", item.step().orElse(null))
        .with("action", item.action().toString())
        .with("reason", item.reason());
  }

  /** Where each program that the plan can start would run. */
  public static Map<String, String> programs(Plan plan) {
    JsonObject manifest = plan.toJson().get("manifest").asObject();
    String host = "on the host, in no sandbox";
    Map<String, String> programs = new TreeMap<>();
    for (String tool : plan.tools().keySet()) {
      String[] name = tool.split("[:/]", 3);
      JsonObject entry =
          name.length < 2
              ? JsonObject.EMPTY
              : manifest
                  .find(name[0])
                  .flatMap(section -> section.asObject().find(name[1]))
                  .orElse(JsonObject.EMPTY)
                  .asObject();
      Optional<JsonValue> container =
          name[0].equals("containers") ? Optional.of(entry) : entry.find("container");
      if (tool.equals("process.run")) {
        programs.put(tool, host);
      } else if (container.isPresent() || entry.find("command").isPresent()) {
        programs.put(
            name[0] + ":" + name[1],
            container.map(settings -> "in a container: " + settings).orElse(host));
      }
    }
    return programs;
  }
}
