package dev.writ.core.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          inputs.list[1]                               | 20
          inputs.map['x y']                            | 1
          inputs.map[inputs.key]                       | 1
          inputs.map.a-b                               | 2
          inputs.map.in                                | 3
          steps['ran'].output.text                     | "hi"
          [-1.50, 'it''s', '', null, [], 1e2]          | [-1.5,"it's","",null,[],100]
          inputs.big == 9007199254740992               | false
          inputs.n == 2.0 and inputs.n != 3            | true
          [1 < 2, 2 < 2, 2 <= 2, 2 > 2, 10 >= 9]       | [true,false,true,false,true]
          '2024-09' < '2024-10'                        | true
          [inputs.nil == null, inputs.s != null]       | [true,true]
          [20 in inputs.list, 1 in [], 'a' in ['b']]   | [true,false,false]
          ['a-b' in inputs.map, 'cre' in inputs.s]     | [true,true]
          true or false and false                      | true
          (true or false) and false                    | false
          not 1 == 2                                   | true
          false and inputs.gone                        | false
          true or inputs.gone                          | true
          inputs.gone ?? steps.skipped.output.x ?? 7   | 7
          inputs.gone ?? 0 > 1                         | false
          inputs.nil ?? 7                              | null
          inputs.nil.x ?? inputs.list[-1] ?? inputs.list[1e30] ?? 7 | 7
          [size('a😀'), size(inputs.list), size(inputs.map)] | [2,2,3]
          [has(inputs.nil), has(inputs.a.b), has(steps.skipped.output)] | [true,false,false]
          [startsWith('abc', 'ab'), endsWith('abc', 'ab')] | [true,false]
          json(steps.ran.output)                       | "{\\"text\\":\\"hi\\"}"
          [steps.broke.status, steps.broke.error.code] | ["failed","timeout"]
          steps.ran.error.code ?? steps.ran.status     | "succeeded"
          notes ?? order ?? 1                          | 1
          ${{ inputs.n }}                              | 2
          """)
  void an_expression_has_its_value(String text, String json) {
    assertThat(parse(text).evaluate(Data.SAMPLE)).isEqualTo(Json.parse(json));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          inputs.map.gone.deeper      | : inputs.map.gone is missing
          inputs.map[inputs.s]        | : inputs.map[inputs.s] is missing
          steps.skipped.output.text   | : steps.skipped.output is missing
          inputs.a ?? inputs.b        | : inputs.b is missing
          inputs.s.x ?? 1             | inputs.s is a string, not an object
          inputs.map[0]               | inputs.map is an object, not an array
          inputs.list[0.5]            | 0.5 is a number, not a name or a whole number
          inputs.s == 1               | inputs.s is a string and 1 is a number
          inputs.s > 1                | cannot be compared
          inputs.nil > 1              | inputs.nil is null, not a number or a string
          1 > inputs.nil              | inputs.nil is null, not a number
          inputs.s in [1, 2]          | inputs.s is a string, not a number
          1 in inputs.n               | not an array, an object or a string
          inputs.s and true           | inputs.s is a string, not a boolean
          not inputs.n                | inputs.n is a number, not a boolean
          size(inputs.n)              | inputs.n is a number
          startsWith(inputs.n, '2')   | inputs.n is a number, not a string
          """)
  void nothing_is_coerced_and_an_error_names_the_path_but_no_value(String text, String message) {
    WritException e =
        catchThrowableOfType(WritException.class, () -> parse(text).evaluate(Data.SAMPLE));
    assertThat(e.code()).isEqualTo(ErrorCode.EXPRESSION_FAILED);
    assertThat(e.getMessage()).contains("`" + text + "`", message).doesNotContain("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          ` `                   ; Expected a value, found the end
          a && b                ; as words
          !a                    ; as words
          a = 1                 ; Compare with ==
          a == "x"              ; single quotes
          a + 1                 ; no arithmetic
          a == 'x               ; no closing quote
          a == 1e-9999          ; : A number may have
          a == 007              ; Expected a value
          1 < 2 < 3             ; Expected an operator or the end
          (a                    ; Expected ')'
          a.                    ; a name after the dot
          sise(a)               ; Did you mean 'size'?
          size(a, b)            ; takes 1 argument, not 2
          has('a')              ; takes a path
          steps.a.text          ; steps.ID.output
          steps[inputs.x].output; steps.ID.output
          ${{ a }} and ${{ b }} ; Expected an operator or the end
          """)
  void a_malformed_expression_is_refused_with_advice(String text, String message) {
    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(message);
  }

  @Test
  void a_condition_must_be_a_boolean() {
    assertThat(parse("inputs.yes").test(Data.SAMPLE)).isTrue();
    assertThatThrownBy(() -> parse("inputs.n").test(Data.SAMPLE))
        .hasMessageContaining("not a boolean");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "[", "not ", "size(", "a["})
  void deep_nesting_is_refused(String opener) {
    WritException e =
        catchThrowableOfType(
            WritException.class, () -> Expression.parse(opener.repeat(100_000), Integer.MAX_VALUE));
    assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true and ", "false or ", "gone ?? "})
  void a_long_chain_needs_no_stack(String link) {
    assertThat(parse(link.repeat(100_000) + "true").test(Data.SAMPLE)).isTrue();
  }

  @Test
  void the_deepest_expression_that_a_host_can_allow_evaluates() {
    int calls = Expression.MAX_NESTING - 1;
    String text =
        "false or true and 'true' == gone ?? json(".repeat(calls) + "true" + ")".repeat(calls);
    assertThat(Expression.parse(text, Expression.MAX_NESTING).test(Data.SAMPLE)).isTrue();
  }

  @Test
  void it_tells_what_it_reads() {
    Expression when =
        parse(
            " has(steps.skipped.output) and inputs.s.x or steps.ran.output.text == inputs.map[inputs.key] ");
    assertThat(when.text()).startsWith("has(").endsWith("]");
    assertThat(when.steps()).containsExactly("skipped", "ran");
    assertThat(when.variables()).containsExactly("inputs");
    assertThat(when.reads(Data.SAMPLE))
        .isEqualTo(
            Json.from(
                Map.of(
                    "steps.ran.output.text",
                    "hi",
                    "inputs.key",
                    "x y",
                    "inputs.map[inputs.key]",
                    1)));
  }

  @Test
  void only_a_path_that_is_written_out_is_a_path() {
    assertThat(parse("steps.a.error.code").path())
        .contains(new Reference(Reference.Source.ERROR, "a", List.of(Json.from("code"))));
    assertThat(parse("inputs.map[inputs.key]").path()).isEmpty();
    assertThat(parse("inputs.a ?? 1").path()).isEmpty();
  }

  private static Expression parse(String text) {
    return Expression.parse(text, 64);
  }
}
