package dev.writ.core.json;

import static dev.writ.core.json.JsonValues.keys;
import static dev.writ.core.json.JsonValues.objectOrEmpty;
import static dev.writ.core.json.JsonValues.oneOrMany;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells an additive change of a schema from one that could alter what a call means. An input may
 * accept more than it did, an output may promise more, and either may gain members. A change that
 * this class does not understand counts as breaking.
 */
public final class SchemaChanges {
  private static final Set<String> WORDS =
      Set.of("description", "title", "examples", "deprecated", "$comment");
  private static final Set<String> DEFINITIONS = Set.of("$defs", "definitions");
  private static final JsonValue NULL_TYPE = Json.from("null");

  private final JsonValue thenRoot;
  private final JsonValue nowRoot;
  private final boolean isInput;
  private final boolean wordsCount;

  /** The pairs that are being compared or were found to fit, so that recursion ends. */
  private final Set<List<JsonValue>> assumed = new HashSet<>();

  private SchemaChanges(Schema then, Schema now, boolean isInput, boolean wordsCount) {
    this.thenRoot = then.document();
    this.nowRoot = now.document();
    this.isInput = isInput;
    this.wordsCount = wordsCount;
  }

  /**
   * The first breaking change of an input's schema.
   *
   * @param wordsCount whether a changed description is one
   */
  public static Optional<Change> ofInput(Schema then, Schema now, boolean wordsCount) {
    return new SchemaChanges(then, now, true, wordsCount).first("input");
  }

  /** The first breaking change of a result's schema. */
  public static Optional<Change> ofOutput(Schema then, Schema now) {
    return new SchemaChanges(then, now, false, false).first("output");
  }

  private Optional<Change> first(String path) {
    return thenRoot.equals(nowRoot) ? Optional.empty() : compare(path, thenRoot, nowRoot);
  }

  private Optional<Change> compare(String path, JsonValue before, JsonValue after) {
    JsonValue then = resolve(before, thenRoot);
    JsonValue now = resolve(after, nowRoot);
    if (!(then instanceof JsonObject old && now instanceof JsonObject today)) {
      return (isInput ? then : now).equals(Json.from(false))
          ? Optional.empty()
          : Optional.of(new Change(path, then, now));
    } else if (!assumed.add(List.of(then, now))) {
      return Optional.empty();
    }
    for (String keyword : keys(old, today)) {
      Optional<Change> change = keyword(path, keyword, old, today);
      if (change.isPresent()) {
        assumed.remove(List.of(then, now));
        return change;
      }
    }
    return Optional.empty();
  }

  private Optional<Change> keyword(
      String parent, String keyword, JsonObject old, JsonObject today) {
    String path = JsonPaths.member(parent, keyword);
    JsonValue then = old.members().get(keyword);
    JsonValue now = today.members().get(keyword);
    // The wide schema must accept whatever the narrow one does.
    JsonObject wide = isInput ? today : old;
    JsonObject narrow = isInput ? old : today;
    if (keyword.equals("properties")) {
      return properties(path, objectOrEmpty(old, keyword), objectOrEmpty(today, keyword));
    } else if (keyword.equals("required")) {
      return oneOrMany(wide, keyword).stream()
          .filter(name -> !oneOrMany(narrow, keyword).contains(name))
          .findFirst()
          .map(
              name ->
                  new Change(
                      JsonPaths.member(JsonPaths.member(parent, "properties"), name.asText()),
                      isInput ? null : Json.from("required"),
                      Json.from(isInput ? "required" : "optional")));
    } else if (then != null && now != null) {
      if (Set.of("items", "additionalProperties").contains(keyword)
          && !(then instanceof JsonArray || now instanceof JsonArray)) {
        return compare(path, then, now);
      } else if (Set.of("anyOf", "oneOf", "allOf").contains(keyword)) {
        return branches(path, keyword, then.asList(), now.asList());
      }
    }
    return fits(keyword, wide, narrow)
        ? Optional.empty()
        : Optional.of(new Change(path, then, now));
  }

  private Optional<Change> properties(String path, JsonObject then, JsonObject now) {
    for (String name : new TreeSet<>(then.members().keySet())) {
      String member = JsonPaths.member(path, name);
      Optional<Change> change =
          now.members().containsKey(name)
              ? compare(member, then.get(name), now.get(name))
              : Optional.of(new Change(member, then.get(name), null));
      if (change.isPresent()) {
        return change;
      }
    }
    return Optional.empty();
  }

  /** An input may gain alternatives after those that it had. */
  private Optional<Change> branches(
      String path, String keyword, List<JsonValue> then, List<JsonValue> now) {
    if (then.size() != now.size()
        && !(isInput && keyword.equals("anyOf") && then.size() < now.size())) {
      return Optional.of(new Change(path, JsonArray.of(then), JsonArray.of(now)));
    }
    return IntStream.range(0, then.size())
        .mapToObj(i -> compare(JsonPaths.item(path, i), then.get(i), now.get(i)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private boolean fits(String keyword, JsonObject wide, JsonObject narrow) {
    JsonValue loose = wide.members().get(keyword);
    JsonValue tight = narrow.members().get(keyword);
    if (DEFINITIONS.contains(keyword) || (WORDS.contains(keyword) && !wordsCount)) {
      return true;
    } else if (Objects.equals(loose, tight)) {
      // What a reference in here points to is compared nowhere else, so it must be as it was.
      boolean refers = keyword.equals("$ref") || String.valueOf(loose).contains("\"$ref\"");
      return !refers
          || DEFINITIONS.stream()
              .allMatch(
                  key ->
                      objectOrEmpty(thenRoot.asObject(), key)
                          .equals(objectOrEmpty(nowRoot.asObject(), key)));
    } else if ((loose == null && !isInput) || spellsOutTheBinding(keyword, wide, narrow)) {
      return true;
    }
    return switch (keyword) {
      case "type" ->
          loose != null
              && tight != null
              && addsOnlyNull(oneOrMany(wide, keyword), oneOrMany(narrow, keyword));
      case "enum", "const" ->
          loose == null
              || (!choices(narrow).isEmpty() && choices(wide).containsAll(choices(narrow)));
      case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties" ->
          loose == null || isAtMost(loose, tight);
      case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties" ->
          loose == null || isAtMost(tight, loose);
      case "pattern", "format", "multipleOf", "uniqueItems", "items", "additionalProperties" ->
          loose == null;
      default -> false;
    };
  }

  /**
   * Writ 0.1.0 left a map's keys, and a number's form as text, out of the schemas of the same
   * types.
   */
  private boolean spellsOutTheBinding(String keyword, JsonObject wide, JsonObject narrow) {
    boolean numberAsText =
        wide.find("pattern").equals(Optional.of(Json.from(ScalarSchemas.NUMBER_AS_TEXT)))
            && oneOrMany(wide, "type").containsAll(oneOrMany(narrow, "type"))
            && !oneOrMany(narrow, "type").contains(Json.from("string"));
    return isInput
        && (keyword.equals("propertyNames")
            ? narrow.find(keyword).isEmpty()
            : numberAsText && Set.of("type", "pattern").contains(keyword));
  }

  private static boolean addsOnlyNull(List<JsonValue> wide, List<JsonValue> narrow) {
    return wide.containsAll(narrow)
        && wide.stream().allMatch(type -> type.equals(NULL_TYPE) || narrow.contains(type));
  }

  private static boolean isAtMost(@Nullable JsonValue low, @Nullable JsonValue high) {
    return low instanceof JsonNumber left
        && high instanceof JsonNumber right
        && left.value().compareTo(right.value()) <= 0;
  }

  private static List<JsonValue> choices(JsonObject schema) {
    JsonValue only = schema.members().get("const");
    return only == null ? oneOrMany(schema, "enum") : List.of(only);
  }

  /**
   * The schema with what it refers to in its own document put in place of the reference. A type
   * that a record comes to use twice moves to the definitions, which changes nothing.
   */
  static JsonValue resolve(JsonValue schema, JsonValue root) {
    if (schema.equals(Json.from(true))) {
      return JsonObject.EMPTY;
    }
    if (!(schema instanceof JsonObject own
        && own.members().get("$ref") instanceof JsonString reference
        && (reference.value().equals("#") || reference.value().startsWith("#/")))) {
      return schema;
    }
    if (!(target(reference.value(), root) instanceof JsonObject found)) {
      return schema;
    }
    Map<String, JsonValue> merged = new HashMap<>(found.members());
    for (Map.Entry<String, JsonValue> beside : own.with("$ref", null).members().entrySet()) {
      JsonValue hidden = merged.put(beside.getKey(), beside.getValue());
      if (hidden != null && !hidden.equals(beside.getValue()) && !WORDS.contains(beside.getKey())) {
        return schema;
      }
    }
    return JsonObject.of(merged);
  }

  /** What a reference points to in its own document, or JSON's {@code null}. */
  static JsonValue target(String reference, JsonValue root) {
    JsonValue target = root;
    for (String key : reference.split("/", -1)) {
      if (!key.equals("#")) {
        target =
            target instanceof JsonObject parent
                ? parent.find(key).orElse(JsonNull.NULL)
                : JsonNull.NULL;
      }
    }
    return target;
  }
}
