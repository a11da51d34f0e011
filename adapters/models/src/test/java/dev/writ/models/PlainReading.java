package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.RequestedCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a well-formed recording says, read naively and with none of the code under test. */
final class PlainReading {
  final StringBuilder text = new StringBuilder();
  final List<RequestedCall> calls = new ArrayList<>();
  private final Map<String, Long> counts = new HashMap<>();

  PlainReading(List<JsonNode> documents) {
    for (JsonNode document : documents) {
      chat(document.at("/choices/0/message"));
      chat(document.at("/choices/0/delta"));
      document.at("/candidates/0/content/parts").forEach(this::gemini);
      document.path("content").forEach(this::anthropic);
      anthropic(document.path("content_block"));
      anthropic(document.path("delta"));
      JsonNode response = document.has("response") ? document.path("response") : document;
      if (response.path("status").asText().equals("completed")) {
        response.path("output").forEach(this::responses);
      }
      count(document.findPath("usage"));
      count(document.findPath("usageMetadata"));
    }
  }

  private void chat(JsonNode message) {
    text.append(message.path("content").asText(""));
    for (JsonNode call : message.path("tool_calls")) {
      if (call.has("id")) {
        begin(call.path("id"), call.at("/function/name"), "");
      }
      extend(call.at("/function/arguments").asText());
    }
  }

  private void responses(JsonNode item) {
    item.path("content").forEach(part -> text.append(part.path("text").asText()));
    if (item.has("call_id")) {
      begin(item.path("call_id"), item.path("name"), item.path("arguments").asText());
    }
  }

  private void anthropic(JsonNode block) {
    text.append(block.path("text").asText());
    if (block.has("input")) {
      begin(
          block.path("id"),
          block.path("name"),
          block.path("input").isEmpty() ? "" : block.path("input").toString());
    } else if (block.has("partial_json")) {
      extend(block.path("partial_json").asText());
    }
  }

  private void gemini(JsonNode part) {
    text.append(part.path("text").asText());
    if (part.has("functionCall")) {
      begin(
          part.at("/functionCall/id"),
          part.at("/functionCall/name"),
          part.at("/functionCall/args").toString());
    }
  }

  private void begin(JsonNode id, JsonNode name, String arguments) {
    calls.add(new RequestedCall(id.asText(), name.asText(), arguments));
  }

  private void extend(String arguments) {
    RequestedCall last = calls.remove(calls.size() - 1);
    calls.add(new RequestedCall(last.id(), last.name(), last.arguments() + arguments));
  }

  private void count(JsonNode usage) {
    usage.forEachEntry(
        (name, value) -> {
          if (value.isObject()) {
            count(value);
          } else {
            counts.put(name, value.asLong());
          }
        });
  }

  /** Input, output, cached, written to the cache, reasoning. */
  List<Long> usage() {
    return List.of(
        sum(
            "prompt_tokens",
            "input_tokens",
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
            "promptTokenCount"),
        sum("completion_tokens", "output_tokens", "totalTokenCount") - sum("promptTokenCount"),
        sum("cached_tokens", "cache_read_input_tokens", "cachedContentTokenCount"),
        sum("cache_write_tokens", "cache_creation_input_tokens"),
        sum("reasoning_tokens", "thinking_tokens", "thoughtsTokenCount"));
  }

  private long sum(String... names) {
    return Stream.of(names).mapToLong(name -> counts.getOrDefault(name, 0L)).sum();
  }
}
