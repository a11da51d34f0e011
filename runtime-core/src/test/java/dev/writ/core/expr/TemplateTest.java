package dev.writ.core.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ${{ inputs.list }}                            | [10,20]
          ${{inputs.nil}}                               | null
          ${{ inputs.n }}${{ inputs.yes }}/${{ 'x' }}.  | "2true/x."
          n=${{ json(inputs.list) }}                    | "n=[10,20]"
          ${{ '${{' }} a ${{ '}}' }}                    | "${{ a }}"
          ${HOME} {{ x }}                               | "${HOME} {{ x }}"
          """)
  void a_whole_template_keeps_its_type_and_a_mixed_one_is_text(String text, String json) {
    assertThat(render(text, 1000)).isEqualTo(Json.parse(json));
  }

  @Test
  void data_is_never_evaluated() {
    assertThat(render(List.of("${{ inputs.code }}", "a ${{ inputs.code }}"), 1000))
        .isEqualTo(Json.from(List.of("${{ inputs.s }}", "a ${{ inputs.s }}")));
  }

  @Test
  void templates_are_found_at_any_depth() {
    Object value = Map.of("a", List.of(1, Map.of("b", "${{ steps.ran.output.text }}")));
    assertThat(render(value, 1000)).hasToString("{\"a\":[1,{\"b\":\"hi\"}]}");
    assertThat(Template.parse(Json.from(value), 64).steps()).containsExactly("ran");
    assertThat(Template.parse(Json.from(List.of(value, "${{ item[index] }}")), 64).variables())
        .containsExactlyInAnyOrder("item", "index");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nil", "list", "map"})
  void only_a_scalar_goes_into_text(String name) {
    assertThatThrownBy(() -> render("x ${{ inputs." + name + " }}", 1000))
        .hasMessageContaining("json()");
  }

  @Test
  void an_unclosed_template_is_refused() {
    assertThatThrownBy(() -> render("${{ inputs.n }", 1000)).hasMessageContaining("Expected '}}'");
  }

  @Test
  void the_size_limit_is_exact() {
    assertThat(render(List.of("é${{ inputs.n }}"), 7).byteSize()).isEqualTo(7);
    assertThatThrownBy(() -> render(List.of("é${{ inputs.n }}"), 6))
        .hasMessageContaining("more than 6 bytes");
  }

  @Test
  void text_too_large_for_memory_is_refused_before_it_is_built() {
    JsonValue huge = Json.from("x");
    for (int i = 0; i < 50; i++) {
      huge = JsonArray.of(List.of(huge, huge));
    }
    Data data = new Data(Json.object().with("huge", huge).with("s", "x".repeat(500_000)));
    for (Object value :
        List.of(
            "${{ json(inputs.huge) }}",
            "${{ inputs.s }}".repeat(50_000),
            Collections.nCopies(50_000, "-${{ inputs.s }}"),
            "${{ " + "json(".repeat(60) + "'\"'" + ")".repeat(60) + " }}")) {
      Template template = Template.parse(Json.from(value), 64);
      assertThat(
              catchThrowableOfType(WritException.class, () -> template.render(data, 1 << 20))
                  .code())
          .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }
  }

  private static JsonValue render(Object value, long maxBytes) {
    return Template.parse(Json.from(value), 64).render(Data.SAMPLE, maxBytes);
  }
}
