package dev.writ.core.state;

import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolDescription;
import java.util.Map;
import java.util.Optional;

/**
 * What was found out, and allowed, before a run was created.
 *
 * @param pins what each tool's resolver fixed, by the tool's name
 * @param descriptions what each tool's discovery fetched
 * @param datasets the hash of each dataset's bytes
 */
public record Fixed(
    JsonObject pins,
    JsonObject descriptions,
    JsonObject datasets,
    boolean allowsDeprecated,
    boolean shadowsGuard) {
  /** Of a run that has yet to be admitted. */
  public static Fixed nothing(boolean allowsDeprecated, boolean shadowsGuard) {
    return new Fixed(
        JsonObject.EMPTY, JsonObject.EMPTY, JsonObject.EMPTY, allowsDeprecated, shadowsGuard);
  }

  static Fixed of(JsonObject data) {
    return new Fixed(
        part(data, "pins"),
        part(data, "descriptions"),
        part(data, "datasets"),
        Fields.flag(data, "allowDeprecated"),
        Fields.flag(data, "shadowGuard"));
  }

  private static JsonObject part(JsonObject data, String member) {
    return data.find(member).orElse(JsonObject.EMPTY).asObject();
  }

  JsonObject addTo(JsonObject data) {
    return data.with("pins", pins.members().isEmpty() ? null : pins)
        .with("descriptions", descriptions.members().isEmpty() ? null : descriptions)
        .with("datasets", datasets.members().isEmpty() ? null : datasets)
        .with("allowDeprecated", allowsDeprecated ? true : null)
        .with("shadowGuard", shadowsGuard ? true : null);
  }

  public JsonValue pinned(String tool) {
    return pins.find(tool).orElse(JsonNull.NULL);
  }

  public Optional<ToolDescription> discovered(String tool) {
    return descriptions
        .find(tool)
        .map(JsonValue::asObject)
        .map(
            found ->
                ToolDescription.of(tool, found.get("description").asText(), found.get("input")));
  }

  public Fixed pinning(String tool, JsonValue pinned) {
    return new Fixed(
        pins.with(tool, pinned == JsonNull.NULL ? null : pinned),
        descriptions,
        datasets,
        allowsDeprecated,
        shadowsGuard);
  }

  public Fixed describing(String tool, String description, JsonValue input) {
    return new Fixed(
        pins,
        descriptions.with(tool, Map.of("description", description, "input", input)),
        datasets,
        allowsDeprecated,
        shadowsGuard);
  }

  public Fixed hashing(String dataset, String hash) {
    return new Fixed(
        pins, descriptions, datasets.with(dataset, hash), allowsDeprecated, shadowsGuard);
  }
}
