package dev.writ.models;

import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Message;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each protocol sends. */
class RequestTest extends ClientFixture {
  private static final String EMPTY = "{'type': 'object', 'properties': {}}";
  private static final RequestedCall FIRST = new RequestedCall("fn.f:0", "f", "{\"n\":1}");
  private static final RequestedCall SECOND = new RequestedCall("b", "f", "{broken");

  /** As another provider left it. */
  private static final ModelRequest CONVERSATION =
      ModelRequest.of(
              List.of(
                  Message.user("Go"),
                  Message.assistant("On it.", List.of(FIRST, SECOND)).raw("elsewhere", "{}"),
                  Message.result(FIRST, "one", false),
                  Message.result(SECOND, "bad", true)),
              100)
          .instructions("Be brief.")
          .tools(List.of(ToolDescription.of("f", "Does f.", Json.object())));

  @Test
  void chat_gets_a_foreign_conversation_in_its_own_form() {
    assertThat(sent(CHAT, "'stream': true", CONVERSATION))
        .isEqualTo(
            tree(
                """
                {'model': 'm', 'max_tokens': 100, 'stream': true, 'stream_options': {'include_usage': true},
                 'tools': [{'type': 'function', 'function':
                   {'name': 'f', 'description': 'Does f.', 'parameters': %s, 'strict': false}}],
                 'messages': [
                   {'role': 'system', 'content': 'Be brief.'}, {'role': 'user', 'content': 'Go'},
                   {'role': 'assistant', 'content': 'On it.', 'tool_calls': [
                     {'id': 'fn.f:0', 'type': 'function', 'function': {'name': 'f', 'arguments': '{\\'n\\':1}'}},
                     {'id': 'b', 'type': 'function', 'function': {'name': 'f', 'arguments': '{}'}}]},
                   {'role': 'tool', 'tool_call_id': 'fn.f:0', 'content': 'one'},
                   {'role': 'tool', 'tool_call_id': 'b', 'content': 'Error: bad'}]}"""
                    .formatted(EMPTY)));
  }

  @Test
  void responses_gets_a_foreign_conversation_in_its_own_form_and_stores_nothing() {
    assertThat(sent(RESPONSES, "", CONVERSATION))
        .isEqualTo(
            tree(
                """
                {'model': 'm', 'max_output_tokens': 100, 'stream': false, 'store': false,
                 'instructions': 'Be brief.',
                 'tools': [{'type': 'function', 'name': 'f', 'description': 'Does f.', 'parameters': %s, 'strict': false}],
                 'input': [
                   {'role': 'user', 'content': 'Go'}, {'role': 'assistant', 'content': 'On it.'},
                   {'type': 'function_call', 'call_id': 'fn.f:0', 'name': 'f', 'arguments': '{\\'n\\':1}'},
                   {'type': 'function_call', 'call_id': 'b', 'name': 'f', 'arguments': '{}'},
                   {'type': 'function_call_output', 'call_id': 'fn.f:0', 'output': 'one'},
                   {'type': 'function_call_output', 'call_id': 'b', 'output': 'Error: bad'}]}"""
                    .formatted(EMPTY)));
  }

  @Test
  void anthropic_gets_a_foreign_conversation_in_its_own_form() {
    assertThat(sent(ANTHROPIC, "", CONVERSATION))
        .isEqualTo(
            tree(
                """
                {'model': 'm', 'max_tokens': 100, 'stream': false, 'system': 'Be brief.',
                 'tools': [{'name': 'f', 'description': 'Does f.', 'input_schema': %s}],
                 'messages': [
                   {'role': 'user', 'content': 'Go'},
                   {'role': 'assistant', 'content': [{'type': 'text', 'text': 'On it.'},
                     {'type': 'tool_use', 'id': 'fn_f_0', 'name': 'f', 'input': {'n': 1}},
                     {'type': 'tool_use', 'id': 'b', 'name': 'f', 'input': {}}]},
                   {'role': 'user', 'content': [
                     {'type': 'tool_result', 'tool_use_id': 'fn_f_0', 'content': 'one', 'is_error': false},
                     {'type': 'tool_result', 'tool_use_id': 'b', 'content': 'bad', 'is_error': true}]}]}"""
                    .formatted(EMPTY)));
  }

  @Test
  void gemini_gets_a_foreign_conversation_in_its_own_form() {
    assertThat(sent(GEMINI, "", CONVERSATION))
        .isEqualTo(
            tree(
                """
                {'generationConfig': {'maxOutputTokens': 100}, 'systemInstruction': {'parts': [{'text': 'Be brief.'}]},
                 'tools': [{'functionDeclarations': [{'name': 'f', 'description': 'Does f.', 'parametersJsonSchema': %s}]}],
                 'contents': [
                   {'role': 'user', 'parts': [{'text': 'Go'}]},
                   {'role': 'model', 'parts': [{'text': 'On it.'},
                     {'functionCall': {'name': 'f', 'args': {'n': 1}}, 'thoughtSignature': 'skip_thought_signature_validator'},
                     {'functionCall': {'name': 'f', 'args': {}}}]},
                   {'role': 'user', 'parts': [
                     {'functionResponse': {'name': 'f', 'response': {'output': 'one'}}},
                     {'functionResponse': {'name': 'f', 'response': {'error': 'bad'}}}]}]}"""
                    .formatted(EMPTY)));
  }

  @Test
  void anthropic_sees_no_id_twice_and_no_empty_message() {
    Message asks = Message.assistant("", List.of(SECOND));
    Message result = Message.result(SECOND, "ok", false);
    List<Message> messages =
        List.of(
            Message.user("Go"),
            asks,
            result,
            asks,
            result,
            Message.assistant("", List.of()),
            Message.user("And?"));

    JsonNode body = sent(ANTHROPIC, "", ModelRequest.of(messages, 100));

    assertThat(body.findValuesAsText("id"))
        .containsExactly("b", "b_1")
        .isEqualTo(body.findValuesAsText("tool_use_id"));
    assertThat(body.path("messages")).hasSize(6);
  }

  @Test
  void what_one_host_signed_is_not_sent_to_another() {
    Message signed =
        Message.assistant("Hi", List.of())
            .raw("openai-responses@other.test", "[{\"type\":\"reasoning\"}]");

    assertThat(sent(RESPONSES, "", after(signed)).at("/input/1"))
        .isEqualTo(tree("{'role': 'assistant', 'content': 'Hi'}"));
  }

  @Test
  void a_call_without_its_result_is_refused_unsent() {
    ModelRequest request = ModelRequest.of(CONVERSATION.messages().subList(0, 3), 100);

    ToolException failure =
        catchThrowableOfType(ToolException.class, () -> client(CHAT, "").complete(request, call));

    assertThat(failure.mayHaveChanged()).isFalse();
    assertThat(stub.requests).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          openai-chat      | ""                                     | /chat/completions                                     | Authorization  | "Bearer "
          openai-responses | ""                                     | /responses                                            | Authorization  | "Bearer "
          azure-openai     | ""                                     | /openai/v1/responses                                  | api-key        | ""
          azure-openai     | 'api': 'chat', 'token': {'env': 'T'}   | /openai/v1/chat/completions                           | Authorization  | "Bearer "
          azure-openai     | 'apiVersion': 'V'                      | /openai/responses?api-version=V                       | api-key        | ""
          azure-openai     | 'apiVersion': 'V', 'api': 'chat'       | /openai/deployments/m/chat/completions?api-version=V  | api-key        | ""
          anthropic        | ""                                     | /v1/messages                                          | x-api-key      | ""
          anthropic        | 'token': {'env': 'T'}                  | /v1/messages                                          | Authorization  | "Bearer "
          gemini           | 'model': 'a/b?c'                       | /v1beta/models/a%2Fb%3Fc:generateContent              | x-goog-api-key | ""
          gemini           | 'model': 'models/m', 'stream': true    | /v1beta/models/m:streamGenerateContent?alt=sse        | x-goog-api-key | ""
          """)
  void each_provider_has_its_route_and_takes_the_key_in_one_header(
      String name, String settings, String target, String header, String prefix) {
    ModelProvider provider =
        Stream.of(CHAT, RESPONSES, AZURE, ANTHROPIC, GEMINI)
            .filter(each -> each.name().equals(name))
            .findAny()
            .orElseThrow();

    sent(provider, settings, HELLO);

    assertThat(stub.last().target()).isEqualTo(target);
    assertThat(stub.last().headers().get(header)).containsExactly(prefix + DirectCall.KEY);
    assertThat(stub.last().headers().entrySet().toString()).containsOnlyOnce(DirectCall.KEY);
    assertThat(stub.last().text()).doesNotContain(DirectCall.KEY);
  }

  @Test
  void a_base_url_may_end_in_the_version() {
    sent(AZURE, "'baseUrl': '" + stub.url() + "/openai/v1/'", HELLO);
    sent(ANTHROPIC, "'baseUrl': '" + stub.url() + "/v1'", HELLO);
    sent(GEMINI, "'baseUrl': '" + stub.url() + "/v1'", HELLO);

    assertThat(stub.requests)
        .extracting(Stub.Request::target)
        .containsExactly("/openai/v1/responses", "/v1/messages", "/v1/models/m:generateContent");
  }

  @Test
  void options_reach_their_fields() {
    assertThat(
            sent(RESPONSES, "'reasoningEffort': 'low', 'reasoningSummary': 'auto'", HELLO)
                .path("reasoning"))
        .isEqualTo(tree("{'effort': 'low', 'summary': 'auto'}"));
    assertThat(sent(AZURE, "'api': 'chat'", HELLO).path("max_completion_tokens").asInt())
        .isEqualTo(2048);
    assertThat(sent(ANTHROPIC, "'thinkingBudget': 1024", HELLO).path("thinking"))
        .isEqualTo(tree("{'type': 'enabled', 'budget_tokens': 1024}"));
    assertThat(
            sent(ANTHROPIC, "'promptCache': '1h', 'betas': ['a', 'b']", HELLO)
                .path("cache_control"))
        .isEqualTo(tree("{'type': 'ephemeral', 'ttl': '1h'}"));
    assertThat(stub.last().headers())
        .containsEntry("Anthropic-beta", List.of("a,b"))
        .containsEntry("Anthropic-version", List.of("2023-06-01"));
    assertThat(
            sent(GEMINI, "'temperature': 0.5, 'reasoningEffort': 'low'", HELLO)
                .path("generationConfig"))
        .isEqualTo(
            tree(
                "{'temperature': 0.5, 'thinkingConfig': {'thinkingLevel': 'low'}, 'maxOutputTokens': 2048}"));
  }

  @Test
  void no_setting_is_accepted_and_ignored() {
    Set<String> notOnTheWire =
        Set.of("baseUrl", "apiKey", "token", "caCertificate", "maxRetries", "retryOn503");
    ModelRequest request = CONVERSATION.output(Json.schema(SchemaTest.Verdict.class));
    for (ModelProvider provider : List.of(CHAT, RESPONSES, AZURE, ANTHROPIC, GEMINI)) {
      JsonObject properties = provider.settingsSchema().get("properties").asObject();
      for (String name : properties.members().keySet()) {
        if (!notOnTheWire.contains(name)) {
          assertThat(
                  samples(properties.get(name).asObject())
                      .map(value -> outcome(provider, name, value, request)))
              .as("%s of %s", name, provider.name())
              .satisfiesAnyOf(
                  outcomes -> assertThat(outcomes).doesNotHaveDuplicates(),
                  outcomes ->
                      assertThat(outcomes).allMatch(text -> text.startsWith("'" + name + "' ")));
        }
      }
    }
  }

  private static Stream<?> samples(JsonObject schema) {
    return switch (schema.get("type").asText()) {
      case "boolean" -> Stream.of(true, false);
      case "array" -> Stream.of(List.of("1"), List.of("2"));
      case "string" -> schema.find("enum").orElse(Json.from(List.of("1", "2"))).asList().stream();
      default -> Stream.of(schema.get("minimum"), schema.get("maximum"));
    };
  }

  /** Everything that was sent, or why nothing was. */
  private String outcome(ModelProvider provider, String name, Object value, ModelRequest request) {
    stub.requests.clear();
    WritException failure =
        catchThrowableOfType(
            WritException.class,
            () -> provider.configure(settings("").with(name, value)).complete(request, call));
    return stub.requests.isEmpty()
        ? failure.getMessage()
        : stub.last().target() + stub.last().headers().entrySet() + stub.last().text();
  }
}
