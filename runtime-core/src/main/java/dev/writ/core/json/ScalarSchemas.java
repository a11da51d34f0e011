package dev.writ.core.json;

import static java.util.Map.entry;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The schemas of the types and formats that are one text or number, where the generator lacks them.
 */
final class ScalarSchemas {
  /** Beside the types number and string, it says that the text must be a number too. */
  static final String NUMBER_AS_TEXT = "^-?[0-9]+(\\.[0-9]+)?([eE][+-]?[0-9]+)?$";

  private static final ZonedDateTime EXAMPLE = ZonedDateTime.parse("2030-01-31T09:30:00Z");

  private static final JsonObject BYTE =
      typed("integer").with("minimum", -128).with("maximum", 127);

  /** Types that the generator would take apart, or give a format that their text does not have. */
  private static final Map<Class<?>, JsonObject> OWN =
      Map.ofEntries(
          entry(JsonValue.class, JsonObject.EMPTY),
          entry(JsonObject.class, typed("object")),
          entry(JsonArray.class, typed("array")),
          entry(byte[].class, text("Base64")),
          entry(byte.class, BYTE),
          entry(Byte.class, BYTE),
          entry(Duration.class, text("ISO 8601, such as PT1H30M")),
          entry(LocalTime.class, text("ISO 8601, such as 09:30:00")),
          entry(LocalDateTime.class, text("ISO 8601, such as 2030-01-31T09:30:00")),
          entry(
              ZonedDateTime.class,
              text("ISO 8601, such as 2030-01-31T09:30:00+01:00[Europe/Paris]")),
          entry(Currency.class, like("An ISO 4217 code", "EUR").with("pattern", "^[A-Z]{3}$")),
          entry(Year.class, like("A year", "2030").with("pattern", "^[0-9]{4}$")),
          entry(
              YearMonth.class,
              like("A year and a month", "2030-01").with("pattern", "^[0-9]{4}-(0[1-9]|1[0-2])$")),
          entry(MonthDay.class, like("A month and a day", "--01-31")),
          entry(ZoneOffset.class, like("An offset from UTC", "+01:00")),
          entry(Locale.class, like("A language, perhaps with a country", "de_CH")),
          entry(URL.class, like("A URL", "https://example.com/")),
          entry(OptionalInt.class, typed("integer")),
          entry(OptionalLong.class, typed("integer")),
          entry(OptionalDouble.class, typed("number")));

  /** Those that the generator knows. */
  private static final List<Class<?>> KNOWN =
      List.of(
          CharSequence.class,
          Character.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class,
          URI.class,
          Instant.class,
          LocalDate.class,
          OffsetDateTime.class,
          OffsetTime.class,
          Period.class,
          ZoneId.class,
          Date.class,
          Calendar.class,
          Enum.class);

  private ScalarSchemas() {}

  static Optional<JsonObject> of(JavaType type) {
    Class<?> raw = type.getRawClass();
    boolean isKnown =
        raw.isPrimitive()
            || raw == Number.class
            || type.isContainerType()
            || type.isReferenceType()
            || KNOWN.stream().anyMatch(type::isTypeOrSubTypeOf);
    return Optional.ofNullable(OWN.get(raw))
        .or(() -> ofEnum(type))
        .or(
            () ->
                isKnown || JavaTypes.wrappedBy(type).isPresent()
                    ? Optional.empty()
                    : JavaTypes.scalarOf(type).map(ScalarSchemas::typed));
  }

  /**
   * The generator knows the written names only if every constant has one, or if a public method
   * gives them.
   */
  private static Optional<JsonObject> ofEnum(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (!raw.isEnum()) {
      return Optional.empty();
    }
    AnnotatedMember value =
        Binding.MAPPER.getSerializationConfig().introspect(type).findJsonValueAccessor();
    long renamed =
        Stream.of(raw.getFields())
            .filter(
                field -> field.isEnumConstant() && field.isAnnotationPresent(JsonProperty.class))
            .count();
    boolean isKnown =
        value == null
            ? renamed == 0 || renamed == raw.getEnumConstants().length
            : value instanceof AnnotatedMethod method && method.isPublic();
    return isKnown
        ? Optional.empty()
        : Optional.of(Json.object().with("enum", List.of(raw.getEnumConstants())))
            .map(
                schema ->
                    schema.with(
                        "type",
                        schema.get("enum").asList().stream().allMatch(JsonString.class::isInstance)
                            ? "string"
                            : null));
  }

  /** The schema of a field that its annotations write in another form than its type's. */
  static Optional<JsonObject> formatted(
      Class<?> type, @Nullable JsonFormat format, @Nullable JsonSerialize writer) {
    JsonFormat.Shape shape =
        writer != null && writer.using() == ToStringSerializer.class
            ? JsonFormat.Shape.STRING
            : format == null ? JsonFormat.Shape.ANY : format.shape();
    String pattern = format == null ? "" : format.pattern();
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    boolean isTime =
        TemporalAccessor.class.isAssignableFrom(type) || Date.class.isAssignableFrom(type);
    if (Number.class.isAssignableFrom(boxed) && shape == JsonFormat.Shape.STRING) {
      boolean isWhole =
          List.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class)
              .contains(boxed);
      return Optional.of(
          Json.object()
              .with("type", List.of(isWhole ? "integer" : "number", "string"))
              .with("pattern", NUMBER_AS_TEXT));
    } else if (type.isEnum() && shape.isNumeric()) {
      return Optional.of(
          typed("integer")
              .with("minimum", 0)
              .with("maximum", type.getEnumConstants().length - 1)
              .with(
                  "description",
                  "The place, from 0, among " + Arrays.toString(type.getEnumConstants())));
    } else if ((type == Instant.class || type == Date.class) && shape.isNumeric()) {
      boolean inSeconds = type == Instant.class;
      return Optional.of(
          typed(inSeconds ? "number" : "integer")
              .with("description", (inSeconds ? "Seconds" : "Milliseconds") + " since 1970"));
    } else if (isTime
        && !type.isEnum()
        && !pattern.isEmpty()
        && !(type == LocalDate.class && pattern.equals("yyyy-MM-dd"))) {
      String example = DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(EXAMPLE);
      return Optional.of(like("In the form " + pattern, example));
    }
    return Optional.empty();
  }

  /** What the keys of a map must be like. */
  static Optional<JsonObject> ofKeys(Class<?> type) {
    if (type.isEnum()) {
      return Optional.of(
          Json.object()
              .with(
                  "enum",
                  Stream.of(type.getEnumConstants())
                      .map(
                          constant ->
                              Json.from(Map.of(constant, 0))
                                  .asObject()
                                  .members()
                                  .keySet()
                                  .iterator()
                                  .next())
                      .toList()));
    } else if (List.of(Short.class, Integer.class, Long.class, BigInteger.class).contains(type)) {
      return Optional.of(Json.object().with("pattern", "^(0|-?[1-9][0-9]*)$"));
    }
    return List.of(
                UUID.class,
                LocalDate.class,
                YearMonth.class,
                Year.class,
                Currency.class,
                Instant.class)
            .contains(type)
        ? Optional.of(TypeSchemas.of(type).asObject())
        : Optional.empty();
  }

  private static JsonObject typed(String type) {
    return Json.object().with("type", type);
  }

  private static JsonObject text(String description) {
    return typed("string").with("description", description);
  }

  private static JsonObject like(String what, String example) {
    return text(what + ", such as " + example).with("examples", List.of(example));
  }
}
