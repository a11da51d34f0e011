package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.writ.core.tool.InputType;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.time.LocalDate;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Under Jackson's annotations a value reaches the code as it was sent, or is refused. */
class AnnotatedTypesTest {
  record Cents(@com.fasterxml.jackson.annotation.JsonValue @Positive long cents) {
    @JsonCreator
    Cents {}
  }

  static final class Code {
    @Size(max = 3)
    private final String text;

    @JsonCreator
    Code(String text) {
      this.text = text;
    }

    @com.fasterxml.jackson.annotation.JsonValue
    String text() {
      return text;
    }
  }

  static final class Bean {
    public List<Code> codes;
  }

  record Wrappers(Cents price, Bean bean) {}

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record Sparse(
      String note,
      List<String> items,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) Integer limit) {}

  record Days(
      @JsonFormat(pattern = "dd.MM.yyyy 'day'") List<LocalDate> days,
      @JsonFormat(pattern = "yyyy-MM-dd") Date old) {}

  enum Mixed {
    @JsonProperty("a1")
    A,
    B
  }

  enum ByField {
    A;

    @com.fasterxml.jackson.annotation.JsonValue final String code = "a1";
  }

  record Enums(Mixed mixed, ByField field) {}

  record Street(int number) {}

  record Odd(byte small, Map<Integer, String> names, @JsonUnwrapped Street street) {}

  static Stream<Arguments> values() {
    return Stream.of(
        Arguments.of(
            Wrappers.class,
            "{'price': 5, 'bean': {'codes': ['abc']}}",
            List.of("5", "-5", "abc", "abcd")),
        Arguments.of(Sparse.class, "{'note': '', 'items': [], 'limit': 0}", List.of("0", "null")),
        Arguments.of(
            Days.class,
            "{'days': ['28.02.2027 day'], 'old': '2027-01-31'}",
            List.of("28.02", "31.02", "01-31", "02-31", "2027-01-31", "31-01-2027")),
        Arguments.of(
            Enums.class,
            "{'mixed': 'a1', 'field': 'a1'}",
            List.of("'mixed': 'a1'", "'mixed': 'A'", "'field': 'a1'", "'field': 'A'")),
        Arguments.of(
            Odd.class,
            "{'small': 7, 'names': {'1': 'a'}, 'number': 2}",
            List.of("7", "200", "'1'", "'01'")));
  }

  /** Each pair of the list is a part of the good value, and what makes it a bad one. */
  @ParameterizedTest
  @MethodSource("values")
  void a_good_value_is_kept_whole_and_a_bad_one_is_refused(
      Class<?> type, String good, List<String> spoilers) {
    InputType<?> input = InputType.of(type, null);

    assertThat(Schema.faults(input.schema().document())).isEmpty();
    assertThat(Json.from(input.decode("It", json(good)))).isEqualTo(json(good));
    for (int i = 0; i < spoilers.size(); i += 2) {
      JsonValue bad = json(good.replace(spoilers.get(i), spoilers.get(i + 1)));
      assertThatThrownBy(() -> input.decode("It", bad), bad.toString())
          .isInstanceOf(WritException.class);
    }
  }

  @Test
  void an_unwrapped_member_is_required_once() {
    assertThat(Json.schema(Odd.class).asObject().get("required").asList())
        .doesNotHaveDuplicates()
        .contains(Json.from("number"));
  }

  private static JsonValue json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }
}
