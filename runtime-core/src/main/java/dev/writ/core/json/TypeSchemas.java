package dev.writ.core.json;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.groups.Default;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import shaded.writ.victools.jsonschema.generator.FieldScope;
import shaded.writ.victools.jsonschema.generator.Option;
import shaded.writ.victools.jsonschema.generator.OptionPreset;
import shaded.writ.victools.jsonschema.generator.SchemaBuilder;
import shaded.writ.victools.jsonschema.generator.SchemaGenerator;
import shaded.writ.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import shaded.writ.victools.jsonschema.generator.SchemaVersion;
import shaded.writ.victools.jsonschema.module.jackson.JacksonModule;
import shaded.writ.victools.jsonschema.module.jackson.JacksonOption;
import shaded.writ.victools.jsonschema.module.jakarta.validation.JakartaValidationModule;

/**
 * Derives JSON Schemas from Java types. Runs pin these schemas, so a change in what is generated
 * for an unchanged type would block every unfinished run. A test holds the output still.
 */
public final class TypeSchemas {
  private static final ClassValue<JsonValue> SCHEMAS =
      new ClassValue<>() {
        @Override
        protected JsonValue computeValue(Class<?> type) {
          return JsonText.parse(generator().generateSchema(type).toString());
        }
      };

  private TypeSchemas() {}

  static JsonValue of(Class<?> type) {
    return type == JsonValue.class ? JsonObject.EMPTY : SCHEMAS.get(type);
  }

  /** A generator keeps state between calls, so each type gets its own. */
  private static SchemaGenerator generator() {
    SchemaGeneratorConfigBuilder config =
        new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(
                Option.FORBIDDEN_ADDITIONAL_PROPERTIES_BY_DEFAULT,
                Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES,
                Option.STANDARD_FORMATS)
            .without(Option.SCHEMA_VERSION_INDICATOR)
            .with(new JacksonShapes())
            .with(
                new JacksonModule(
                    JacksonOption.SKIP_SUBTYPE_LOOKUP,
                    JacksonOption.IGNORE_TYPE_INFO_TRANSFORM,
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY,
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE))
            .with(new JakartaValidationModule().forValidationGroups(Default.class));
    config
        .forFields()
        .withStringPatternResolver(
            field ->
                Optional.ofNullable(patternOf(field)).flatMap(Constraints::inSchema).orElse(null))
        .withDescriptionResolver(
            field ->
                Optional.ofNullable(patternOf(field))
                    .filter(pattern -> Constraints.inSchema(pattern).isEmpty())
                    .map(Constraints::inWords)
                    .orElse(null))
        .withRequiredCheck(field -> !isOptional(field))
        .withNullableCheck(
            field -> (!field.isFakeContainerItemScope() && isOptional(field)) ? true : null);
    config
        .forTypesInGeneral()
        // Fields stay in the order in which they were declared; 'required' is where that shows.
        .withPropertySorter(Comparator.comparing(unused -> 0));
    return new SchemaGenerator(config.build());
  }

  private static @Nullable Pattern patternOf(FieldScope field) {
    Pattern pattern = field.getAnnotationConsideringFieldAndGetterIfSupported(Pattern.class);
    pattern =
        pattern != null
            ? pattern
            : field.getContainerItemAnnotationConsideringFieldAndGetterIfSupported(Pattern.class);
    return pattern != null
            && field.getType().isInstanceOf(CharSequence.class)
            && Constraints.applies(pattern.groups())
        ? pattern
        : null;
  }

  /**
   * The schema of an object that has a member of each of these types. It says nothing else of them.
   */
  public static JsonObject ofMembers(Map<String, Type> types) {
    SchemaBuilder builder = generator().buildMultipleSchemaDefinitions();
    ObjectNode schema =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", "object")
            .put("additionalProperties", false);
    ObjectNode members = schema.putObject("properties");
    types.forEach(
        (name, type) ->
            members.set(
                name,
                builder.createSchemaReference(
                    type instanceof JavaType resolved
                        ? JacksonShapes.generators(resolved)
                        : type)));
    ObjectNode definitions = builder.collectDefinitions("$defs");
    return JsonText.parse(
            (definitions.isEmpty() ? schema : schema.set("$defs", definitions)).toString())
        .asObject();
  }

  private static boolean isOptional(FieldScope scope) {
    return isOptional(scope.getRawMember(), scope.getRawMember().getAnnotatedType());
  }

  /** Whether a field or a parameter of this type may be left out. */
  public static boolean isOptional(AnnotatedElement place, AnnotatedType type) {
    return List.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class)
            .contains(JavaTypes.of(type.getType()).getRawClass())
        || Stream.of(place.getAnnotations(), type.getAnnotations())
            .flatMap(Arrays::stream)
            .anyMatch(annotation -> annotation.annotationType().getSimpleName().equals("Nullable"));
  }
}
