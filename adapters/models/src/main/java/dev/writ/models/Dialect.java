package dev.writ.models;

import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;

/** The part of JSON Schema that a provider can enforce while it generates. */
enum Dialect {
  OPENAI(
      "pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems",
      "date-time time date duration email hostname ipv4 ipv6 uuid"),
  ANTHROPIC("default", "date-time time date duration email hostname uri ipv4 ipv6 uuid"),
  GEMINI("minimum maximum minItems maxItems", "date-time time date");

  private final String constraints;
  private final String formats;

  Dialect(String constraints, String formats) {
    this.constraints = constraints;
    this.formats = formats;
  }

  /** The schema in this dialect, unless that would rule out a valid value or is switched off. */
  Optional<StrictSchema> fit(JsonValue schema, Settings settings) {
    return settings.strict() ? StrictSchema.of(schema, this) : Optional.empty();
  }

  boolean enforces(String keyword, String value) {
    return keyword.equals("format")
        ? List.of(formats.split(" ")).contains(value)
        : List.of(constraints.split(" ")).contains(keyword);
  }

  boolean allowsOpenObjects() {
    return this == GEMINI;
  }

  boolean allowsOptionalProperties() {
    return this != OPENAI;
  }

  boolean allowsRecursion() {
    return this == OPENAI;
  }
}
