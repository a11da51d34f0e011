package dev.writ.core.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Refuses a type that no JSON can be bound to, or that would lose something on its way through
 * JSON.
 */
public final class TypeCheck {
  /** Reading one of these would load a class, or ask a name server, at a model's word. */
  private static final List<Class<?>> UNSAFE =
      List.of(Class.class, InetAddress.class, InetSocketAddress.class);

  private static final String BAD_KEYS =
      "has keys that cannot be written and read as text. Use String, an enum, a number or a type with @JsonValue as the key.";

  private final Set<JavaType> seen = new HashSet<>();

  private TypeCheck() {}

  /**
   * Checks a type that is called so in a message.
   *
   * @throws WritException {@code invalid_use}, naming the field and the remedy
   */
  public static void require(Type type, String name) {
    // A host whose tools take plain JSON need not load the binding.
    if (type != JsonValue.class) {
      new TypeCheck().walk(JavaTypes.of(type), name);
    }
  }

  private void walk(JavaType type, String path) {
    if (!seen.add(type) || JsonValue.class.isAssignableFrom(type.getRawClass())) {
      return;
    }
    if (UNSAFE.stream().anyMatch(type::isTypeOrSubTypeOf)) {
      throw refusal(
          path, type, "is not safe to make from a model's text. Use a String or an enum.");
    }
    List<JavaType> subtypes = JavaTypes.subtypesOf(type);
    Optional<JavaTypes.Member> wrapped = JavaTypes.wrappedBy(type);
    JavaTypes.contentOf(type)
        .or(() -> wrapped.map(JavaTypes.Member::type))
        .ifPresent(inner -> walk(inner, path));
    subtypes.forEach(subtype -> walk(subtype, path));
    List<JavaTypes.Member> members = subtypes.isEmpty() ? JavaTypes.membersOf(type) : List.of();
    members.stream()
        .filter(JavaTypes.Member::isRead)
        .forEach(member -> walk(member.type(), path + "." + member.javaName()));
    (subtypes.isEmpty() ? fault(type, wrapped.isPresent(), members) : confusion(subtypes))
        .ifPresent(
            why -> {
              throw refusal(path, type, why);
            });
  }

  private static Optional<String> fault(
      JavaType type, boolean isWrapper, List<JavaTypes.Member> members) {
    if (type.isMapLikeType() && !hasText(type.getKeyType())) {
      return Optional.of(BAD_KEYS);
    }
    JsonDeserializer<?> reader;
    try {
      reader =
          ((DefaultDeserializationContext) Binding.MAPPER.getDeserializationContext())
              .createDummyInstance(Binding.MAPPER.getDeserializationConfig())
              .findContextualValueDeserializer(type, null);
    } catch (JsonMappingException | IllegalArgumentException e) {
      return Optional.of(
          type.isMapLikeType()
              ? BAD_KEYS
              : "cannot be read from JSON. Make it a record. "
                  + (e instanceof JsonMappingException known
                      ? known.getOriginalMessage()
                      : e.getMessage()));
    }
    if (reader instanceof AbstractDeserializer) {
      return Optional.of(
          "is abstract, so nothing says which class to make. Use a record, seal it, or give it @JsonTypeInfo and @JsonSubTypes.");
    }
    return reader instanceof BeanDeserializerBase bean
        ? fault(type, isWrapper, members, bean.getValueInstantiator())
        : Optional.empty();
  }

  private static Optional<String> fault(
      JavaType type, boolean isWrapper, List<JavaTypes.Member> members, ValueInstantiator maker) {
    boolean fromValue =
        maker.canCreateUsingDelegate()
            || maker.canCreateUsingArrayDelegate()
            || maker.canCreateFromString()
            || maker.canCreateFromInt()
            || maker.canCreateFromLong()
            || maker.canCreateFromDouble()
            || maker.canCreateFromBigDecimal()
            || maker.canCreateFromBigInteger()
            || maker.canCreateFromBoolean();
    if (JavaTypes.isOfTheJdk(type)) {
      return Optional.of(
          "has no JSON form. Use a record, or the text or number that it is made from.");
    } else if (isWrapper || JavaTypes.scalarOf(type).isPresent()) {
      return Optional.of(
              "is written as one value, and cannot be made from one. Give it a @JsonCreator that takes that value.")
          .filter(why -> !fromValue);
    } else if (!maker.canCreateUsingDefault() && !maker.canCreateFromObjectWith()) {
      return Optional.of(
          fromValue
              ? "is made from one value, and is not written as one. Put @JsonValue on the method that gives that value."
              : "has no constructor to make it with. Make it a record, or a static class with a constructor without parameters or a @JsonCreator.");
    } else if (members.isEmpty()
        && Stream.of(type.getRawClass().getDeclaredFields())
            .anyMatch(field -> !Modifier.isStatic(field.getModifiers()))
        && !type.isRecordType()) {
      return Optional.of(
          "has no member that can be set and read. Make it a record, or give it public getters and setters.");
    }
    return members.stream()
        .filter(member -> !member.isWritten())
        .findFirst()
        .map(
            member ->
                "would lose '"
                    + member.javaName()
                    + "', which can be set and not read. Give it a public getter.");
  }

  /**
   * A key is written by its {@code toString}, and the one that a record has by itself cannot be
   * read back.
   */
  private static boolean hasText(JavaType key) {
    return !key.isRecordType()
        || JavaTypes.wrappedBy(key).isPresent()
        || Stream.of(key.getRawClass().getDeclaredMethods())
            .anyMatch(
                method ->
                    method.getName().equals("toString")
                        && !Modifier.isFinal(method.getModifiers()));
  }

  /** Why a value would not show which of these it is. */
  private static Optional<String> confusion(List<JavaType> subtypes) {
    for (int i = 0; i < subtypes.size(); i++) {
      for (JavaType earlier : subtypes.subList(0, i)) {
        if (areAlike(
            TypeSchemas.of(earlier.getRawClass()).asObject(),
            TypeSchemas.of(subtypes.get(i).getRawClass()).asObject())) {
          return Optional.of(
              "has the subtypes %s and %s, whose JSON is alike. Give it @JsonTypeInfo(use = SIMPLE_NAME, property = \"type\")."
                  .formatted(
                      earlier.getRawClass().getSimpleName(),
                      subtypes.get(i).getRawClass().getSimpleName()));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Whether one value that is written could fit both schemas. A record writes all of its members.
   */
  private static boolean areAlike(JsonObject first, JsonObject second) {
    if (areApart(first, second, "type")
        || areApart(first, second, "enum")
        || areApart(first, second, "const")) {
      return false;
    }
    Map<String, JsonValue> left = JsonValues.section(first, "properties").members();
    Map<String, JsonValue> right = JsonValues.section(second, "properties").members();
    return first.find("$ref").isPresent()
        || second.find("$ref").isPresent()
        || (left.keySet().equals(right.keySet())
            && left.keySet().stream()
                .allMatch(
                    name ->
                        areAlike(
                            requireNonNull(left.get(name)).asObject(),
                            requireNonNull(right.get(name)).asObject())));
  }

  private static boolean areApart(JsonObject first, JsonObject second, String keyword) {
    Function<JsonObject, List<JsonValue>> allowed =
        schema ->
            JsonValues.oneOrMany(schema, keyword).stream()
                .map(
                    one ->
                        keyword.equals("type") && one.asText().equals("integer")
                            ? Json.from("number")
                            : one)
                .toList();
    return !allowed.apply(first).isEmpty()
        && !allowed.apply(second).isEmpty()
        && Collections.disjoint(allowed.apply(first), allowed.apply(second));
  }

  private static WritException refusal(String path, JavaType type, String why) {
    return new WritException(
        ErrorCode.INVALID_USE,
        "%s cannot be used: its type %s %s"
            .formatted(path, type.getRawClass().getSimpleName(), why));
  }
}
