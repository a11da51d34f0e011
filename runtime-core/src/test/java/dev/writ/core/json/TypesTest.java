package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import dev.writ.core.tool.InputType;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The schema that a model is shown, and the binding of what it sends, agree. */
class TypesTest {
  static List<Class<?>> usable() {
    return SampleTypes.USABLE;
  }

  @ParameterizedTest
  @MethodSource("usable")
  void every_value_of_a_schema_binds_and_is_written_back_as_one(Class<?> type) {
    InputType<?> input = InputType.of(type, null);
    assertThat(Schema.faults(input.schema().document())).isEmpty();
    for (int seed = 1; seed <= 60; seed++) {
      JsonValue given =
          new RandomValues(input.schema().document(), new Random(seed * 7919L)).next();
      String about = "seed " + seed + ": " + given + " of " + input.schema().document();
      assertThat(input.schema().check(given)).as(about).isEmpty();
      JsonValue written = Json.from(input.decode(about, given));

      assertThat(input.schema().check(written)).as(about + " as " + written).isEmpty();
      assertThat(Json.from(input.restore(about, written))).as(about).isEqualTo(written);
      assertThat(texts(written))
          .as(about)
          .containsAll(
              texts(given).stream()
                  .filter(text -> type != SampleTypes.Bean.class || !text.matches("true|false"))
                  .toList());
    }
  }

  /** A number and its text are the same. */
  private static List<String> texts(JsonValue value) {
    Collection<JsonValue> parts =
        value instanceof JsonObject object
            ? object.members().values()
            : value instanceof JsonArray list ? list.items() : null;
    return parts != null
        ? parts.stream().flatMap(part -> texts(part).stream()).toList()
        : value == JsonNull.NULL
            ? List.of()
            : List.of(value instanceof JsonString text ? text.value() : value.toString());
  }

  @Test
  void a_subtype_is_told_by_its_members_or_its_tag() {
    assertThat(Json.parse("{\"last4\":\"1\"}").as(SampleTypes.Method.class))
        .isEqualTo(new SampleTypes.Card("1"));
    assertThat(Json.parse("{\"last4\":\"1\",\"account\":\"a\"}").as(SampleTypes.Method.class))
        .isInstanceOf(SampleTypes.Transfer.class);
    assertThat(Json.from("COINS").as(SampleTypes.Method.class)).isEqualTo(SampleTypes.Cash.COINS);
    assertThat(Json.parse("{\"type\":\"shut\",\"id\":\"1\"}").as(SampleTypes.Action.class))
        .isEqualTo(new SampleTypes.Close("1"));
    assertThatThrownBy(() -> Json.parse("{\"id\":\"1\"}").as(SampleTypes.Action.class))
        .isInstanceOf(WritException.class);
    assertThat(
            Json.schema(SampleTypes.Ids.class).asObject().get("properties").asObject().get("cents"))
        .isEqualTo(Json.parse("{\"type\":\"integer\"}"));
  }

  interface Unsealed {}

  sealed interface Alike {}

  record Yes(String why) implements Alike {}

  record No(String why) implements Alike {}

  record OneWay(String amount, String currency) {
    @com.fasterxml.jackson.annotation.JsonValue
    @Override
    public String toString() {
      return amount + currency;
    }
  }

  static final class OtherWay {
    final String text;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    OtherWay(String text) {
      this.text = text;
    }

    public String getText() {
      return text;
    }
  }

  static final class NoConstructor {
    private final int a;
    private final int b;

    NoConstructor(int a, int b) {
      this.a = a;
      this.b = b;
    }

    public int getA() {
      return a + b;
    }
  }

  static final class Hidden {
    String text;
  }

  static final class SetOnly {
    public int other;
    private String pin;

    public void setPin(String pin) {
      this.pin = pin;
    }

    @Override
    public String toString() {
      return pin;
    }
  }

  record A(List<Optional<Unsealed>> field) {}

  record B(Alike field) {}

  record C(OneWay field) {}

  record D(OtherWay field) {}

  record E(NoConstructor field) {}

  record F(Hidden field) {}

  record G(SetOnly field) {}

  record H(Map<Yes, String> field) {}

  record I(Class<?> field) {}

  record J(InputStream field) {}

  record K(Random field) {}

  static Stream<Arguments> unusable() {
    return Stream.of(
        Arguments.of(A.class, "seal it"),
        Arguments.of(B.class, "@JsonTypeInfo"),
        Arguments.of(C.class, "@JsonCreator"),
        Arguments.of(D.class, "@JsonValue"),
        Arguments.of(E.class, "constructor"),
        Arguments.of(F.class, "getters and setters"),
        Arguments.of(G.class, "'pin'"),
        Arguments.of(H.class, "as the key"),
        Arguments.of(I.class, "not safe"),
        Arguments.of(J.class, "record"),
        Arguments.of(K.class, "record"));
  }

  @ParameterizedTest
  @MethodSource("unusable")
  void a_type_that_cannot_work_is_refused_with_its_field_and_a_remedy(
      Class<?> type, String remedy) {
    WritException refusal =
        catchThrowableOfType(WritException.class, () -> Tool.read("tool", type, input -> input));

    assertThat(refusal).hasMessageContainingAll(type.getSimpleName() + ".field", remedy);
    assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_USE);
  }

  interface Later {}

  record Code(
      @Pattern(regexp = "[a-z]+", flags = Pattern.Flag.CASE_INSENSITIVE) String word,
      @Pattern(regexp = "(?!0)[0-9]++") String number,
      List<@Pattern(regexp = "[a-z&&[^x]]") String> letters,
      @Pattern(regexp = "x", groups = Later.class) @Size(min = 9, groups = Later.class)
          String free) {}

  record Nested(List<Code> codes) {}

  @ParameterizedTest
  @CsvSource({"Abc,10,a,true", "Abc1,10,a,false", "abc,01,a,false", "abc,10,x,false"})
  void a_pattern_means_what_it_means_in_java_at_any_depth(
      String word, String number, String letter, boolean fits) {
    Code code = new Code(word, number, List.of(letter), "y");

    for (Object value : List.of(code, new Nested(List.of(code)))) {
      assertThat(
              catchThrowable(
                      () -> InputType.of(value.getClass(), null).decode("It", Json.from(value)))
                  == null)
          .as("%s", value)
          .isEqualTo(fits);
    }
  }

  record Before(Map<String, String> byNumber, BigDecimal euros) {}

  record After(
      Map<Integer, String> byNumber,
      @JsonFormat(shape = JsonFormat.Shape.STRING) BigDecimal euros) {}

  @Test
  void a_schema_that_now_spells_out_its_binding_strands_no_run() {
    assertThat(
            SchemaChanges.ofInput(
                Binding.shapeOf(Before.class), Binding.shapeOf(After.class), true))
        .isEmpty();
  }
}
