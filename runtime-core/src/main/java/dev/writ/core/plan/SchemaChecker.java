package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks the schemas that a manifest holds. JSON Schema ignores a keyword that it does not know, so
 * a misspelt one would check nothing; here it is an error.
 */
final class SchemaChecker {
  private static final Set<String> NAMED_SCHEMAS =
      words("$defs definitions dependentSchemas patternProperties properties");
  private static final Set<String> SCHEMAS =
      words(
          """
          additionalProperties allOf anyOf contains contentSchema else if items not oneOf
          prefixItems propertyNames then unevaluatedItems unevaluatedProperties\
          """);
  private static final Set<String> OTHERS =
      words(
          """
          $anchor $comment $dynamicAnchor $dynamicRef $id $ref $schema const contentEncoding
          contentMediaType default dependentRequired deprecated description enum examples
          exclusiveMaximum exclusiveMinimum format maxContains maxItems maxLength maxProperties
          maximum minContains minItems minLength minProperties minimum multipleOf pattern readOnly
          required title type uniqueItems writeOnly\
          """);
  private static final Set<String> KEYWORDS =
      Stream.of(NAMED_SCHEMAS, SCHEMAS, OTHERS)
          .flatMap(Set::stream)
          .collect(Collectors.toUnmodifiableSet());

  /** Many steps share one schema, and the library takes its time over each. */
  private final Map<JsonValue, List<Violation>> faults = new HashMap<>();

  /** Reports what is wrong with a schema and its default. */
  void check(Field schema) {
    if (!(schema.value() instanceof JsonObject || schema.value() instanceof JsonBoolean)) {
      schema.expected("a JSON Schema, such as {type: string}");
      return;
    }
    // Another draft has other keywords. Where the walk objects, the library would only repeat it.
    if (schema.find("$schema").isEmpty() && !schema.passes(() -> walk(schema))) {
      return;
    }
    List<Violation> found = faults.computeIfAbsent(schema.value(), Schema::faults);
    schema.report("Not a valid JSON Schema: ", found);
    if (found.isEmpty() && schema.has("default")) {
      Field preset = schema.at("default");
      List<Violation> misfits = Schema.trusted(schema.value()).check(preset.value());
      preset.report("The default does not fit its schema: ", misfits);
    }
  }

  /**
   * The schemas of a mapping, by name. One that is at fault is reported, and then allows anything.
   */
  Map<String, Schema> named(Field section) {
    return PlanValue.mapValues(
        Compiler.named(section),
        schema ->
            Schema.trusted(schema.passes(() -> check(schema)) ? schema.value() : JsonObject.EMPTY));
  }

  /** Holds a value to the whole of a schema, which is possible only if it has no template. */
  static void checkConstant(Field value, Schema schema) {
    if (!Template.appearsIn(value.value().toString())) {
      value.report("Does not fit its schema: ", schema.check(value.value()));
    }
  }

  private static void walk(Field schema) {
    if (schema.value() instanceof JsonObject && schema.passes(() -> checkKeywords(schema))) {
      checkValues(schema);
    }
  }

  private static void checkKeywords(Field schema) {
    for (Map.Entry<String, Field> member : schema.members().entrySet()) {
      String keyword = member.getKey();
      Field value = member.getValue();
      if (keyword.equals("type")) {
        oneOrMany(value).forEach(type -> type.oneOf("type", Schema.TYPES));
      } else if (SCHEMAS.contains(keyword)) {
        oneOrMany(value).forEach(SchemaChecker::walk);
      } else if (NAMED_SCHEMAS.contains(keyword)) {
        value.members().values().forEach(SchemaChecker::walk);
      } else if (!OTHERS.contains(keyword) && !keyword.startsWith("x-")) {
        schema.key(keyword).unknown("schema keyword", keyword, KEYWORDS);
      }
    }
  }

  /** Catches the unquoted {@code 1.10} among the values of a string, which nothing could equal. */
  private static void checkValues(Field schema) {
    List<Field> values = new ArrayList<>(schema.items("enum"));
    schema.find("const").ifPresent(values::add);
    schema.find("default").ifPresent(values::add);
    values.forEach(Shape.of(schema.value())::checkValue);
  }

  private static List<Field> oneOrMany(Field field) {
    return field.value() instanceof JsonArray ? field.items() : List.of(field);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+", -1));
  }
}
