package dev.writ.core.json;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.classmate.TypeResolver;
import com.fasterxml.classmate.types.ResolvedRecursiveType;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import shaded.writ.victools.jsonschema.generator.CustomDefinition;
import shaded.writ.victools.jsonschema.generator.CustomDefinitionProviderV2;
import shaded.writ.victools.jsonschema.generator.CustomPropertyDefinition;
import shaded.writ.victools.jsonschema.generator.SchemaGenerationContext;
import shaded.writ.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import shaded.writ.victools.jsonschema.generator.TypeScope;

/** Has the schema generator describe subtypes, wrappers and members as the binding reads them. */
final class JacksonShapes implements shaded.writ.victools.jsonschema.generator.Module {
  @Override
  public void applyToConfigBuilder(SchemaGeneratorConfigBuilder config) {
    config
        .forTypesInGeneral()
        .withSubtypeResolver(
            (type, context) -> {
              List<JavaType> subtypes = JavaTypes.subtypesOf(jacksons(type));
              return subtypes.isEmpty()
                  ? null
                  : subtypes.stream().map(JacksonShapes::generators).toList();
            })
        .withCustomDefinitionProvider(new Definitions())
        .withTypeAttributeOverride(JacksonShapes::complete);
    config
        .forFields()
        .withPropertyNameOverrideResolver(
            field ->
                JavaTypes.membersOf(jacksons(field.getDeclaringType())).stream()
                    .filter(
                        member ->
                            member.javaName().equals(field.getDeclaredName())
                                && !member.name().isEmpty())
                    .map(JavaTypes.Member::name)
                    .findFirst()
                    .orElse(null))
        .withCustomDefinitionProvider(
            (field, context) ->
                ScalarSchemas.formatted(
                        field.getType().getErasedType(),
                        field.getAnnotationConsideringFieldAndGetter(JsonFormat.class),
                        field.getAnnotationConsideringFieldAndGetter(JsonSerialize.class))
                    .map(schema -> new CustomPropertyDefinition((ObjectNode) Binding.tree(schema)))
                    .orElse(null));
  }

  private static final class Definitions implements CustomDefinitionProviderV2 {
    @Override
    public @Nullable CustomDefinition provideCustomSchemaDefinition(
        ResolvedType resolved, SchemaGenerationContext context) {
      JavaType type = jacksons(resolved);
      Optional<JsonNode> own =
          ScalarSchemas.of(type)
              .map(Binding::tree)
              .or(
                  () ->
                      JavaTypes.wrappedBy(type)
                          .map(
                              value ->
                                  context.createDefinitionReference(generators(value.type()))));
      if (own.isPresent()) {
        return new CustomDefinition(
            (ObjectNode) own.get(),
            CustomDefinition.DefinitionType.INLINE,
            CustomDefinition.AttributeInclusion.NO);
      }
      JavaTypes.Tag tag = tagOf(type).orElse(null);
      if (tag == null || tag.place() != JsonTypeInfo.As.WRAPPER_OBJECT) {
        return null;
      }
      ObjectNode wrapper =
          (ObjectNode)
              Binding.tree(
                  Json.object()
                      .with("type", "object")
                      .with("required", List.of(tag.id()))
                      .with("additionalProperties", false));
      wrapper
          .putObject("properties")
          .set(tag.id(), context.createStandardDefinitionReference(resolved, this));
      return new CustomDefinition(
          wrapper,
          CustomDefinition.DefinitionType.STANDARD,
          CustomDefinition.AttributeInclusion.NO);
    }
  }

  private static Optional<JavaTypes.Tag> tagOf(JavaType type) {
    Optional<JavaTypes.Tag> tag =
        JavaTypes.isOfTheJdk(type) || !JavaTypes.subtypesOf(type).isEmpty()
            ? Optional.empty()
            : JavaTypes.tagOf(type);
    if (tag.filter(found -> found.place() == JsonTypeInfo.As.WRAPPER_ARRAY).isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          type.getRawClass().getSimpleName()
              + " is tagged in an array, which models cannot be shown. Use As.PROPERTY in its @JsonTypeInfo.");
    }
    return tag;
  }

  /**
   * Adds what no field shows: a map's keys, a subtype's tag, and the members that are only methods.
   */
  private static void complete(
      ObjectNode schema, TypeScope scope, SchemaGenerationContext context) {
    JavaType type = jacksons(scope.getType());
    if (type.isMapLikeType()) {
      ScalarSchemas.ofKeys(type.getKeyType().getRawClass())
          .ifPresent(keys -> schema.set("propertyNames", Binding.tree(keys)));
    }
    Optional<JavaTypes.Tag> tag = tagOf(type);
    boolean isWrapper = tag.filter(found -> schema.path("properties").has(found.id())).isPresent();
    if (JavaTypes.isOfTheJdk(type) || isWrapper || !schema.path("type").asText().equals("object")) {
      return;
    }
    // The generator lists an unwrapped member's schema beside its owner's, and both are closed.
    for (JsonNode unwrapped :
        Optional.ofNullable(schema.remove("allOf")).orElse(schema.arrayNode())) {
      unwrapped
          .path("properties")
          .properties()
          .forEach(
              member ->
                  schema.withObjectProperty("properties").set(member.getKey(), member.getValue()));
      ArrayNode required = schema.withArrayProperty("required");
      unwrapped
          .path("required")
          .valueStream()
          .filter(name -> required.valueStream().noneMatch(name::equals))
          .toList()
          .forEach(required::add);
    }
    for (JavaTypes.Member member : JavaTypes.membersOf(type)) {
      if (!member.name().isEmpty() && !schema.path("properties").has(member.name())) {
        ObjectNode value = context.createDefinitionReference(generators(member.type()));
        schema.withObjectProperty("properties").set(member.name(), value);
        if (member.isRead()) {
          schema.withArrayProperty("required").add(member.name());
        }
      }
    }
    tag.filter(found -> !found.member().isEmpty())
        .ifPresent(
            found -> {
              if (!schema.path("properties").has(found.member())
                  || JavaTypes.membersOf(type).stream()
                      .anyMatch(
                          member -> member.name().equals(found.member()) && !member.isRead())) {
                schema.withArrayProperty("required").add(found.member());
              }
              schema
                  .withObjectProperty("properties")
                  .putObject(found.member())
                  .put("const", found.id());
            });
  }

  private static JavaType jacksons(ResolvedType type) {
    TypeFactory types = Binding.MAPPER.getTypeFactory();
    if (type.isArray()) {
      return types.constructArrayType(jacksons(type.getArrayElementType()));
    }
    // The bound of a type such as Enum refers to itself.
    boolean isPlain = type instanceof ResolvedRecursiveType || type.getTypeParameters().isEmpty();
    return isPlain
        ? types.constructType(type.getErasedType())
        : types.constructParametricType(
            type.getErasedType(),
            type.getTypeParameters().stream()
                .map(JacksonShapes::jacksons)
                .toArray(JavaType[]::new));
  }

  static ResolvedType generators(JavaType type) {
    return new TypeResolver()
        .resolve(
            type.getRawClass(),
            type.isArrayType()
                ? new Type[0]
                : type.getBindings().getTypeParameters().stream()
                    .map(JacksonShapes::generators)
                    .toArray(Type[]::new));
  }
}
