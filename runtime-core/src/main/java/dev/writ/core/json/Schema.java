package dev.writ.core.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import shaded.writ.networknt.schema.SchemaLocation;
import shaded.writ.networknt.schema.SchemaRegistry;
import shaded.writ.networknt.schema.SchemaRegistryConfig;
import shaded.writ.networknt.schema.SpecificationVersion;
import shaded.writ.networknt.schema.path.NodePath;
import shaded.writ.networknt.schema.regex.RegularExpression;

/**
 * A JSON Schema, 2020-12 unless it names another draft. Thread-safe. Patterns run in linear time,
 * and a reference to anything outside the schema is refused, never fetched.
 */
public final class Schema {
  /** What the keyword {@code type} can name. */
  public static final Set<String> TYPES =
      Set.of("array", "boolean", "integer", "null", "number", "object", "string");

  private final JsonValue document;
  private final @Nullable PlainSchema plain;
  private volatile shaded.writ.networknt.schema.@Nullable Schema compiled;

  private Schema(JsonValue document) {
    this.document = document;
    this.plain = PlainSchema.of(document);
  }

  /**
   * A schema that somebody wrote.
   *
   * @throws WritException {@code invalid_json}, with what {@link #faults} finds
   */
  public static Schema of(JsonValue document) {
    Schema schema = new Schema(document);
    List<Violation> faults = schema.plain != null ? List.of() : faults(document);
    if (!faults.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_JSON, "Not a valid JSON Schema: " + Violation.describe(faults));
    }
    return schema;
  }

  /** A schema that was generated or has been checked before. It is compiled on first use. */
  public static Schema trusted(JsonValue document) {
    return new Schema(document);
  }

  /** Why a document is not a usable schema; empty if it is one. */
  public static List<Violation> faults(JsonValue document) {
    if (PlainSchema.of(document) != null) {
      return List.of();
    }
    Optional<SpecificationVersion> draft = draft(document);
    if (draft.isEmpty()) {
      return List.of(new Violation("$schema", "expected the address of a JSON Schema draft"));
    }
    List<Violation> faults =
        validate(
            Validator.REGISTRY.getSchema(SchemaLocation.of(draft.get().getDialectId())), document);
    if (!faults.isEmpty()) {
      return faults;
    }
    try {
      Validator.REGISTRY.getSchema(Binding.tree(document)).initializeValidators();
      return List.of();
    } catch (RuntimeException e) {
      return List.of(new Violation("", String.valueOf(e.getMessage()).replaceFirst("\\.$", "")));
    }
  }

  private static Optional<SpecificationVersion> draft(JsonValue document) {
    if (document instanceof JsonObject object
        && object.members().get("$schema") instanceof JsonString named) {
      return Arrays.stream(SpecificationVersion.values())
          .filter(draft -> bare(draft.getDialectId()).equals(bare(named.value())))
          .findAny();
    }
    return Optional.of(SpecificationVersion.DRAFT_2020_12);
  }

  /** Schemas in the wild differ in the scheme and the empty fragment of a draft's address. */
  private static String bare(String address) {
    return address.replaceAll("^https?:|#$", "");
  }

  public JsonValue document() {
    return document;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema schema && document.equals(schema.document);
  }

  @Override
  public int hashCode() {
    return document.hashCode();
  }

  /** Every way in which the value does not fit. */
  public List<Violation> check(JsonValue value) {
    if (plain != null && plain.accepts(value)) {
      return List.of();
    }
    shaded.writ.networknt.schema.Schema schema = compiled;
    if (schema == null) {
      schema = Validator.REGISTRY.getSchema(Binding.tree(document));
      compiled = schema;
    }
    return validate(schema, value);
  }

  private static List<Violation> validate(
      shaded.writ.networknt.schema.Schema schema, JsonValue value) {
    try {
      return schema.validate(Binding.tree(value)).stream()
          .map(error -> new Violation(path(error.getInstanceLocation()), message(error)))
          .distinct()
          .toList();
    } catch (StackOverflowError e) {
      return List.of(new Violation("", "the schema refers to itself without end"));
    } catch (RuntimeException e) {
      return List.of(new Violation("", "the schema cannot be applied: " + e.getMessage()));
    }
  }

  /** The library's own words about a bad pattern name a syntax that is not the one used here. */
  private static String message(shaded.writ.networknt.schema.Error error) {
    return "format.regex".equals(error.getMessageKey())
        ? "expected a pattern in RE2 syntax, which has no look-around or back-references"
        : error.getMessage();
  }

  private static String path(NodePath location) {
    String path = "";
    for (int i = 0; i < location.getNameCount(); i++) {
      Object step = location.getElement(i);
      path =
          step instanceof Integer index
              ? JsonPaths.item(path, index)
              : JsonPaths.member(path, step.toString());
    }
    return path;
  }

  /** Loads the library only when a schema has something to check. */
  private static final class Validator {
    static final SchemaRegistry REGISTRY =
        SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry ->
                registry
                    .dialectRegistry(Formats.dialects())
                    .schemaRegistryConfig(
                        SchemaRegistryConfig.builder()
                            .locale(Locale.ROOT)
                            .formatAssertionsEnabled(true)
                            .regularExpressionFactory(Validator::pattern)
                            .build())
                    .schemaLoader(
                        loader ->
                            loader
                                .fetchRemoteResources(false)
                                .allow(
                                    iri ->
                                        iri.toString()
                                            .matches(
                                                "https?://json-schema\\.org/.*|classpath:draft.*"))));

    private static RegularExpression pattern(String regex) {
      com.google.re2j.Pattern pattern = Patterns.compile(regex);
      return text -> pattern.matcher(text).find();
    }
  }
}
