package dev.writ.models;

import static dev.writ.models.Chat.call;
import static dev.writ.models.Chat.fragment;
import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.models.Stub.Answer;
import dev.writ.run.Run;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls, their ids and what is signed, from the wire through the agent loop and back. */
class ToolCallsTest extends RunFixture {
  private static final Answer DONE = Chat.text("Done");

  private Agent gated(Model model) {
    return agent(model).tools(pay.askWhen(payment -> true));
  }

  private List<String> results() {
    return stub.last()
        .json()
        .path("messages")
        .valueStream()
        .filter(message -> message.has("tool_call_id"))
        .map(
            message ->
                message.path("tool_call_id").asText() + " " + message.path("content").asText())
        .toList();
  }

  /** Runs to an approval, restarts, approves, and returns the request that follows. */
  private JsonNode acrossRestart(Supplier<Model> model) {
    Agent before = gated(model.get());
    restart(before);
    Run waiting = writ.start(before, nextId(), "Go").await();
    Agent after = gated(model.get());
    restart(after);

    assertThat(answer(replayed(approve(waiting), after))).isEqualTo("Done");
    assertThat(stub.requests).hasSize(2);
    assertThat(paid).containsExactly(5L);
    return stub.last().json();
  }

  @Test
  void an_id_used_again_in_a_later_turn_is_another_call_with_its_own_approval() {
    stub.answer(
        Chat.calls(call("same", "pay", "{'amount': 1}")),
        Chat.calls(call("same", "pay", "{'amount': 2}")),
        DONE);
    Agent agent = gated(Models.openAiChat("main", settings(false)));
    open(agent);

    Run second = approve(writ.start(agent, nextId(), "Go").await());
    assertThat(paid).containsExactly(1L);

    assertThat(answer(replayed(approve(second), agent))).isEqualTo("Done");
    assertThat(paid).containsExactly(1L, 2L);
    assertThat(results()).containsExactly("same paid 1", "same paid 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "twin"})
  void calls_with_no_id_or_one_id_get_their_own(String id) {
    stub.answer(
        Chat.calls(call(id, "pay", "{'amount': 1}"), call(id, "pay", "{'amount': 2}")), DONE);

    run(chatAgent(false));

    List<String> ids = stub.last().json().path("messages").findValuesAsText("id");
    assertThat(ids).doesNotHaveDuplicates().doesNotContain("");
    assertThat(results()).containsExactly(ids.get(0) + " paid 1", ids.get(1) + " paid 2");
  }

  @Test
  void responses_calls_with_no_id_get_their_own() {
    String item = "{'type': 'function_call', 'name': 'pay', 'arguments': '{\\'amount\\': %s}'}";
    stub.answer(
        Answer.json(
            "{'status': 'completed', 'output': [%s, %s]}"
                .formatted(item.formatted(1), item.formatted(2))),
        Answer.json(
            "{'status': 'completed', 'output': [{'type': 'message', 'content': [{'text': 'Done'}]}]}"));

    assertThat(answer(run(agent(Models.openAiResponses("main", settings(false))))))
        .isEqualTo("Done");

    List<String> ids = stub.last().json().findValuesAsText("call_id");
    assertThat(ids.subList(0, 2))
        .doesNotHaveDuplicates()
        .doesNotContain("")
        .isEqualTo(ids.subList(2, 4));
  }

  @Test
  void interleaved_fragments_give_what_the_whole_reply_gives() {
    stub.answer(
        Chat.calls(call("a", "pay", "{'amount': 11}"), call("b", "pay", "{'amount': 22}")), DONE);
    run(chatAgent(false));
    JsonNode whole = stub.last().json().path("messages");
    stub.answer(
        Chat.stream(
            "tool_calls",
            fragment(0, "a", "pay", "{'amo"),
            fragment(1, "b", "pay", "{'amount'"),
            fragment(0, "", "", "unt': 1"),
            fragment(1, "", "", ": 22}"),
            fragment(0, "", "", "1}")),
        DONE);

    run(chatAgent(true));

    assertThat(stub.last().json().path("messages")).isEqualTo(whole);
    assertThat(paid).containsExactly(11L, 22L, 11L, 22L);
  }

  @Test
  void empty_fields_neither_overwrite_a_call_nor_start_one() {
    stub.answer(
        Chat.stream(
            "tool_calls",
            fragment(0, "a", "pay", ""),
            fragment(0, "", "", "{'amount':"),
            fragment(1, "", "", ""),
            Chat.delta(
                "'role': '', 'tool_calls': [{'index': 0, 'id': null, 'type': '', 'function': null}]"),
            fragment(null, "", "", " 3}")),
        DONE);

    run(chatAgent(true));

    assertThat(stub.last().json().at("/messages/1"))
        .isEqualTo(
            tree(
                "{'role': 'assistant', " + Chat.callList(call("a", "pay", "{'amount': 3}")) + "}"));
    assertThat(results()).containsExactly("a paid 3");
  }

  @Test
  void a_new_id_at_the_same_index_is_a_new_call() {
    stub.answer(
        Chat.stream(
            "stop",
            fragment(0, "a", "pay", "{'amount': 1}"),
            fragment(0, "b", "pay", "{'amount':"),
            fragment(0, "", "", "2}")),
        DONE);

    run(chatAgent(true));

    assertThat(results()).containsExactly("a paid 1", "b paid 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {", 'arguments': ''", ", 'arguments': null", ", 'arguments': 'null'", ""})
  void no_arguments_are_an_empty_object_that_still_faces_the_schema(String arguments) {
    String call = "{'id': '%1$s', 'function': {'name': '%1$s'" + arguments + "}}";
    stub.answer(Chat.calls(call.formatted("ping"), call.formatted("pay")), DONE);

    run(chatAgent(false).tools(pay, Tool.read("ping", Nothing.class, nothing -> "pong")));

    assertThat(results().get(0)).isEqualTo("ping pong");
    assertThat(results().get(1)).startsWith("pay Error").contains("amount");
    assertThat(paid).isEmpty();
  }

  @Test
  void signed_and_redacted_blocks_return_unchanged_and_in_order_after_a_restart() {
    String start = "{'type': 'content_block_start', 'index': %s, 'content_block': %s}";
    String delta = "{'type': 'content_block_delta', 'index': %s, 'delta': %s}";
    stub.answer(
        Answer.events(
            start.formatted(0, "{'type': 'thinking', 'thinking': '', 'signature': ''}"),
            delta.formatted(0, "{'type': 'signature_delta', 'signature': 'c2ln'}"),
            start.formatted(1, "{'type': 'redacted_thinking', 'data': 'b3BhcXVl'}"),
            start.formatted(2, "{'type': 'tool_use', 'id': 't', 'name': 'pay', 'input': {}}"),
            delta.formatted(2, "{'type': 'input_json_delta', 'partial_json': '{\\'amount\\': 5}'}"),
            "{'type': 'message_delta', 'delta': {'stop_reason': 'tool_use'}}",
            "{'type': 'message_stop'}"),
        Answer.json("{'content': [{'type': 'text', 'text': 'Done'}], 'stop_reason': 'end_turn'}"));

    JsonNode next = acrossRestart(() -> Models.anthropic("main", settings(true)));

    assertThat(next.at("/messages/1/content"))
        .hasToString(
            tree("""
                 [{'type': 'thinking', 'thinking': '', 'signature': 'c2ln'}, {'type': 'redacted_thinking', 'data': 'b3BhcXVl'},
                  {'type': 'tool_use', 'id': 't', 'name': 'pay', 'input': {'amount': 5}}]""")
                .toString());
    assertThat(next.path("tools"))
        .hasToString(stub.requests.get(0).json().path("tools").toString());
  }

  @Test
  void a_thought_signature_returns_on_its_own_part_after_a_restart() {
    String chunk = "{'candidates': [{'content': {'parts': [%s]}%s}]}";
    String text = "{'text': 'Paying.'}";
    String call =
        "{'functionCall': {'name': 'pay', 'args': {'amount': 5}}, 'thoughtSignature': 'b25l'}";
    String last = "{'text': '', 'thoughtSignature': 'dHdv'}";
    String stop = ", 'finishReason': 'STOP'";
    stub.answer(
        Answer.events(
            chunk.formatted(text, ""), chunk.formatted(call, ""), chunk.formatted(last, stop)),
        Answer.events(chunk.formatted("{'text': 'Done'}", stop)));

    JsonNode next = acrossRestart(() -> Models.gemini("main", settings(true)));

    assertThat(next.at("/contents/1/parts"))
        .hasToString(tree(List.of(text, call, last).toString()).toString());
    assertThat(next.at("/contents/2/parts"))
        .isEqualTo(
            tree("[{'functionResponse': {'name': 'pay', 'response': {'output': 'paid 5'}}}]"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_vendors_own_fields_return_after_a_restart(boolean stream) {
    String members =
        """
        'reasoning': 'Due.', 'trace': {'z': [1], 'a': 'b'}, 'tool_calls': [{'id': 'a', 'type': 'function',
         'function': {'name': 'pay', 'arguments': '{\\'amount\\': 5}'},
         'extra_content': {'google': {'thought_signature': 'c2ln'}}}]""";
    stub.answer(
        stream
            ? Chat.stream("stop", Chat.delta(members))
            : Chat.reply("'content': null, " + members, "stop", Chat.USAGE),
        DONE);

    JsonNode next = acrossRestart(() -> Models.openAiChat("main", settings(stream)));

    assertThat(next.at("/messages/1"))
        .isEqualTo(tree("{'role': 'assistant', 'content': null, " + members + "}"));
  }
}
