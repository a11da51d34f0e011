package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelReply.Stop;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.Replies;
import dev.writ.model.RequestedCall;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** OpenAI's Responses API, used without state at the server: the journal holds the conversation. */
final class ResponsesProtocol implements Protocol {
  static final List<Setting> OPTIONS =
      List.of(
          OpenAi.TEMPERATURE,
          OpenAi.TOP_P,
          OpenAi.PARALLEL_CALLS,
          OpenAi.EFFORT.sentAs("/reasoning/effort"),
          OpenAi.VERBOSITY.sentAs("/text/verbosity"),
          Setting.choice("reasoningSummary", "auto", "concise", "detailed")
              .sentAs("/reasoning/summary"));

  private static final int MIN_OUTPUT_TOKENS = 16;

  private final Settings settings;
  private final RawFormat raw;

  ResponsesProtocol(Settings settings, String host) {
    this.settings = settings;
    this.raw = new RawFormat("openai-responses", host);
  }

  @Override
  public ObjectNode write(ModelRequest request) {
    if (request.maxOutputTokens() < MIN_OUTPUT_TOKENS) {
      throw Settings.invalid(
          "The Responses API needs a maxOutputTokens of at least " + MIN_OUTPUT_TOKENS + ".");
    }
    ObjectNode body =
        settings
            .request(OPTIONS)
            .put("model", settings.model())
            .put("max_output_tokens", request.maxOutputTokens())
            .put("stream", settings.stream())
            .put("store", false);

    if (!request.instructions().isEmpty()) {
      body.put("instructions", request.instructions());
    }
    for (ToolDescription tool : request.tools()) {
      OpenAi.function(
          body.withArrayProperty("tools").addObject().put("type", "function"), tool, settings);
    }
    OpenAi.parallelCalls(body, settings);
    if (request.output().isPresent()) {
      ObjectNode format = body.withObject("/text/format").put("type", "json_schema");
      OpenAi.format(format, request.output().get(), settings);
    }
    ArrayNode input = body.putArray("input");
    Contents contents = new Contents(request);
    for (Turn turn : Turn.of(request)) {
      if (turn.isPrompt()) {
        input
            .addObject()
            .put("role", "user")
            .set("content", contents.responses(turn.message().text(), turn.message()));
      } else {
        addItems(turn.message(), input);
      }
      for (Message result : turn.results()) {
        input
            .addObject()
            .put("type", "function_call_output")
            .put("call_id", result.callId())
            .set("output", contents.responses(OpenAi.result(result), result));
      }
    }
    if (reasons(request)) {
      body.putArray("include").add("reasoning.encrypted_content");
    }
    return body;
  }

  /**
   * OpenAI sends encrypted reasoning unasked, but Azure and gateways may not. A model that does not
   * reason refuses to be asked for it.
   */
  private boolean reasons(ModelRequest request) {
    return (PortableRequests.isOpenAiReasoningModel(settings.model())
            && !settings.model().contains("-chat"))
        || settings.has("reasoningEffort")
        || settings.has("reasoningSummary")
        || request.messages().stream()
            .flatMap(message -> raw.of(message).stream())
            .flatMap(JsonNode::valueStream)
            .anyMatch(item -> is(item, "reasoning"));
  }

  /** Such an item is only the id of something that the server did not store, so it is refused. */
  private static boolean isEmptyReasoning(JsonNode item) {
    return is(item, "reasoning")
        && !item.hasNonNull("encrypted_content")
        && item.path("content").isEmpty();
  }

  private void addItems(Message message, ArrayNode input) {
    Iterator<RequestedCall> calls = message.calls().iterator();
    JsonNode items =
        raw.of(message)
            .filter(sent -> sent.valueStream().noneMatch(ResponsesProtocol::isEmptyReasoning))
            .orElseGet(() -> rebuild(message));
    for (JsonNode item : items) {
      if (item instanceof ObjectNode call && is(item, "function_call") && calls.hasNext()) {
        RequestedCall asked = calls.next();
        call.put("call_id", asked.id()).put("arguments", asked.arguments());
      }
      input.add(item);
    }
  }

  private static JsonNode rebuild(Message message) {
    ArrayNode items = Wire.array();
    if (!message.text().isEmpty()) {
      items.addObject().put("role", "assistant").put("content", message.text());
    }
    for (RequestedCall call : message.calls()) {
      items
          .addObject()
          .put("type", "function_call")
          .put("name", call.name())
          .put("arguments", call.arguments());
    }
    return items;
  }

  @Override
  public JsonNode fold(ReplyBody events, Consumer<String> progress) throws IOException {
    SortedMap<Long, JsonNode> items = new TreeMap<>();
    for (ObjectNode event = events.next(); event != null; event = events.next()) {
      switch (Wire.text(event.path("type"))) {
        case "response.output_text.delta" -> progress.accept(Wire.text(event.path("delta")));
        case "response.output_item.done" ->
            items.put(Wire.count(event.path("output_index")), event.path("item"));
        case "response.completed", "response.incomplete", "response.failed" -> {
          // The terminal event repeats the items, but encrypts the reasoning anew or omits it.
          if (event.path("response") instanceof ObjectNode response
              && items.size() >= response.path("output").size()) {
            response.putArray("output").addAll(items.values());
          }
          return event.path("response");
        }
        default -> {}
      }
    }
    throw events.unfinished();
  }

  @Override
  public Optional<ModelReply> read(JsonNode document) {
    if (!(document.path("output") instanceof ArrayNode items)) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder();
    StringBuilder commentary = new StringBuilder();
    StringBuilder refusal = new StringBuilder();
    List<RequestedCall> calls = new ArrayList<>();
    for (JsonNode item : items) {
      if (is(item, "function_call")) {
        calls.add(
            new RequestedCall(
                Wire.text(item.path("call_id")),
                Wire.text(item.path("name")),
                Wire.argumentText(item.path("arguments"))));
      } else if (is(item, "message")) {
        boolean aside = Wire.text(item.path("phase")).equals("commentary");
        for (JsonNode part : item.path("content")) {
          (aside ? commentary : text).append(Wire.text(part.path("text")));
          refusal.append(Wire.text(part.path("refusal")));
        }
      }
    }
    // A remark ahead of the final answer would spoil an answer that must be JSON.
    String answer = Replies.withoutReasoning((text.isEmpty() ? commentary : text).toString());
    ModelReply reply = ModelReply.of(raw.message(answer, calls, items));
    reply =
        refusal.isEmpty() ? stopped(reply, document) : reply.stop(Stop.REFUSED, refusal.toString());
    return Optional.of(
        OpenAi.withUsage(reply, document.path("usage"), "input_tokens", "output_tokens"));
  }

  private static ModelReply stopped(ModelReply reply, JsonNode document) {
    if (document.hasNonNull("error")) {
      return reply.stop(Stop.FAILED, Rejection.describe(document.path("error")));
    }
    String status = Wire.text(document.path("status"));
    String reason = Wire.text(document.at("/incomplete_details/reason"));
    return switch (reason) {
      case "" -> reply.stop(status.equals("completed") ? Stop.COMPLETE : Stop.FAILED, status);
      case "max_output_tokens" -> reply.stop(Stop.TRUNCATED, reason);
      case "content_filter" -> reply.stop(Stop.REFUSED, reason);
      default -> reply.stop(Stop.FAILED, reason);
    };
  }

  private static boolean is(JsonNode item, String type) {
    return Wire.text(item.path("type")).equals(type);
  }
}
