package dev.writ.models;

import static dev.writ.models.Trees.object;
import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelRequest;
import dev.writ.tool.ToolDescription;
import jakarta.validation.constraints.NotBlank;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemaTest extends ClientFixture {
  record Verdict(@NotBlank String reason, boolean approved) {}

  private static final ModelRequest JUDGE = HELLO.output(Json.schema(Verdict.class));

  private static JsonObject holding(String property) {
    return object(
        "{'type': 'object', 'additionalProperties': false, 'required': ['p'], 'properties': {'p': %s}}"
            .formatted(property));
  }

  private static List<Dialect> strictIn(JsonValue schema) {
    return Stream.of(Dialect.values())
        .filter(dialect -> StrictSchema.of(schema, dialect).isPresent())
        .toList();
  }

  @Test
  void every_provider_enforces_a_record_with_its_fields_in_declared_order() {
    JsonNode chat = sent(CHAT, "", JUDGE).at("/response_format/json_schema");
    JsonNode responses = sent(RESPONSES, "", JUDGE).at("/text/format");
    JsonNode anthropic = sent(ANTHROPIC, "", JUDGE).at("/output_config/format/schema");
    JsonNode gemini = sent(GEMINI, "", JUDGE).at("/generationConfig/responseJsonSchema");

    assertThat(List.of(chat, responses)).allMatch(format -> format.path("strict").asBoolean());
    assertThat(List.of(chat.path("schema"), responses.path("schema"), anthropic, gemini))
        .allSatisfy(
            schema ->
                assertThat(schema.path("properties").fieldNames())
                    .toIterable()
                    .containsExactly("reason", "approved"));
  }

  @Test
  void a_bound_that_a_provider_cannot_enforce_moves_into_the_description() {
    JsonObject schema = holding("{'type': 'integer', 'minimum': 1, 'description': 'Seats.'}");

    assertThat(sent(ANTHROPIC, "", HELLO.output(schema)).findPath("p"))
        .isEqualTo(tree("{'type': 'integer', 'description': 'Seats. {\\'minimum\\':1}'}"));
    assertThat(sent(CHAT, "", HELLO.output(schema)).findPath("p"))
        .isEqualTo(tree("{'type': 'integer', 'minimum': 1, 'description': 'Seats.'}"));
  }

  @Test
  void strict_mode_is_never_bought_by_ruling_out_a_valid_value() {
    JsonObject plain = holding("{'anyOf': [{'type': 'string', 'const': 'a'}, {'type': 'null'}]}");
    JsonObject linked = holding("{'$ref': '#/$defs/a'}");

    assertThat(strictIn(plain)).containsExactly(Dialect.values());
    assertThat(strictIn(plain.with("required", null)))
        .containsExactly(Dialect.ANTHROPIC, Dialect.GEMINI);
    assertThat(strictIn(plain.with("additionalProperties", null))).containsExactly(Dialect.GEMINI);
    assertThat(strictIn(linked.with("$defs", Map.of("a", plain))))
        .containsExactly(Dialect.values());
    assertThat(strictIn(linked.with("$defs", Map.of("a", linked)))).containsExactly(Dialect.OPENAI);
    assertThat(strictIn(holding("{'$ref': '#'}"))).containsExactly(Dialect.OPENAI);
    assertThat(
            List.of(
                "{}",
                "true",
                "{'type': 'array'}",
                "{'type': 'object'}",
                "{'oneOf': [{'type': 'null'}]}"))
        .allSatisfy(property -> assertThat(strictIn(holding(property))).isEmpty());
  }

  @Test
  void a_schema_outside_the_subset_is_sent_whole_and_not_strict() {
    JsonObject schema = holding("{'not': {'type': 'null'}}");
    ModelRequest request = HELLO.instructions("Judge.").output(schema);

    JsonNode chat = sent(CHAT, "", request).at("/response_format/json_schema");
    JsonNode anthropic = sent(ANTHROPIC, "", request);

    assertThat(chat.path("strict")).isEqualTo(tree("false"));
    assertThat(chat.path("schema")).isEqualTo(Trees.read(schema.toString()));
    assertThat(anthropic.has("output_config")).isFalse();
    assertThat(anthropic.path("system").asText()).startsWith("Judge.").endsWith(schema.toString());
  }

  @Test
  void anthropic_gets_no_more_strict_tools_than_it_takes() {
    List<ToolDescription> tools =
        IntStream.range(0, 25)
            .mapToObj(i -> ToolDescription.of("t" + i, "", Json.schema(Verdict.class)))
            .toList();

    JsonNode body = sent(ANTHROPIC, "", HELLO.tools(tools));

    assertThat(body.path("tools")).hasSize(25);
    assertThat(body.findValues("strict")).hasSize(20);
  }

  @Test
  void an_older_gemini_with_tools_is_told_the_schema_in_words() {
    ModelRequest request = JUDGE.tools(List.of(ToolDescription.of("f", "", Json.object())));

    JsonNode older = sent(GEMINI, "'model': 'gemini-2.5-flash'", request);
    JsonNode newer = sent(GEMINI, "'model': 'gemini-3-flash'", request);

    assertThat(older.findValue("responseJsonSchema")).isNull();
    assertThat(older.at("/systemInstruction/parts/0/text").asText()).contains("approved");
    assertThat(newer.findValue("responseJsonSchema")).isNotNull();
  }
}
