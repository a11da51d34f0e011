package dev.writ.models;

import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.model.Message;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelReply.Stop;
import dev.writ.model.RequestedCall;
import dev.writ.models.Stub.Answer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How each protocol's replies are read. Every answer here is synthetic. */
class ReplyTest extends ClientFixture {
  private void assertLost(ModelProvider provider, Answer answer, String why) {
    assertThatThrownBy(() -> reply(provider, answer))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(why);
  }

  @Test
  void a_stream_without_its_terminal_event_is_lost() {
    String early = "before the model had finished";
    assertLost(CHAT, Answer.events(Chat.delta("'content': 'Half'"), "[DONE]"), early);
    assertLost(
        RESPONSES, Answer.events("{'type': 'response.output_text.delta', 'delta': 'Half'}"), early);
    assertLost(
        ANTHROPIC,
        Answer.events("{'type': 'message_delta', 'delta': {'stop_reason': 'end_turn'}}"),
        early);
    assertLost(
        GEMINI,
        Answer.events("{'candidates': [{'content': {'parts': [{'text': 'Half'}]}}]}"),
        early);
    assertLost(CHAT, Answer.events("{'choices': [{'finish_reason': 'stop'"), "cut off");
  }

  @Test
  void an_error_inside_a_200_is_lost() {
    for (ModelProvider provider : List.of(CHAT, RESPONSES, ANTHROPIC, GEMINI)) {
      assertLost(provider, Answer.events("{'error': {'message': 'Overloaded'}}"), "Overloaded");
      assertLost(provider, Answer.json("{'error': 'Out of memory'}"), "Out of memory");
      assertLost(provider, Answer.json("{'hello': 'world'}"), "Check 'provider' and 'baseUrl'");
    }
    assertLost(
        RESPONSES, Answer.events("{'type': 'error', 'code': 'x', 'message': 'Flat'}"), "Flat");
  }

  @ParameterizedTest
  @CsvSource({
    "stop, end_turn, STOP, COMPLETE",
    "length, max_tokens, MAX_TOKENS, TRUNCATED",
    "length, model_context_window_exceeded, MAX_TOKENS, TRUNCATED",
    "content_filter, refusal, RECITATION, REFUSED",
    "function_call, pause_turn, OTHER, FAILED",
    "novel, novel, NOVEL, FAILED"
  })
  void a_stop_reason_is_known_or_a_failure(String chat, String anthropic, String gemini, Stop stop)
      throws Exception {
    assertThat(
            List.of(
                reply(CHAT, Chat.reply("'content': ''", chat, "null")),
                reply(
                    ANTHROPIC, Answer.json("{'content': [], 'stop_reason': '" + anthropic + "'}")),
                reply(GEMINI, Answer.json("{'candidates': [{'finishReason': '" + gemini + "'}]}"))))
        .extracting(ModelReply::stop, ModelReply::detail, ModelReply::usage)
        .containsExactly(
            tuple(stop, chat, Optional.empty()),
            tuple(stop, anthropic, Optional.empty()),
            tuple(stop, gemini, Optional.empty()));
  }

  @Test
  void a_response_stops_by_its_status_its_reason_and_its_parts() throws Exception {
    Map<String, Stop> cases =
        Map.of(
            "'status': 'completed', 'output': []", Stop.COMPLETE,
            "'status': 'incomplete', 'output': [], 'incomplete_details': {'reason': 'max_output_tokens'}",
                Stop.TRUNCATED,
            "'status': 'incomplete', 'output': [], 'incomplete_details': {'reason': 'content_filter'}",
                Stop.REFUSED,
            "'status': 'incomplete', 'output': [], 'incomplete_details': {'reason': 'novel'}",
                Stop.FAILED,
            "'status': 'completed', 'output': [{'type': 'message', 'content': [{'refusal': 'No.'}]}]",
                Stop.REFUSED,
            "'status': 'failed', 'output': [], 'error': {'message': 'Broke.'}", Stop.FAILED,
            "'status': 'queued', 'output': []", Stop.FAILED);
    for (Map.Entry<String, Stop> each : cases.entrySet()) {
      assertThat(reply(RESPONSES, Answer.json("{" + each.getKey() + "}")).stop())
          .as(each.getKey())
          .isEqualTo(each.getValue());
    }
  }

  @Test
  void a_blocked_prompt_ends_a_gemini_stream_as_a_refusal() throws Exception {
    ModelReply reply =
        reply(GEMINI, Answer.events("{'promptFeedback': {'blockReason': 'BLOCKLIST'}}"));

    assertThat(reply.stop()).isEqualTo(Stop.REFUSED);
    assertThat(reply.detail()).isEqualTo("BLOCKLIST");
  }

  @Test
  void usage_means_the_same_at_every_provider() throws Exception {
    String openAi =
        """
        {'IN_tokens': 100, 'OUT_tokens': 20, 'OUT_tokens_details': {'reasoning_tokens': 7}, 'cost': 1.5e-05,
         'IN_tokens_details': {'cached_tokens': 60, 'cache_write_tokens': 30}}""";
    ModelReply chat =
        reply(
            CHAT,
            Chat.reply(
                "'content': ''",
                "stop",
                openAi.replace("IN", "prompt").replace("OUT", "completion")));
    ModelReply responses =
        reply(
            RESPONSES,
            Answer.json(
                "{'output': [], 'usage': "
                    + openAi.replace("IN", "input").replace("OUT", "output")
                    + "}"));
    ModelReply anthropic =
        reply(
            ANTHROPIC,
            Answer.events(
                """
                {'type': 'message_start', 'message': {'usage': {'input_tokens': 10, 'output_tokens': 1,
                 'cache_read_input_tokens': 60, 'cache_creation_input_tokens': 30}}}""",
                """
                {'type': 'message_delta', 'usage': {'input_tokens': null, 'output_tokens': 20,
                 'output_tokens_details': {'thinking_tokens': 7}}}""",
                "{'type': 'message_stop'}"));
    ModelReply gemini =
        reply(
            GEMINI,
            Answer.json(
                """
                {'candidates': [{}], 'usageMetadata': {'promptTokenCount': 90, 'toolUsePromptTokenCount': 10,
                 'cachedContentTokenCount': 60, 'candidatesTokenCount': 13, 'thoughtsTokenCount': 7}}"""));

    assertThat(Stream.of(chat, responses, anthropic).map(ClientFixture::counts))
        .containsOnly(List.of(100L, 20L, 60L, 30L, 7L));
    assertThat(counts(gemini)).containsExactly(100L, 20L, 60L, 0L, 7L);
    assertThat(chat.usage().orElseThrow().cost()).contains(new BigDecimal("0.000015"));
    assertThat(anthropic.usage().orElseThrow().cost()).isEmpty();
  }

  @Test
  void reasoning_is_neither_the_answer_nor_progress() throws Exception {
    ModelReply chat =
        reply(
            CHAT,
            Chat.stream(
                "stop",
                Chat.delta("'reasoning_content': 'Hm'"),
                Chat.delta("'reasoning_content': 'm.', 'content': 'A'")));
    ModelReply gemini =
        reply(
            GEMINI,
            Answer.events(
                "{'candidates': [{'content': {'parts': [{'text': 'Hmm.', 'thought': true}]}}]}",
                "{'candidates': [{'content': {'parts': [{'text': 'B'}]}, 'finishReason': 'STOP'}]}"));
    ModelReply responses =
        reply(
            RESPONSES,
            Answer.json(
                """
                {'status': 'completed', 'output': [{'type': 'reasoning', 'content': [{'text': 'Hmm.'}]},
                 {'type': 'message', 'phase': 'commentary', 'content': [{'text': 'Let me see.'}]},
                 {'type': 'message', 'phase': 'final_answer', 'content': [{'text': 'C'}]}]}"""));
    ModelReply tagged = reply(CHAT, Chat.text("<think>Hmm.</think> D"));

    assertThat(Stream.of(chat, gemini, responses, tagged).map(each -> each.message().text()))
        .containsExactly("A", "B", "C", "D");
    assertThat(call.progress).containsExactly("A", "B");
    assertThat(sent(CHAT, "", after(chat.message())).at("/messages/1"))
        .isEqualTo(tree("{'role': 'assistant', 'content': 'A', 'reasoning_content': 'Hmm.'}"));
  }

  @Test
  void whole_calls_with_no_index_or_id_stay_apart() throws Exception {
    String whole =
        Chat.delta("'tool_calls': [{'function': {'name': 'f', 'arguments': {'n': %s}}}]");

    ModelReply reply = reply(CHAT, Chat.stream("stop", whole.formatted(1), whole.formatted(2)));

    assertThat(reply.message().calls())
        .containsExactly(
            new RequestedCall("", "f", "{\"n\":1}"), new RequestedCall("", "f", "{\"n\":2}"));
  }

  @Test
  void an_id_and_name_repeated_on_every_fragment_make_one_call() throws Exception {
    ModelReply reply =
        reply(
            CHAT,
            Chat.stream(
                "tool_calls",
                Chat.fragment(0, "a", "f", "{'n':"),
                Chat.fragment(0, "a", "f", "{}}")));

    assertThat(reply.message().calls()).containsExactly(new RequestedCall("a", "f", "{\"n\":{}}"));
  }

  @Test
  void arguments_go_back_with_their_order_and_digits() throws Exception {
    String input = "{'z':1.50,'id':9007199254740993,'a':[1e2,-0,0.00000001]}".replace('\'', '"');
    Map<ModelProvider, String> replies =
        Map.of(
            ANTHROPIC,
                "{'stop_reason': 'tool_use', 'content': [{'type': 'tool_use', 'id': 'a', 'name': 'f', 'input': %s}]}",
            GEMINI,
                "{'candidates': [{'content': {'parts': [{'functionCall': {'id': 'a', 'name': 'f', 'args': %s}}]}}]}");
    for (ModelProvider provider : replies.keySet()) {
      Message message =
          reply(provider, Answer.json(replies.get(provider).formatted(input))).message();
      sent(provider, "", after(message));

      assertThat(message.calls()).containsExactly(new RequestedCall("a", "f", input));
      assertThat(stub.last().text()).contains(input);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'n': 1", "{'n': 1, 'n': 2}", "{} {}"})
  void streamed_arguments_that_do_not_parse_are_not_repaired(String arguments) throws Exception {
    Message message =
        reply(
                ANTHROPIC,
                Answer.events(
                    "{'type': 'content_block_start', 'content_block': {'type': 'tool_use', 'id': 'a', 'name': 'f', 'input': {}}}",
                    "{'type': 'content_block_delta', 'delta': {'type': 'input_json_delta', 'partial_json': '%s'}}"
                        .formatted(arguments.replace("'", "\\'")),
                    "{'type': 'message_stop'}"))
            .message();

    assertThat(message.calls().get(0).arguments()).isEqualTo(arguments.replace('\'', '"'));
    assertThat(sent(ANTHROPIC, "", after(message)).at("/messages/1/content/0/input"))
        .isEqualTo(tree("{}"));
  }
}
