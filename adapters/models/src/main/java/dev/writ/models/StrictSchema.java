package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A schema rewritten for a provider's strict mode. Nothing valid is ever ruled out: an open object
 * is not closed and an optional property is not made required. A bound that the provider cannot
 * enforce moves into the description, and Writ still checks it, so what is accepted stays the same.
 */
final class StrictSchema {
  private static final Set<String> STRUCTURE =
      Set.of(
          "type",
          "properties",
          "required",
          "additionalProperties",
          "items",
          "anyOf",
          "enum",
          "$ref",
          "$defs",
          "title",
          "description");
  private static final Set<String> CONSTRAINTS =
      Set.of(
          "minimum",
          "maximum",
          "exclusiveMinimum",
          "exclusiveMaximum",
          "multipleOf",
          "minLength",
          "maxLength",
          "pattern",
          "format",
          "x-format",
          "minItems",
          "maxItems",
          "uniqueItems",
          "minProperties",
          "maxProperties",
          "default",
          "examples");
  private static final String DEFINITIONS = "#/$defs/";

  // OpenAI's limits. The others publish none, and refuse what they find too complex.
  private static final int MAX_DEPTH = 10;
  private static final int MAX_PROPERTIES = 5000;
  private static final int MAX_ENUM_VALUES = 1000;
  private static final int MAX_BYTES = 120_000;

  private final Dialect dialect;
  private final ObjectNode tree;
  private int properties;
  private int enumValues;
  private int optional;
  private int unions;

  private StrictSchema(Dialect dialect, ObjectNode tree) {
    this.dialect = dialect;
    this.tree = tree;
  }

  static Optional<StrictSchema> of(JsonValue schema, Dialect dialect) {
    StrictSchema strict = new StrictSchema(dialect, Schemas.ordered(schema));
    boolean fits =
        schema.byteSize() <= MAX_BYTES
            && strict.fit(strict.tree, 1)
            && strict.properties <= MAX_PROPERTIES
            && strict.enumValues <= MAX_ENUM_VALUES
            && (dialect.allowsRecursion() || !strict.isRecursive());
    return fits ? Optional.of(strict) : Optional.empty();
  }

  ObjectNode tree() {
    return tree;
  }

  /** How many properties are not required. */
  int optional() {
    return optional;
  }

  /** How many values have a choice of types. */
  int unions() {
    return unions;
  }

  private boolean fit(JsonNode schema, int depth) {
    if (!(schema instanceof ObjectNode node) || depth > MAX_DEPTH) {
      return false;
    }
    if (node.has("$ref")) {
      String target = Wire.text(node.path("$ref"));
      return node.size() == 1
          && (target.equals("#")
              || (target.startsWith(DEFINITIONS)
                  && tree.path("$defs").has(target.substring(DEFINITIONS.length()))));
    }
    if (!fitKeywords(node) || node.has("type") == node.has("anyOf")) {
      return false;
    }
    enumValues += node.path("enum").size();
    unions += node.has("anyOf") || node.path("type").isArray() ? 1 : 0;
    return node.path("enum").valueStream().noneMatch(JsonNode::isContainerNode)
        && (hasType(node, "object") ? fitObject(node, depth) : !node.has("properties"))
        && (!hasType(node, "array") || fit(node.path("items"), depth + 1))
        && node.path("anyOf").valueStream().allMatch(choice -> fit(choice, depth))
        && node.path("$defs").valueStream().allMatch(definition -> fit(definition, depth));
  }

  private boolean fitKeywords(ObjectNode node) {
    node.remove(List.of("$schema", "$comment"));
    if (node.has("const") && !node.has("enum")) {
      node.putArray("enum").add(node.remove("const"));
    }
    ObjectNode unenforced = Wire.object();
    for (String keyword : node.propertyStream().map(Map.Entry::getKey).toList()) {
      if (CONSTRAINTS.contains(keyword)) {
        if (!dialect.enforces(keyword, Wire.text(node.path(keyword)))) {
          unenforced.set(keyword, node.remove(keyword));
        }
      } else if (!STRUCTURE.contains(keyword)) {
        return false;
      }
    }
    if (!unenforced.isEmpty()) {
      node.put("description", (Wire.text(node.path("description")) + " " + unenforced).strip());
    }
    return true;
  }

  private boolean fitObject(ObjectNode node, int depth) {
    ObjectNode members = node.withObjectProperty("properties");
    JsonNode required = node.withArrayProperty("required");
    JsonNode others = node.path("additionalProperties");
    boolean closed = others.isBoolean() && !others.booleanValue();
    properties += members.size();
    optional += members.size() - required.size();
    return (closed
            || (dialect.allowsOpenObjects() && others.isObject() && fit(others, depth + 1))
            || (dialect.allowsOpenObjects() && !others.isObject() && !members.isEmpty()))
        && required.valueStream().allMatch(name -> members.has(name.asText()))
        && (dialect.allowsOptionalProperties() || required.size() == members.size())
        && members.valueStream().allMatch(member -> fit(member, depth + 1));
  }

  private static boolean hasType(JsonNode node, String type) {
    return Stream.concat(Stream.of(node.path("type")), node.path("type").valueStream())
        .anyMatch(name -> Wire.text(name).equals(type));
  }

  /** Strikes out definitions that lead to no remaining one. Whatever is left is on a cycle. */
  private boolean isRecursive() {
    Map<String, List<String>> remaining = new HashMap<>();
    tree.path("$defs")
        .forEachEntry(
            (name, schema) -> remaining.put(DEFINITIONS + name, schema.findValuesAsText("$ref")));
    boolean struck = true;
    while (struck) {
      struck =
          remaining
              .values()
              .removeIf(targets -> targets.stream().noneMatch(remaining::containsKey));
    }
    return !remaining.isEmpty() || tree.findValuesAsText("$ref").contains("#");
  }
}
