package dev.writ.core.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonBooleanFormatVisitor;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonIntegerFormatVisitor;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonNumberFormatVisitor;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonStringFormatVisitor;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Java type as the binding sees it. Schemas, checks and marks all ask here, so that they agree.
 */
public final class JavaTypes {
  private JavaTypes() {}

  /**
   * One member of an object's JSON.
   *
   * @param javaName that of its field or component
   */
  public record Member(
      String name, String javaName, JavaType type, boolean isRead, boolean isWritten) {}

  /**
   * How the JSON of a subtype says which it is. The member is empty if it is a wrapper's only one.
   */
  record Tag(JsonTypeInfo.As place, String member, String id) {}

  public static JavaType of(Type type) {
    return Binding.MAPPER.constructType(type);
  }

  /**
   * A type in a method of a generic supertype, with the arguments that the class gives that
   * supertype.
   */
  public static Type resolve(Type type, Class<?> supertype, Class<?> owner) {
    if (supertype.getTypeParameters().length == 0 || type instanceof Class<?>) {
      return type;
    }
    return Binding.MAPPER
        .getTypeFactory()
        .resolveMemberType(type, of(owner).findSuperType(supertype).getBindings());
  }

  static boolean isOfTheJdk(JavaType type) {
    return type.getRawClass().getName().matches("javax?\\..*");
  }

  /** What a list, an array, a map or an optional holds. */
  public static Optional<JavaType> contentOf(JavaType type) {
    return type.isContainerType() || type.isReferenceType()
        ? Optional.of(type.getContentType())
        : Optional.empty();
  }

  /** The member under {@code @JsonValue}, which is all of the type's JSON. */
  public static Optional<Member> wrappedBy(JavaType type) {
    return Optional.of(type)
        .filter(own -> !own.isEnumType() && !isOfTheJdk(own))
        .map(own -> Binding.MAPPER.getSerializationConfig().introspect(own).findJsonValueAccessor())
        .map(value -> new Member("", value.getName(), value.getType(), true, true));
  }

  /** The members of a record or a bean, and of no other type. */
  public static List<Member> membersOf(JavaType type) {
    if (isOfTheJdk(type) || !(writerOf(type) instanceof BeanSerializerBase bean)) {
      return List.of();
    }
    Set<String> written = new HashSet<>();
    bean.properties().forEachRemaining(property -> written.add(property.getName()));
    BeanDescription read = Binding.MAPPER.getDeserializationConfig().introspect(type);
    Set<String> ignored =
        Optional.ofNullable(
                Binding.MAPPER
                    .getDeserializationConfig()
                    .getDefaultPropertyIgnorals(type.getRawClass(), read.getClassInfo()))
            .map(JsonIgnoreProperties.Value::findIgnoredForDeserialization)
            .orElse(Set.of());
    Map<String, Member> members = new LinkedHashMap<>();
    for (BeanPropertyDefinition property : read.findProperties()) {
      if (property.couldDeserialize()
          && !ignored.contains(property.getName())
          && !read.getIgnoredPropertyNames().contains(property.getName())
          && !property.getPrimaryMember().hasAnnotation(JsonIgnore.class)) {
        members.put(
            property.getName(), member(property, true, written.contains(property.getName())));
      }
    }
    for (BeanPropertyDefinition property :
        Binding.MAPPER.getSerializationConfig().introspect(type).findProperties()) {
      if (written.contains(property.getName())) {
        members.putIfAbsent(property.getName(), member(property, false, true));
      }
    }
    return members.values().stream().map(member -> unwrapped(type, member)).toList();
  }

  /**
   * A member under {@code @JsonUnwrapped} has no name, since its own members stand in its place.
   */
  private static Member unwrapped(JavaType owner, Member member) {
    boolean inline =
        Stream.of(owner.getRawClass().getDeclaredFields())
            .anyMatch(
                field ->
                    field.getName().equals(member.javaName())
                        && field.isAnnotationPresent(JsonUnwrapped.class));
    return inline
        ? new Member("", member.javaName(), member.type(), member.isRead(), member.isWritten())
        : member;
  }

  /** The name of the one member that a subtype's JSON is wrapped in, if it is. */
  public static Optional<String> wrapperOf(JavaType subtype) {
    return tagOf(subtype).filter(tag -> tag.place() == JsonTypeInfo.As.WRAPPER_OBJECT).map(Tag::id);
  }

  private static Member member(BeanPropertyDefinition property, boolean isRead, boolean isWritten) {
    return new Member(
        property.getName(),
        property.hasField() ? property.getField().getName() : property.getInternalName(),
        property.getPrimaryType(),
        isRead,
        isWritten);
  }

  /** The classes that a value of a sealed or polymorphic type can have. */
  public static List<JavaType> subtypesOf(JavaType type) {
    Class<?> base = type.getRawClass();
    if (isOfTheJdk(type)
        || type.isEnumType()
        || JsonValue.class.isAssignableFrom(base)
        || wrappedBy(type).isPresent()
        || base.isAnnotationPresent(JsonDeserialize.class)) {
      return List.of();
    }
    return below(base)
        .distinct()
        .map(
            subtype ->
                Binding.MAPPER.getTypeFactory().constructSpecializedType(type, subtype, true))
        .toList();
  }

  /** The concrete classes that a class lists with {@code @JsonSubTypes}, or else permits. */
  static Stream<Class<?>> below(Class<?> base) {
    JsonSubTypes listed = base.getDeclaredAnnotation(JsonSubTypes.class);
    Stream<Class<?>> direct =
        listed != null
            ? Stream.of(listed.value()).map(JsonSubTypes.Type::value)
            : base.isSealed() && Modifier.isAbstract(base.getModifiers()) && !base.isEnum()
                ? Stream.of(base.getPermittedSubclasses())
                : Stream.empty();
    return direct
        .filter(subtype -> subtype != base)
        .flatMap(
            subtype -> below(subtype).findAny().isPresent() ? below(subtype) : Stream.of(subtype));
  }

  static Optional<Tag> tagOf(JavaType type) {
    try {
      TypeSerializer tags = Binding.MAPPER.getSerializerProviderInstance().findTypeSerializer(type);
      return tags == null || tags.getTypeIdResolver() == null
          ? Optional.empty()
          : Optional.of(
              new Tag(
                  tags.getTypeInclusion(),
                  requireNonNullElse(tags.getPropertyName(), ""),
                  tags.getTypeIdResolver().idFromValueAndType(null, type.getRawClass())));
    } catch (JsonMappingException e) {
      throw unusable(type, e);
    }
  }

  /** The JSON type of a class that is written as one text, number or flag. */
  static Optional<String> scalarOf(JavaType type) {
    List<String> seen = new ArrayList<>();
    try {
      writerOf(type)
          .acceptJsonFormatVisitor(
              new JsonFormatVisitorWrapper.Base(Binding.MAPPER.getSerializerProviderInstance()) {
                @Override
                public @Nullable JsonStringFormatVisitor expectStringFormat(JavaType own) {
                  seen.add("string");
                  return null;
                }

                @Override
                public @Nullable JsonIntegerFormatVisitor expectIntegerFormat(JavaType own) {
                  seen.add("integer");
                  return null;
                }

                @Override
                public @Nullable JsonNumberFormatVisitor expectNumberFormat(JavaType own) {
                  seen.add("number");
                  return null;
                }

                @Override
                public @Nullable JsonBooleanFormatVisitor expectBooleanFormat(JavaType own) {
                  seen.add("boolean");
                  return null;
                }
              },
              type);
    } catch (JsonMappingException e) {
      throw unusable(type, e);
    }
    return seen.stream().findFirst();
  }

  static JsonSerializer<?> writerOf(JavaType type) {
    try {
      return Binding.MAPPER.getSerializerProviderInstance().findValueSerializer(type);
    } catch (JsonMappingException e) {
      throw unusable(type, e);
    }
  }

  private static WritException unusable(JavaType type, JsonMappingException e) {
    return new WritException(
        ErrorCode.INVALID_USE,
        type.getRawClass().getName() + " has no JSON form. " + e.getOriginalMessage(),
        e);
  }
}
