package dev.writ.verify;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement with what supports it. Immutable. Verification checks those in an output's member
 * {@code claims}.
 *
 * <p>The baseline rules run after a call or a {@code value} step whose output has claims. They also
 * run as the step {@code writ.verify} at the end of a run that has artifacts, or claims in its
 * outputs. Each name begins with {@code writ.}, and the rule fails in these cases:
 *
 * <ul>
 *   <li>{@code claims.evidence}: a claim cites nothing, or cites evidence or rests on a claim that
 *       does not exist. The evidence must come from this step or an earlier one.
 *   <li>{@code claims.quotes}: a quote does not occur in its evidence. Only white space and the
 *       composition of accents may differ.
 *   <li>{@code claims.hashes}: cited evidence does not have its hash, or the output shows evidence
 *       that no source gave.
 *   <li>{@code claims.ids}: two claims share an id, or a cited id belongs to different evidence.
 *   <li>{@code claims.confidence}: a confidence is not from 0 to 1.
 *   <li>{@code claims.circularity}: claims rest on each other.
 *   <li>{@code claims.contradiction}: one statement is another with a negation, in English, German
 *       or Chinese.
 *   <li>{@code artifacts.intact}: an artifact is missing, or no longer has its digest.
 * </ul>
 */
public final class Claim implements Json.Convertible {
  private final JsonObject json;

  /** A span of evidence. */
  public sealed interface Citation permits CitationValue {
    /** The evidence's id. */
    String evidence();

    /** Text that must occur in it exactly. */
    String quote();

    /** The evidence's hash when it was cited; empty where a model made the citation. */
    Optional<String> hash();
  }

  private record CitationValue(String evidence, String quote, Optional<String> hash)
      implements Citation {}

  private Claim(JsonObject json) {
    this.json = json;
  }

  /** A claim that cites nothing yet. Confidence is from 0 to 1. */
  public static Claim of(String id, String statement, BigDecimal confidence) {
    return new Claim(
        Json.object()
            .with("id", id)
            .with("statement", statement)
            .with("confidence", confidence)
            .with("citations", List.of()));
  }

  /**
   * The claim that {@link #toJson} or a model wrote.
   *
   * @throws WritException {@code invalid_json}
   */
  public static Claim fromJson(JsonValue json) {
    Claim claim = new Claim(json.asObject());
    claim.id();
    claim.statement();
    claim.confidence();
    claim.citations();
    claim.supportedBy();
    return claim;
  }

  /**
   * Whether a value has a member {@code claims} in which something has a {@code statement} and
   * {@code citations}.
   */
  public static boolean occurIn(JsonValue value) {
    return value instanceof JsonObject object
        && object.members().get("claims") instanceof JsonArray list
        && list.items().stream()
            .anyMatch(
                item ->
                    item instanceof JsonObject claim
                        && claim.members().keySet().containsAll(List.of("statement", "citations")));
  }

  /**
   * The claims that {@linkplain #occurIn occur in} a value.
   *
   * @throws WritException {@code invalid_json} if one is malformed
   */
  public static List<Claim> in(JsonValue value) {
    return occurIn(value)
        ? value.asObject().get("claims").asList().stream().map(Claim::fromJson).toList()
        : List.of();
  }

  /**
   * The JSON Schema of one claim, as a model should write it. Every provider's strict mode takes
   * it.
   */
  public static JsonValue schema() {
    JsonObject text = Json.object().with("type", "string");
    JsonObject list = Json.object().with("type", "array");
    JsonObject citation =
        object(
            Map.of(
                "evidence", text.with("description", "The id of the evidence"),
                "quote", text.with("description", "Words copied exactly from that evidence")));
    return object(
        Map.of(
            "id", text,
            "statement", text,
            "confidence", Json.object().with("type", "number").with("description", "From 0 to 1"),
            "citations", list.with("items", citation),
            "supportedBy",
                list.with("items", text)
                    .with("description", "The ids of other claims that this one follows from")));
  }

  private static JsonObject object(Map<String, JsonObject> properties) {
    return Json.object()
        .with("type", "object")
        .with("properties", properties)
        .with("required", properties.keySet().stream().sorted().toList());
  }

  /** Unique among the claims of one output. */
  public String id() {
    return json.get("id").asText();
  }

  /** What it says. */
  public String statement() {
    return json.get("statement").asText();
  }

  /** How sure its author is. */
  public BigDecimal confidence() {
    return json.get("confidence").asNumber();
  }

  /** What it cites. */
  public List<Citation> citations() {
    return json.get("citations").asList().stream()
        .map(JsonValue::asObject)
        .<Citation>map(
            cited ->
                new CitationValue(
                    cited.get("evidence").asText(),
                    cited.get("quote").asText(),
                    cited.find("hash").map(JsonValue::asText)))
        .toList();
  }

  /** A copy that cites this too. */
  public Claim citing(Evidence evidence, String quote) {
    List<JsonValue> citations = new ArrayList<>(json.get("citations").asList());
    citations.add(
        Json.object()
            .with("evidence", evidence.id())
            .with("quote", quote)
            .with("hash", evidence.hash()));
    return new Claim(json.with("citations", citations));
  }

  /** The ids of the claims that it follows from. */
  public List<String> supportedBy() {
    return json.find("supportedBy").map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }

  /** A copy that follows from these claims. */
  public Claim supportedBy(String first, String... others) {
    return new Claim(
        json.with("supportedBy", Stream.concat(Stream.of(first), Stream.of(others)).toList()));
  }

  @Override
  public JsonObject toJson() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Claim that && json.equals(that.json);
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
