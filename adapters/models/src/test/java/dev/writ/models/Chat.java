package dev.writ.models;

import dev.writ.models.Stub.Answer;
import java.util.ArrayList;
import java.util.List;

/** Answers in the form of Chat Completions. All are synthetic. */
final class Chat {
  static final String USAGE = "{'prompt_tokens': 10, 'completion_tokens': 5}";

  private Chat() {}

  static Answer reply(String message, String reason, String usage) {
    return Answer.json(
        "{'choices': [{'message': {'role': 'assistant', %s}, 'finish_reason': '%s'}], 'usage': %s}"
            .formatted(message, reason, usage));
  }

  static Answer text(String text) {
    return reply("'content': '" + escape(text) + "'", "stop", USAGE);
  }

  static Answer calls(String... calls) {
    return reply(callList(calls), "tool_calls", USAGE);
  }

  static String callList(String... calls) {
    return "'content': null, 'tool_calls': [" + String.join(", ", calls) + "]";
  }

  static String call(String id, String name, String arguments) {
    return "{'id': '%s', 'type': 'function', 'function': {'name': '%s', 'arguments': '%s'}}"
        .formatted(id, name, escape(arguments));
  }

  static String delta(String members) {
    return "{'choices': [{'delta': {" + members + "}, 'finish_reason': null}]}";
  }

  /** A null index is left out. */
  static String fragment(Integer index, String id, String name, String arguments) {
    String call = call(id, name, arguments);
    return delta(
        "'tool_calls': ["
            + (index == null ? call : "{'index': " + index + ", " + call.substring(1))
            + "]");
  }

  static Answer stream(String reason, String... chunks) {
    List<String> all = new ArrayList<>(List.of(chunks));
    all.add("{'choices': [{'delta': {}, 'finish_reason': '" + reason + "'}]}");
    all.add("{'choices': [], 'usage': " + USAGE + "}");
    all.add("[DONE]");
    return Answer.events(all.toArray(String[]::new));
  }

  private static String escape(String text) {
    return text.replace("'", "\\'");
  }
}
