package dev.writ.model;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites a JSON Schema into forms that every provider takes outside its strict mode. */
final class PortableSchema {
  private static final List<String> CHOICES = List.of("anyOf", "oneOf");

  /** OpenAI refuses each of these at the root, and Anthropic the first three. */
  private static final List<String> NOT_AT_THE_ROOT =
      List.of("anyOf", "oneOf", "allOf", "not", "enum", "const", "$ref");

  private static final Set<String> HOLD_NAMED_SCHEMAS =
      Set.of("properties", "patternProperties", "dependentSchemas", "$defs", "definitions");
  private static final Set<String> HOLD_SCHEMAS =
      Set.of(
          "items",
          "prefixItems",
          "additionalItems",
          "unevaluatedItems",
          "contains",
          "additionalProperties",
          "unevaluatedProperties",
          "propertyNames",
          "anyOf",
          "oneOf",
          "allOf",
          "not",
          "if",
          "then",
          "else");

  /**
   * OpenAI compiles a pattern with Python's engine. That lacks Unicode properties, quoting, POSIX
   * classes and RE2's form of flags and named groups.
   */
  private static final Pattern UNCOMMON_SYNTAX =
      Pattern.compile("\\\\[pPQzC]|\\\\x\\{|\\(\\?(?!:)|\\[:\\^?[a-z]+:]");

  private static final Pattern DEFINITION = Pattern.compile("#/(\\$defs|definitions)/([^/]+)");

  private final JsonObject root;
  private final Set<JsonValue> visited = new HashSet<>();

  /** For each property, the schemas that the parts of the root give it. */
  private final Map<String, Set<JsonValue>> variants = new HashMap<>();

  private final Set<JsonValue> required = new LinkedHashSet<>();

  private PortableSchema(JsonObject root) {
    this.root = root;
  }

  static JsonValue of(JsonObject schema) {
    boolean plain = NOT_AT_THE_ROOT.stream().noneMatch(schema.members()::containsKey);
    return rewrite(plain ? schema : new PortableSchema(schema).flatten());
  }

  /** One object with the properties of all the root's parts. */
  private JsonObject flatten() {
    collect(root, true);
    Map<String, JsonValue> properties = new HashMap<>();
    if (!root.find("additionalProperties").equals(Optional.of(Json.from(false)))) {
      variants.forEach(
          (name, schemas) ->
              properties.put(
                  name,
                  schemas.size() == 1
                      ? schemas.iterator().next()
                      : Json.object().with("anyOf", List.copyOf(schemas))));
    }
    properties.putAll(named(root, "properties"));
    return describe(root, NOT_AT_THE_ROOT)
        .with("type", "object")
        .with("properties", properties)
        .with("required", required.isEmpty() ? null : List.copyOf(required));
  }

  /** A part that does not {@code always} apply is one of a choice, and so can require nothing. */
  private void collect(JsonValue part, boolean always) {
    if (!(part instanceof JsonObject schema) || !visited.add(part)) {
      return;
    }
    named(schema, "properties")
        .forEach(
            (name, member) ->
                variants.computeIfAbsent(name, unused -> new LinkedHashSet<>()).add(member));
    if (always) {
      required.addAll(listed(schema, "required"));
    }
    Matcher target = DEFINITION.matcher(text(schema, "$ref"));
    if (target.matches()) {
      collect(named(root, target.group(1)).getOrDefault(target.group(2), JsonObject.EMPTY), always);
    }
    listed(schema, "allOf").forEach(each -> collect(each, always));
    CHOICES.forEach(choice -> listed(schema, choice).forEach(each -> collect(each, false)));
  }

  private static JsonValue rewrite(JsonValue value) {
    if (value instanceof JsonArray list) {
      return JsonArray.of(list.items().stream().map(PortableSchema::rewrite).toList());
    }
    if (!(value instanceof JsonObject schema)) {
      return value;
    }
    Map<String, JsonValue> keywords = new HashMap<>(schema.members());
    keywords.replaceAll(
        (keyword, member) -> {
          if (HOLD_NAMED_SCHEMAS.contains(keyword) && member instanceof JsonObject byName) {
            Map<String, JsonValue> schemas = new HashMap<>(byName.members());
            schemas.replaceAll((name, each) -> rewrite(each));
            return JsonObject.of(schemas);
          }
          return HOLD_SCHEMAS.contains(keyword) ? rewrite(member) : member;
        });
    return withLoneReference(withItems(withCommonPatterns(JsonObject.of(keywords))));
  }

  private static JsonObject withCommonPatterns(JsonObject schema) {
    List<String> moved = new ArrayList<>();
    String pattern = text(schema, "pattern");
    // llama.cpp refuses a pattern that is not anchored at both ends.
    if (UNCOMMON_SYNTAX.matcher(pattern).find()
        || !pattern.startsWith("^")
        || !pattern.endsWith("$")) {
      moved.add("pattern");
    }
    if (named(schema, "patternProperties").keySet().stream()
        .anyMatch(UNCOMMON_SYNTAX.asPredicate())) {
      moved.addAll(List.of("patternProperties", "additionalProperties"));
    }
    return describe(schema, moved);
  }

  private static JsonObject withItems(JsonObject schema) {
    JsonValue items = schema.members().get("items");
    if (items instanceof JsonArray tuple) { // That is how drafts before 2020-12 write prefixItems.
      return schema.with("prefixItems", tuple).with("items", JsonObject.EMPTY);
    }
    boolean isArray =
        text(schema, "type").equals("array") || listed(schema, "type").contains(Json.from("array"));
    return isArray && items == null ? schema.with("items", JsonObject.EMPTY) : schema;
  }

  /** A choice of one schema means the same as that schema, and may have siblings. */
  private static JsonObject withLoneReference(JsonObject schema) {
    if (schema.find("$ref").isEmpty() || schema.members().size() == 1) {
      return schema;
    }
    return describe(schema, List.of("anyOf"))
        .with("$ref", null)
        .with("anyOf", List.of(Json.object().with("$ref", schema.get("$ref"))));
  }

  /** Moves whichever of these keywords the schema has into its description. */
  private static JsonObject describe(JsonObject schema, List<String> keywords) {
    Map<String, JsonValue> moved = new HashMap<>(schema.members());
    moved.keySet().retainAll(keywords);
    if (moved.isEmpty()) {
      return schema;
    }
    Map<String, JsonValue> kept = new HashMap<>(schema.members());
    kept.keySet().removeAll(keywords);
    return JsonObject.of(kept)
        .with("description", (text(schema, "description") + " " + JsonObject.of(moved)).strip());
  }

  private static Map<String, JsonValue> named(JsonObject schema, String keyword) {
    return schema.members().get(keyword) instanceof JsonObject named ? named.members() : Map.of();
  }

  private static List<JsonValue> listed(JsonObject schema, String keyword) {
    return schema.members().get(keyword) instanceof JsonArray list ? list.items() : List.of();
  }

  private static String text(JsonObject schema, String keyword) {
    return schema.members().get(keyword) instanceof JsonString text ? text.value() : "";
  }
}
