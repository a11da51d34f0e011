package dev.writ.verify;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A passage that claims can cite. Immutable. Verification knows those in a member {@code evidence}
 * that no model wrote.
 */
public final class Evidence implements Json.Convertible {
  private final JsonObject json;

  private Evidence(JsonObject json) {
    this.json = json;
  }

  /**
   * A passage, with the hash of its text. The source says where it is from, such as a file's path.
   */
  public static Evidence of(String id, String source, String text) {
    return new Evidence(
        Json.object()
            .with("id", id)
            .with("source", source)
            .with("text", text)
            .with("hash", hashOf(text)));
  }

  /**
   * The evidence that {@link #toJson} wrote. Its hash is taken as given: a baseline rule checks it.
   *
   * @throws WritException {@code invalid_json}
   */
  public static Evidence fromJson(JsonValue json) {
    Evidence evidence = new Evidence(json.asObject());
    List.of("id", "source", "text", "hash").forEach(evidence::member);
    return evidence;
  }

  /** The well-formed evidence in a value's member {@code evidence}. */
  public static List<Evidence> in(JsonValue value) {
    if (!(value instanceof JsonObject object
        && object.members().get("evidence") instanceof JsonArray list)) {
      return List.of();
    }
    return list.items().stream()
        .filter(
            item ->
                item instanceof JsonObject fields
                    && Stream.of("id", "source", "text", "hash")
                        .allMatch(name -> fields.members().get(name) instanceof JsonString))
        .map(Evidence::fromJson)
        .toList();
  }

  /** The JSON Schema of one piece of evidence. */
  public static JsonValue schema() {
    Map<String, String> text = Map.of("type", "string");
    return Json.object()
        .with("type", "object")
        .with("required", List.of("id", "source", "text", "hash"))
        .with(
            "properties",
            Map.of(
                "id",
                text,
                "source",
                text,
                "text",
                text,
                "hash",
                text,
                "about",
                Map.of("type", "object")));
  }

  /** The {@linkplain JsonValue#digest digest} of a text as a JSON string. */
  public static String hashOf(String text) {
    return new JsonString(text).digest();
  }

  /** What claims call it. */
  public String id() {
    return member("id");
  }

  /** Where it is from. */
  public String source() {
    return member("source");
  }

  /** The passage. */
  public String text() {
    return member("text");
  }

  /** The hash that it says its text has. */
  public String hash() {
    return member("hash");
  }

  /** What else is known of it, such as its dataset, retrieval contract and score. */
  public JsonObject about() {
    return json.find("about").orElse(JsonObject.EMPTY).asObject();
  }

  /** A copy with those details. */
  public Evidence about(JsonObject details) {
    return new Evidence(json.with("about", details.members().isEmpty() ? null : details));
  }

  private String member(String name) {
    return json.get(name).asText();
  }

  @Override
  public JsonObject toJson() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Evidence that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
