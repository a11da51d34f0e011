package dev.writ.otel;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.metrics.LongHistogram;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Says a run's calls in the words of the GenAI conventions. All content passes through {@link
 * #show}.
 */
final class GenAi {
  static final Failure LOST = new Failure(new ErrorCode("lost"), "The outcome is unknown.");

  private static final String MODEL = "model:";
  private static final int MAX_CONTENT_BYTES = 64 << 10;

  private static final Map<String, String> PROVIDERS =
      Map.of(
          "openai-chat", "openai",
          "openai-responses", "openai",
          "azure-openai", "azure.ai.openai",
          "gemini", "gcp.gemini");

  private static final Map<String, String> USAGE =
      Map.of(
          "inputTokens", "gen_ai.usage.input_tokens",
          "outputTokens", "gen_ai.usage.output_tokens",
          "cachedTokens", "gen_ai.usage.cache_read.input_tokens",
          "cacheWriteTokens", "gen_ai.usage.cache_creation.input_tokens",
          "reasoningTokens", "gen_ai.usage.reasoning.output_tokens");

  private static final Map<String, String> FINISH_REASONS =
      Map.of("complete", "stop", "truncated", "length", "refused", "content_filter");

  private final Map<String, String> models = new HashMap<>();
  private final Map<String, String> providers = new HashMap<>();
  private final boolean content;

  GenAi(JsonObject plan, Map<String, String> named, boolean content) {
    this.content = content;
    members(plan, "signatures")
        .forEach(
            (tool, signature) ->
                signature.asObject().find("model").ifPresent(id -> models.put(tool, id.asText())));
    members(plan, "settings")
        .forEach(
            (tool, settings) -> {
              if (tool.startsWith(MODEL)) {
                learnProvider(tool.substring(MODEL.length()), settings);
              }
            });
    members(plan.get("manifest"), "models").forEach(this::learnProvider);
    providers.putAll(named);
  }

  private void learnProvider(String model, JsonValue settings) {
    settings
        .asObject()
        .find("provider")
        .map(JsonValue::asText)
        .ifPresent(provider -> providers.put(model, PROVIDERS.getOrDefault(provider, provider)));
  }

  private static Map<String, JsonValue> members(JsonValue object, String name) {
    return object.asObject().find(name).orElse(JsonObject.EMPTY).asObject().members();
  }

  Interval chat(Interval interval, String model) {
    interval.dimensions.put("gen_ai.provider.name", providers.getOrDefault(model, "unknown"));
    return interval.operation(
        "chat", "gen_ai.request.model", models.getOrDefault(MODEL + model, model));
  }

  /** Only a request that passed its schema can be read. */
  Attributes request(JsonObject requested) {
    AttributesBuilder details = Attributes.builder();
    if (requested.find("error").isEmpty()) {
      ModelRequest request = ModelRequest.fromJson(requested.get("input"));
      details.put("gen_ai.request.max_tokens", request.maxOutputTokens());
      show(
          details,
          "gen_ai.input.messages",
          () -> request.messages().stream().map(GenAi::message).toList());
      if (!request.instructions().isEmpty()) {
        show(details, "gen_ai.system_instructions", () -> List.of(text(request.instructions())));
      }
    }
    return details.build();
  }

  void reply(Interval chat, String model, JsonObject reply, LongHistogram tokens) {
    // A plan knows nothing of the host's own client, which names its provider in each reply.
    reply.find("provider").ifPresent(name -> providers.putIfAbsent(model, name.asText()));
    chat(chat, model);
    Message message = Message.fromJson(reply.get("message"));
    String stop = FINISH_REASONS.getOrDefault(reply.get("stop").asText(), "error");
    String reason = stop.equals("stop") && !message.calls().isEmpty() ? "tool_call" : stop;
    chat.details.put(
        AttributeKey.stringArrayKey("gen_ai.response.finish_reasons"), List.of(reason));
    show(
        chat.details,
        "gen_ai.output.messages",
        () -> List.of(message(message).with("finish_reason", reason)));
    Map<String, JsonValue> usage = members(reply, "usage");
    if (usage.containsKey("estimated")) {
      return; // The conventions allow only a count.
    }
    USAGE.forEach(
        (counter, key) ->
            Optional.ofNullable(usage.get(counter))
                .ifPresent(count -> chat.details.put(key, count.asLong())));
    for (String type : List.of("input", "output")) {
      JsonValue count = usage.get(type + "Tokens");
      if (count != null) {
        tokens.record(
            count.asLong(),
            chat.dimensions.build().toBuilder().put("gen_ai.token.type", type).build());
      }
    }
  }

  Attributes arguments(JsonObject requested) {
    AttributesBuilder details = Attributes.builder();
    requested
        .find("idempotencyKey")
        .ifPresent(key -> details.put("gen_ai.tool.call.id", key.asText()));
    show(details, "gen_ai.tool.call.arguments", () -> requested.get("input"));
    return details.build();
  }

  void result(Interval tool, JsonValue output) {
    show(tool.details, "gen_ai.tool.call.result", () -> output);
  }

  private void show(AttributesBuilder details, String key, Supplier<Object> value) {
    if (content) {
      JsonValue json = Json.from(value.get());
      if (json.byteSize() <= MAX_CONTENT_BYTES) {
        details.put(key, json.toString());
      }
    }
  }

  private static JsonObject message(Message message) {
    List<JsonObject> parts = new ArrayList<>();
    if (message.role() == Message.Role.TOOL) {
      parts.add(
          Json.object()
              .with("type", "tool_call_response")
              .with("id", message.callId())
              .with("response", message.text()));
    } else if (!message.text().isEmpty()) {
      parts.add(text(message.text()));
    }
    for (RequestedCall call : message.calls()) {
      parts.add(
          Json.object()
              .with("type", "tool_call")
              .with("id", call.id())
              .with("name", call.name())
              .with("arguments", call.arguments()));
    }
    return Json.object().with("role", message.toJson().get("role")).with("parts", parts);
  }

  private static JsonObject text(String text) {
    return Json.object().with("type", "text").with("content", text);
  }
}
