package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindingTest {
  enum Speed {
    SLOW,
    FAST
  }

  record Line(@NotBlank String sku, @Positive int count) {}

  record Order(
      UUID id,
      Speed speed,
      @Size(min = 1) List<Line> lines,
      Instant placed,
      Duration within,
      Map<String, BigDecimal> fees,
      Optional<String> note,
      @Nullable LocalDate due,
      JsonValue extra) {
    public boolean isUrgent() {
      return speed == Speed.FAST;
    }
  }

  private static final Order ORDER =
      new Order(
          new UUID(1, 2),
          Speed.FAST,
          List.of(new Line("cup", 2)),
          Instant.EPOCH,
          Duration.ofHours(1),
          Map.of("post", new BigDecimal("4.95")),
          Optional.empty(),
          null,
          Json.parse("[1,{\"a\":0.1}]"));

  /** Runs pin this text. If a library's upgrade changes it, that upgrade would block them all. */
  @Test
  void the_schema_of_a_record_never_changes() {
    assertThat(Json.schema(Order.class))
        .isEqualTo(
            Json.parse(
                """
        {"type": "object", "additionalProperties": false,
         "required": ["id", "speed", "lines", "placed", "within", "fees", "extra"],
         "properties": {
           "id": {"type": "string", "format": "uuid"},
           "speed": {"type": "string", "enum": ["SLOW", "FAST"]},
           "lines": {"type": "array", "minItems": 1, "items": {
             "type": "object", "additionalProperties": false, "required": ["sku", "count"],
             "properties": {"sku": {"type": "string", "minLength": 1},
                            "count": {"type": "integer", "exclusiveMinimum": 0}}}},
           "placed": {"type": "string", "format": "date-time"},
           "within": {"type": "string", "description": "ISO 8601, such as PT1H30M"},
           "fees": {"type": "object", "additionalProperties": {"type": "number"}},
           "note": {"type": ["string", "null"]},
           "due": {"type": ["string", "null"], "format": "date"},
           "extra": {}}}
        """));
  }

  @Test
  void a_record_comes_back_equal() {
    assertThat(Json.from(ORDER).as(Order.class)).isEqualTo(ORDER);
  }

  @Test
  void every_kind_of_time_comes_back_equal() {
    ZonedDateTime paris = ZonedDateTime.parse("2030-01-31T09:30:00+01:00[Europe/Paris]");
    for (Object time :
        List.of(
            paris,
            paris.toOffsetDateTime(),
            paris.toLocalDateTime(),
            paris.toLocalTime(),
            Duration.ofMillis(-1500))) {
      assertThat((Object) Json.from(time).as(time.getClass())).isEqualTo(time);
    }
  }

  @Test
  void optional_components_may_be_left_out() {
    assertThat(Json.from(ORDER).asObject().with("note", null).with("due", null).as(Order.class))
        .isEqualTo(ORDER);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"sku\":\"a\"}|count",
        "{\"sku\":7,\"count\":1}|sku",
        "{\"sku\":\"a\",\"count\":\"1\"}|count",
        "{\"sku\":\"a\",\"count\":1.5}|count",
        "{\"sku\":\"a\",\"count\":3000000000}|count",
        "{\"sku\":null,\"count\":1}|sku",
        "{\"sku\":\"a\",\"count\":1,\"size\":2}|size"
      })
  void nothing_is_coerced_and_the_error_names_the_field(String json, String field) {
    assertThatThrownBy(() -> Json.parse(json).as(Line.class))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(field);
  }

  @Test
  void a_set_and_a_double_are_written_the_same_in_every_jvm() {
    assertThat(Json.from(new LinkedHashSet<>(List.of("b", "c", "a"))))
        .hasToString("[\"a\",\"b\",\"c\"]");
    assertThat(Json.from(2e23)).hasToString("2e+23");
  }

  @Test
  void a_value_with_no_json_form_is_refused() {
    assertThatThrownBy(() -> Json.from(new Object()))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("Use a record");
    assertThatThrownBy(() -> Json.from(Double.NaN)).isInstanceOf(WritException.class);
  }
}
