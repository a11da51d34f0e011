package dev.writ.core.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.StdSerializer;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Converts between JSON values and the host's Java types. */
public final class Binding {
  /** It would turn a text into a number, so a value is held to its schema before it is bound. */
  static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(JsonText.CONSTRAINTS)
                  // Before Java 19 the JDK prints some doubles with a digit too many, which changes
                  // digests.
                  .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                  .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
                  .build())
          .annotationIntrospector(new Annotations())
          .addModules(new Jdk8Module(), new JavaTimeModule(), values(), new SealedTypes())
          .defaultLocale(Locale.ROOT)
          .disable(
              SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
              SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
          .disable(
              DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private static final ClassValue<Schema> SHAPES =
      new ClassValue<>() {
        @Override
        protected Schema computeValue(Class<?> type) {
          return Schema.trusted(TypeSchemas.of(type));
        }
      };

  private Binding() {}

  static JsonValue encode(Object value) {
    try {
      return JsonText.parse(MAPPER.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new WritException(
          ErrorCode.INVALID_JSON,
          "A %s has no JSON form. Use a record, enum, collection or scalar. %s"
              .formatted(value.getClass().getName(), describe(e)),
          e);
    }
  }

  /** The schema goes first, because binding alone would turn a missing field into null or zero. */
  static <T> T decode(JsonValue value, Class<T> type) {
    List<Violation> violations = shapeOf(type).check(value);
    if (!violations.isEmpty()) {
      throw mismatch(type, Violation.describe(violations), null);
    }
    return bind(value, type);
  }

  static Schema shapeOf(Class<?> type) {
    return SHAPES.get(type);
  }

  /** Reads what {@link #encode} wrote for a value of this type, and so needs no schema. */
  public static <T> T restore(JsonValue value, Class<T> type) {
    return JsonValue.class.isAssignableFrom(type) && type.isInstance(value)
        ? type.cast(value)
        : bind(value, type);
  }

  /** The same for a type that may be generic, of which null is a value. */
  public static @Nullable Object restore(JsonValue value, Type type, String name) {
    try {
      return MAPPER.treeToValue(tree(value), MAPPER.constructType(type));
    } catch (JsonProcessingException e) {
      throw new WritException(ErrorCode.INVALID_JSON, name + ": " + describe(e), e);
    }
  }

  private static <T> T bind(JsonValue value, Class<T> type) {
    try {
      T decoded = MAPPER.treeToValue(tree(value), type);
      if (decoded == null) {
        throw mismatch(type, "found null", null);
      }
      return decoded;
    } catch (JsonProcessingException e) {
      throw mismatch(type, describe(e), e);
    }
  }

  private static WritException mismatch(Class<?> type, String detail, @Nullable Throwable cause) {
    return new WritException(
        ErrorCode.INVALID_JSON, "Not a valid " + type.getSimpleName() + ": " + detail, cause);
  }

  private static String describe(JsonProcessingException e) {
    String path = "";
    if (e instanceof JsonMappingException mapping) {
      for (JsonMappingException.Reference step : mapping.getPath()) {
        path =
            step.getFieldName() == null
                ? JsonPaths.item(path, step.getIndex())
                : JsonPaths.member(path, step.getFieldName());
      }
    }
    return new Violation(path, e.getOriginalMessage()).toString();
  }

  static JsonNode tree(JsonValue value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value instanceof JsonObject object) {
      ObjectNode node = nodes.objectNode();
      object.members().forEach((name, member) -> node.set(name, tree(member)));
      return node;
    } else if (value instanceof JsonArray array) {
      ArrayNode node = nodes.arrayNode();
      array.items().forEach(item -> node.add(tree(item)));
      return node;
    } else if (value instanceof JsonNumber number) {
      return number(number.value());
    } else if (value instanceof JsonString string) {
      return nodes.textNode(string.value());
    }
    return value instanceof JsonBoolean flag ? nodes.booleanNode(flag.value()) : nodes.nullNode();
  }

  private static JsonNode number(BigDecimal value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value.scale() > 0) {
      return nodes.numberNode(value);
    }
    BigInteger whole = value.toBigInteger();
    return whole.bitLength() < Integer.SIZE
        ? nodes.numberNode(whole.intValue())
        : whole.bitLength() < Long.SIZE
            ? nodes.numberNode(whole.longValue())
            : nodes.numberNode(whole);
  }

  private static SimpleModule values() {
    SimpleModule module = new SimpleModule("writ");
    module.addSerializer(
        JsonValue.class,
        new JsonSerializer<>() {
          @Override
          public void serialize(JsonValue value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            out.writeRawValue(value.toString());
          }
        });
    module.addSerializer(new SetSerializer());
    module.setSerializerModifier(new ComponentsOnly());
    module.addDeserializer(
        JsonValue.class, new ValueDeserializer<>(JsonValue.class, JsonNull.NULL));
    module.addDeserializer(JsonObject.class, new ValueDeserializer<>(JsonObject.class, null));
    module.addDeserializer(JsonArray.class, new ValueDeserializer<>(JsonArray.class, null));
    return module;
  }

  /** A record is its components. A method such as {@code isUrgent()} adds nothing to its JSON. */
  private static final class ComponentsOnly extends BeanSerializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public List<BeanPropertyWriter> changeProperties(
        SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
      if (bean.getBeanClass().isRecord()) {
        List<String> components =
            Arrays.stream(bean.getBeanClass().getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        properties.removeIf(property -> !components.contains(property.getMember().getName()));
      }
      return properties;
    }
  }

  /** A set's own order can differ from one JVM to the next, and a digest must not. */
  private static final class SetSerializer extends StdSerializer<Set<?>> {
    private static final long serialVersionUID = 1;

    SetSerializer() {
      super(Set.class, false);
    }

    @Override
    public void serialize(Set<?> set, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeRawValue(
          set.stream()
              .map(item -> Json.from(item).toString())
              .sorted()
              .collect(Collectors.joining(",", "[", "]")));
    }
  }

  private static final class ValueDeserializer<T extends JsonValue> extends JsonDeserializer<T> {
    private final Class<T> type;
    private final @Nullable T whenNull;

    ValueDeserializer(Class<T> type, @Nullable T whenNull) {
      this.type = type;
      this.whenNull = whenNull;
    }

    @Override
    public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
      return type.cast(JsonText.read(parser));
    }

    @Override
    public @Nullable T getNullValue(DeserializationContext context) {
      return whenNull;
    }
  }
}
