package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {type: string} | 007 | "007"
      {type: string} | 1.10 | "1.10"
      {type: string} | "a=b" | "\\"a=b\\""
      {type: string} | `` | ""
      {type: integer} | 9007199254740993 | 9007199254740993
      {type: boolean} | true | true
      {type: array} | ["a", 1] | ["a",1]
      {type: [string, "null"]} | null | null
      {type: [string, "null"]} | 12 | "12"
      {enum: ["1", "2"]} | 1 | "1"
      {anyOf: [{type: string}, {type: integer}]} | 12 | 12
      {} | {"a": 1} | {"a":1}
      {} | plain | "plain"
      """)
  void a_value_is_read_by_its_schema(String schema, String text, String expected) {
    Plan plan =
        Host.plan(
            Flow.parse(
                "{writ: 1, name: f, inputs: {x: "
                    + schema
                    + "}, steps: [{id: s, uses: value, with: 1}]}"));
    assertThat(Inputs.checked(List.of("x=" + text), plan).get("x")).hasToString(expected);
  }
}
