package dev.writ.core.json;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import shaded.writ.victools.jsonschema.generator.CustomDefinition;
import shaded.writ.victools.jsonschema.generator.FieldScope;
import shaded.writ.victools.jsonschema.generator.Option;
import shaded.writ.victools.jsonschema.generator.OptionPreset;
import shaded.writ.victools.jsonschema.generator.SchemaGenerator;
import shaded.writ.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import shaded.writ.victools.jsonschema.generator.SchemaVersion;
import shaded.writ.victools.jsonschema.module.jackson.JacksonModule;
import shaded.writ.victools.jsonschema.module.jackson.JacksonOption;
import shaded.writ.victools.jsonschema.module.jakarta.validation.JakartaValidationModule;
import shaded.writ.victools.jsonschema.module.jakarta.validation.JakartaValidationOption;

/**
 * Derives JSON Schemas from Java types. Runs pin these schemas, so a change in what is generated
 * for an unchanged type would block every unfinished run. A test holds the output still.
 */
final class TypeSchemas {
  private static final ClassValue<JsonValue> SCHEMAS =
      new ClassValue<>() {
        @Override
        protected JsonValue computeValue(Class<?> type) {
          return JsonText.parse(generator().generateSchema(type).toString());
        }
      };

  /** Types that the generator would take apart, or give a format that their text does not have. */
  private static final Map<Class<?>, JsonObject> OWN =
      Map.of(
          JsonValue.class, JsonObject.EMPTY,
          JsonObject.class, Json.object().with("type", "object"),
          JsonArray.class, Json.object().with("type", "array"),
          byte[].class, text("Base64"),
          Duration.class, text("ISO 8601, such as PT1H30M"),
          LocalTime.class, text("ISO 8601, such as 09:30:00"),
          LocalDateTime.class, text("ISO 8601, such as 2030-01-31T09:30:00"),
          ZonedDateTime.class, text("ISO 8601, such as 2030-01-31T09:30:00+01:00[Europe/Paris]"));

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
            .with(
                new JacksonModule(
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY,
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE))
            .with(new JakartaValidationModule(JakartaValidationOption.INCLUDE_PATTERN_EXPRESSIONS));
    config
        .forFields()
        .withRequiredCheck(field -> !isOptional(field))
        .withNullableCheck(
            field -> (!field.isFakeContainerItemScope() && isOptional(field)) ? true : null);
    config
        .forTypesInGeneral()
        // Fields stay in the order in which they were declared; 'required' is where that shows.
        .withPropertySorter(Comparator.comparing(unused -> 0))
        .withCustomDefinitionProvider(
            (type, context) -> {
              JsonObject schema = OWN.get(type.getErasedType());
              return schema == null
                  ? null
                  : new CustomDefinition(
                      (ObjectNode) Binding.tree(schema),
                      CustomDefinition.DefinitionType.INLINE,
                      CustomDefinition.AttributeInclusion.NO);
            });
    return new SchemaGenerator(config.build());
  }

  private static JsonObject text(String description) {
    return Json.object().with("type", "string").with("description", description);
  }

  private static boolean isOptional(FieldScope scope) {
    Field field = scope.getRawMember();
    return field.getType() == Optional.class
        || Stream.of(field.getAnnotations(), field.getAnnotatedType().getAnnotations())
            .flatMap(Arrays::stream)
            .anyMatch(annotation -> annotation.annotationType().getSimpleName().equals("Nullable"));
  }
}
