package dev.writ.models;

import static dev.writ.models.Trees.object;
import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.Message;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.models.Stub.Answer;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What models really write, and what providers really take. */
class PortabilityTest extends ClientFixture {
  private static final List<ModelProvider> ALL = List.of(CHAT, RESPONSES, ANTHROPIC, GEMINI);

  private static ModelRequest offering(String schema) {
    return HELLO.tools(List.of(ToolDescription.of("f", "", object(schema))));
  }

  private List<JsonNode> parametersSent(String schema) {
    return List.of(
        sent(CHAT, "", offering(schema)).findPath("parameters"),
        sent(RESPONSES, "", offering(schema)).findPath("parameters"),
        sent(GEMINI, "", offering(schema)).findPath("parametersJsonSchema"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'n': 1", "", "[1]", "{'n': 1, 'n': 2}"})
  void broken_arguments_do_not_go_back_to_the_server_that_sent_them(String arguments)
      throws Exception {
    String item =
        "{'status': 'completed', 'output': [{'type': 'function_call', 'call_id': 'a', 'name': 'f', 'arguments': '%s'}]}";
    Message chat = reply(CHAT, Chat.calls(Chat.call("a", "f", arguments))).message();
    Message responses =
        reply(RESPONSES, Answer.json(item.formatted(arguments.replace("'", "\\'")))).message();

    assertThat(chat.calls().get(0).arguments()).isEqualTo(arguments.replace('\'', '"'));
    assertThat(sent(CHAT, "", after(chat)).findValuesAsText("arguments")).containsExactly("{}");
    assertThat(sent(RESPONSES, "", after(responses)).findValuesAsText("arguments"))
        .containsExactly("{}");
  }

  @Test
  void half_a_surrogate_pair_is_replaced_wherever_it_is() {
    String half = "🎉".substring(0, 1);
    RequestedCall asked = new RequestedCall("a", "f", "{\"n\": \"b\\ud83c\"}");
    ModelRequest request =
        ModelRequest.of(
                List.of(
                    Message.user("🎉 a" + half),
                    Message.assistant("", List.of(asked)),
                    Message.result(asked, "c" + half, false)),
                100)
            .instructions("d" + half);

    assertThat(ALL)
        .allSatisfy(
            provider ->
                assertThat(sent(provider, "", request).toString())
                    .contains("🎉 a\uFFFD", "b\uFFFD", "c\uFFFD", "d\uFFFD"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Hm.\\n</think>\\n\\nYes", "Say 'no'.</think>Yes", " <think>A `</think>Yes"})
  void reasoning_ends_at_a_closing_tag_with_or_without_an_opening_one(String text)
      throws Exception {
    assertThat(reply(CHAT, Chat.text(text)).message().text()).isEqualTo("Yes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "It ends with `</think>`.",
        "Write <think>a</think>.",
        "{'tag': 'a </think> b'}",
        "``` a </think> ```"
      })
  void an_answer_about_the_tag_is_kept_whole(String text) throws Exception {
    assertThat(reply(CHAT, Chat.text(text)).message().text()).isEqualTo(text.replace('\'', '"'));
  }

  @Test
  void an_empty_finish_reason_is_not_an_end() throws Exception {
    String chat = "{'choices': [{'delta': {'content': 'A'}, 'finish_reason': '%s'}]}";
    String gemini =
        "{'candidates': [{'content': {'parts': [{'text': 'A'}]}, 'finishReason': '%s'}]}";
    for (var each : List.of(Map.entry(CHAT, chat), Map.entry(GEMINI, gemini))) {
      String open = each.getValue().formatted("");
      String last = each.getValue().formatted(each.getKey() == CHAT ? "stop" : "STOP");

      ModelReply reply = reply(each.getKey(), Answer.events(open, last, open));

      assertThat(reply.message().text()).isEqualTo("AAA");
      assertThat(reply.stop()).isEqualTo(ModelReply.Stop.COMPLETE);
      assertThatThrownBy(() -> reply(each.getKey(), Answer.events(open)))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void encrypted_reasoning_is_asked_only_of_a_model_that_reasons() {
    assertThat(List.of("'model': 'gpt-4.1'", "'model': 'gpt-5-chat-latest'"))
        .noneMatch(settings -> sent(RESPONSES, settings, HELLO).has("include"));
    assertThat(List.of("'model': 'o3'", "'model': 'gpt-5.1'", "'reasoningEffort': 'max'"))
        .allMatch(settings -> sent(RESPONSES, settings, HELLO).has("include"));
  }

  @Test
  void reasoning_that_came_without_its_content_is_not_sent_back_and_is_asked_for_next_time()
      throws Exception {
    String output =
        """
        {'status': 'completed', 'output': [{'type': 'reasoning', 'id': 'rs_1', 'summary': []},
          {'type': 'function_call', 'id': 'fc_1', 'call_id': 'a', 'name': 'f', 'arguments': '{}'}]}""";

    JsonNode next = sent(RESPONSES, "", after(reply(RESPONSES, Answer.json(output)).message()));

    assertThat(next.findValues("id")).isEmpty();
    assertThat(next.findValuesAsText("call_id")).containsExactly("a", "a");
    assertThat(next.path("include")).isEqualTo(tree("['reasoning.encrypted_content']"));
  }

  @Test
  void a_reasoning_model_behind_a_gateway_gets_its_limit_under_the_name_that_it_takes() {
    assertThat(sent(CHAT, "'model': 'gpt-5'", HELLO).path("max_completion_tokens").asInt())
        .isEqualTo(2048);
    assertThat(sent(CHAT, "'model': 'gpt-oss:20b'", HELLO).path("max_tokens").asInt())
        .isEqualTo(2048);
  }

  @Test
  void tokens_that_only_the_total_counts_are_charged() throws Exception {
    String thinking = "{'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 915}";
    String cached =
        "{'prompt_tokens': 2, 'completion_tokens': 5, 'total_tokens': 7, 'prompt_tokens_details': {'cached_tokens': 90}}";

    assertThat(counts(reply(CHAT, Chat.reply("'content': 'A'", "stop", thinking))))
        .containsExactly(10L, 905L, 0L, 0L, 900L);
    assertThat(counts(reply(CHAT, Chat.reply("'content': 'A'", "stop", cached))))
        .containsExactly(92L, 5L, 90L, 0L, 0L);
  }

  @Test
  void a_choice_at_the_root_becomes_one_object() {
    String schema =
        """
        {'type': 'object', 'allOf': [{'properties': {'k': {'type': 'string'}}, 'required': ['k']}],
         'anyOf': [{'$ref': '#/$defs/a'}, {'properties': {'id': {'type': 'string'}}, 'required': ['id']}],
         '$defs': {'a': {'properties': {'id': {'type': 'integer'}}, 'required': ['id']}}}""";
    List<JsonNode> sent = new ArrayList<>(parametersSent(schema));
    sent.add(sent(ANTHROPIC, "", offering(schema)).findPath("input_schema"));

    assertThat(sent)
        .allSatisfy(
            each -> {
              assertThat(each.fieldNames()).toIterable().doesNotContain("anyOf", "allOf");
              assertThat(each.path("properties"))
                  .isEqualTo(
                      tree(
                          "{'k': {'type': 'string'}, 'id': {'anyOf': [{'type': 'integer'}, {'type': 'string'}]}}"));
              assertThat(each.path("required")).isEqualTo(tree("['k']"));
              assertThat(each.path("description").asText()).contains("anyOf");
            });
  }

  @Test
  void forms_that_a_provider_refuses_are_rewritten_and_values_are_left_alone() {
    String schema =
        """
        {'type': 'object', '$defs': {'a': {'type': ['array', 'null']}}, 'properties': {
          'pattern': {'type': 'string', 'pattern': '^\\\\p{L}+$'},
          'code': {'type': 'string', 'pattern': '^(?:a|b)$'},
          'part': {'type': 'string', 'pattern': 'a'},
          'link': {'$ref': '#/$defs/a', 'description': 'A list.'},
          'value': {'const': {'type': 'array'}}}}""";

    assertThat(parametersSent(schema))
        .allSatisfy(
            each -> {
              assertThat(each.at("/properties/pattern").has("pattern")).isFalse();
              assertThat(each.at("/properties/pattern/description").asText()).contains("p{L}");
              assertThat(each.at("/properties/part").has("pattern")).isFalse();
              assertThat(each.at("/properties/code/pattern").asText()).isEqualTo("^(?:a|b)$");
              assertThat(each.at("/$defs/a/items")).isEqualTo(tree("{}"));
              assertThat(each.at("/properties/link"))
                  .isEqualTo(tree("{'anyOf': [{'$ref': '#/$defs/a'}], 'description': 'A list.'}"));
              assertThat(each.at("/properties/value/const")).isEqualTo(tree("{'type': 'array'}"));
            });
    assertThat(sent(ANTHROPIC, "", offering(schema)).findPath("input_schema"))
        .isEqualTo(tree(schema));
  }
}
