package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CanonicalJsonTest {
  @ParameterizedTest
  @EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
  @ValueSource(strings = {"arrays", "french", "structures", "unicode", "values", "weird"})
  void the_rfc_8785_vectors_pass(String name) throws IOException {
    Path vectors = Path.of(System.getProperty("writ.corpus"), "canonical-json");
    // The one stated difference: digits that a double would lose are kept.
    String expected =
        Files.readString(vectors.resolve("output/" + name + ".json"))
            .replace("333333333.3333333,", "333333333.33333329,");

    JsonValue value = Json.parse(Files.readString(vectors.resolve("input/" + name + ".json")));

    assertThat(value).hasToString(expected);
    assertThat(value.byteSize()).isEqualTo(expected.getBytes(StandardCharsets.UTF_8).length);
  }

  @ParameterizedTest
  @CsvSource({
    "-0,0",
    "0.0e5,0",
    "50.00,50",
    "1e2,100",
    "1e20,100000000000000000000",
    "1e21,1e+21",
    "0.000001,0.000001",
    "0.00000012,1.2e-7",
    "-1.5E+300,-1.5e+300",
    "9007199254740993,9007199254740993",
    "12345678901234567890123,1.2345678901234567890123e+22"
  })
  void a_number_has_one_text_and_keeps_its_value(String given, String canonical) {
    assertThat(Json.parse(given)).hasToString(canonical).isEqualTo(Json.parse(canonical));
  }

  @Test
  void half_a_surrogate_pair_keeps_its_own_digest() {
    JsonValue half = Json.from("a\ud83d");

    assertThat(half.digest()).isNotEqualTo(Json.from("a?").digest());
    assertThat(Json.parse(half.toString())).isEqualTo(half);
  }

  @Test
  void a_digest_is_the_sha_256_of_the_canonical_text() {
    assertThat(Json.parse(" { } ").digest())
        .isEqualTo("sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"a\":1,\"a\":2}",
        "1 2",
        "[1,",
        "NaN",
        "1e999999999",
        "1e99999999999",
        "{'a':1}"
      })
  void what_is_not_one_json_value_is_refused(String text) {
    assertThat(catchThrowableOfType(WritException.class, () -> Json.parse(text)).code())
        .isEqualTo(ErrorCode.INVALID_JSON);
  }

  @Test
  void an_error_names_a_line_only_where_there_are_several() {
    assertThatThrownBy(() -> Json.parse("[1,]")).hasMessageContaining("JSON at column 4:");
    assertThatThrownBy(() -> Json.parse("[1,\n]")).hasMessageContaining("at line 2, column 1:");
  }

  @Test
  void deep_nesting_and_cycles_are_errors_and_not_stack_overflows() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);

    assertThatThrownBy(() -> Json.parse("[".repeat(100_000))).isInstanceOf(WritException.class);
    assertThatThrownBy(() -> Json.from(cycle)).isInstanceOf(WritException.class);
  }
}
