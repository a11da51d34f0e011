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
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** OpenAI's Chat Completions, read leniently enough for the servers that imitate it. */
final class ChatProtocol implements Protocol {
  static final List<Setting> OPTIONS =
      List.of(
          OpenAi.TEMPERATURE,
          OpenAi.TOP_P,
          OpenAi.PARALLEL_CALLS,
          OpenAi.EFFORT.sentAs("/reasoning_effort"),
          OpenAi.VERBOSITY.sentAs("/verbosity"),
          Setting.whole("seed", Long.MIN_VALUE, Long.MAX_VALUE).sentAs("/seed"),
          Setting.texts("stop").sentAs("/stop"),
          Setting.choice("maxTokensField", "max_tokens", "max_completion_tokens"));

  private final Settings settings;
  private final RawFormat raw;
  private final String limitField;

  /** OpenAI's reasoning models refuse {@code max_tokens}, and Ollama knows no other limit. */
  ChatProtocol(Settings settings, String host, boolean servedByOpenAi) {
    this.settings = settings;
    this.raw = new RawFormat("openai-chat", host);
    this.limitField =
        settings
            .text("maxTokensField")
            .orElse(
                servedByOpenAi || PortableRequests.isOpenAiReasoningModel(settings.model())
                    ? "max_completion_tokens"
                    : "max_tokens");
  }

  @Override
  public ObjectNode write(ModelRequest request) {
    ObjectNode body =
        settings
            .request(OPTIONS)
            .put("model", settings.model())
            .put(limitField, request.maxOutputTokens());
    if (settings.stream()) {
      body.put("stream", true).putObject("stream_options").put("include_usage", true);
    }
    for (ToolDescription tool : request.tools()) {
      ObjectNode wrapper = body.withArrayProperty("tools").addObject().put("type", "function");
      OpenAi.function(wrapper.putObject("function"), tool, settings);
    }
    OpenAi.parallelCalls(body, settings);
    if (request.output().isPresent()) {
      ObjectNode format = body.putObject("response_format").put("type", "json_schema");
      OpenAi.format(format.putObject("json_schema"), request.output().get(), settings);
    }
    ArrayNode messages = body.putArray("messages");
    if (!request.instructions().isEmpty()) {
      messages.addObject().put("role", "system").put("content", request.instructions());
    }
    Contents contents = new Contents(request);
    for (Turn turn : Turn.of(PortableRequests.withTextResults(request))) {
      messages.add(
          turn.isPrompt()
              ? Wire.object()
                  .put("role", "user")
                  .set("content", contents.chat(turn.message().text(), turn.message()))
              : assistant(turn.message()));
      for (Message result : turn.results()) {
        messages
            .addObject()
            .put("role", "tool")
            .put("tool_call_id", result.callId())
            .put("content", OpenAi.result(result));
      }
    }
    return body;
  }

  private JsonNode assistant(Message message) {
    JsonNode sent = raw.of(message).orElseGet(() -> rebuild(message));
    List<RequestedCall> calls = message.calls();
    for (int i = 0; i < calls.size(); i++) {
      if (sent.path("tool_calls").path(i) instanceof ObjectNode call) {
        call.put("id", calls.get(i).id());
        if (call.path("function") instanceof ObjectNode function
            && !function.path("arguments").isObject()) {
          function.put("arguments", calls.get(i).arguments());
        }
      }
    }
    return sent;
  }

  private static JsonNode rebuild(Message message) {
    ObjectNode built = Wire.object().put("role", "assistant").put("content", message.text());
    for (RequestedCall call : message.calls()) {
      built
          .withArrayProperty("tool_calls")
          .addObject()
          .put("type", "function")
          .putObject("function")
          .put("name", call.name())
          .put("arguments", call.arguments());
    }
    return built;
  }

  @Override
  public JsonNode fold(ReplyBody events, Consumer<String> progress) throws IOException {
    return new ChatStream(events).fold(progress);
  }

  @Override
  public Optional<ModelReply> read(JsonNode document) {
    JsonNode choice = document.at("/choices/0");
    if (!choice.isObject()) {
      return Optional.empty();
    }
    ObjectNode message = choice.path("message") instanceof ObjectNode sent ? sent : Wire.object();
    List<RequestedCall> calls = new ArrayList<>();
    for (JsonNode call : message.path("tool_calls")) {
      calls.add(
          new RequestedCall(
              Wire.text(call.path("id")),
              Wire.text(call.at("/function/name")),
              Wire.argumentText(call.at("/function/arguments"))));
    }
    String text = Replies.withoutReasoning(text(message.path("content")));
    ModelReply reply = ModelReply.of(raw.message(text, calls, message.put("role", "assistant")));
    String refusal = Wire.text(message.path("refusal"));
    String reason = Wire.text(choice.path("finish_reason"));
    reply =
        refusal.isEmpty() ? reply.stop(stop(reason), reason) : reply.stop(Stop.REFUSED, refusal);
    return Optional.of(
        OpenAi.withUsage(reply, document.path("usage"), "prompt_tokens", "completion_tokens"));
  }

  /** Content is a text or a list of parts. */
  static String text(JsonNode content) {
    return Wire.text(content)
        + content
            .valueStream()
            .map(part -> Wire.text(part.path("text")))
            .collect(Collectors.joining());
  }

  private static Stop stop(String reason) {
    return switch (reason) {
      case "stop", "tool_calls" -> Stop.COMPLETE;
      case "length" -> Stop.TRUNCATED;
      case "content_filter" -> Stop.REFUSED;
      default -> Stop.FAILED;
    };
  }
}
