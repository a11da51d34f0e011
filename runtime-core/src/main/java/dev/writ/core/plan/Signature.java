package dev.writ.core.plan;

import dev.writ.core.json.Schema;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run pins about a tool or a Java step: everything but its code.
 *
 * @param kind of a tool; null for a Java step
 * @param asks whether the tool has an {@code askWhen} condition
 * @param tools the names of the tools that a Java step may call
 */
public record Signature(
    String name,
    @Nullable EffectKind kind,
    String version,
    Schema input,
    Schema output,
    List<String> actions,
    boolean asks,
    List<String> tools) {
  public boolean isTool() {
    return kind != null;
  }

  /** Defaults are left out, so that a member added later changes no stored signature. */
  public JsonObject toJson() {
    return Json.object()
        .with("kind", kind == null ? "step" : kind.toString())
        .with("version", version.isEmpty() ? null : version)
        .with("input", input.document())
        .with("output", output.document().equals(JsonObject.EMPTY) ? null : output.document())
        .with("actions", actions.isEmpty() ? null : actions)
        .with("asks", asks ? true : null)
        .with("tools", tools.isEmpty() ? null : tools);
  }

  public static Signature fromJson(String name, JsonObject json) {
    String kind = json.get("kind").asText();
    return new Signature(
        name,
        Arrays.stream(EffectKind.values())
            .filter(known -> known.toString().equals(kind))
            .findAny()
            .orElse(null),
        json.find("version").map(JsonValue::asText).orElse(""),
        Schema.trusted(json.get("input")),
        Schema.trusted(json.find("output").orElse(JsonObject.EMPTY)),
        texts(json, "actions"),
        json.find("asks").isPresent(),
        texts(json, "tools"));
  }

  private static List<String> texts(JsonObject json, String name) {
    return json.find(name).map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }
}
