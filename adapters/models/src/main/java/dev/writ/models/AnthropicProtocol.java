package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelReply.Stop;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Anthropic's Messages API. A thinking block is signed together with the system prompt, the tools
 * and every earlier message, so how one turn is written never depends on a later one.
 */
final class AnthropicProtocol implements Protocol {
  static final List<Setting> OPTIONS =
      List.of(
          Setting.number("temperature", 0, 1).sentAs("/temperature"),
          Setting.number("topP", 0, 1).sentAs("/top_p"),
          Setting.whole("topK", 0, Integer.MAX_VALUE).sentAs("/top_k"),
          Setting.texts("stop").sentAs("/stop_sequences"),
          Setting.flag("parallelToolCalls"),
          Setting.choice("reasoningEffort", "low", "medium", "high", "xhigh", "max")
              .sentAs("/output_config/effort"),
          Setting.choice("thinking", "adaptive", "disabled").sentAs("/thinking/type"),
          Setting.whole("thinkingBudget", 1024, Integer.MAX_VALUE)
              .sentAs("/thinking/budget_tokens"),
          Setting.choice("promptCache", "5m", "1h").sentAs("/cache_control/ttl"));

  private static final String FIRST_VERSION_WITHOUT_SAMPLING = "2026-10-21";
  private static final int MAX_UNSTREAMED_TOKENS = 21_333;
  private static final int MAX_STRICT_TOOLS = 20;
  private static final int MAX_OPTIONAL = 24;
  private static final int MAX_UNIONS = 16;

  private final Settings settings;
  private final RawFormat raw;

  AnthropicProtocol(Settings settings, String host) {
    this.settings = settings;
    this.raw = new RawFormat("anthropic", host);
    if (version(settings).compareTo(FIRST_VERSION_WITHOUT_SAMPLING) >= 0) {
      settings.refuse(
          "with apiVersion " + version(settings), List.of("temperature", "topP", "topK"));
    }
    if (settings.has("thinkingBudget")) {
      settings.refuse("together with 'thinkingBudget'", List.of("thinking", "temperature", "topK"));
    }
    if (settings.text("thinking").orElse("").equals("adaptive")) {
      settings.refuse("while the model thinks", List.of("temperature", "topK"));
    }
  }

  static String version(Settings settings) {
    return settings.text("apiVersion").orElse("2023-06-01");
  }

  @Override
  public ObjectNode write(ModelRequest request) {
    checkLimit(request.maxOutputTokens());
    ObjectNode body =
        settings
            .request(OPTIONS)
            .put("model", settings.model())
            .put("max_tokens", request.maxOutputTokens())
            .put("stream", settings.stream());
    if (settings.has("thinkingBudget")) {
      body.withObject("/thinking").put("type", "enabled");
    }
    if (settings.has("promptCache")) {
      body.withObject("/cache_control").put("type", "ephemeral");
    }
    List<StrictSchema> strict = new ArrayList<>();
    Optional<StrictSchema> output = request.output().flatMap(schema -> admit(schema, strict));
    output.ifPresent(
        schema ->
            body.withObject("/output_config/format")
                .put("type", "json_schema")
                .set("schema", schema.tree()));
    String system = output.isPresent() ? request.instructions() : Schemas.instructions(request);
    if (!system.isEmpty()) {
      body.put("system", system);
    }
    for (ToolDescription tool : request.tools()) {
      ObjectNode entry = body.withArrayProperty("tools").addObject();
      entry.put("name", tool.name()).put("description", tool.description());
      admit(tool.input(), strict)
          .ifPresentOrElse(
              schema -> entry.put("strict", true).set("input_schema", schema.tree()),
              () -> entry.set("input_schema", Schemas.ordered(acceptable(tool.input()))));
    }
    if (body.has("tools") && !settings.flag("parallelToolCalls", true)) {
      body.putObject("tool_choice").put("type", "auto").put("disable_parallel_tool_use", true);
    }
    ArrayNode messages = body.putArray("messages");
    Set<String> usedIds = new HashSet<>();
    Turn.of(request).forEach(turn -> addTurn(turn, new Contents(request), messages, usedIds));
    return body;
  }

  /**
   * Anthropic refuses only a choice at the root. Any other schema goes as it is, because the
   * signatures in a stored conversation cover it.
   */
  private static JsonValue acceptable(JsonValue schema) {
    return schema instanceof JsonObject root
            && Stream.of("anyOf", "oneOf", "allOf").anyMatch(root.members()::containsKey)
        ? PortableRequests.schema(schema)
        : schema;
  }

  private void checkLimit(int maxOutputTokens) {
    if (settings.whole("thinkingBudget").orElse(0L) >= maxOutputTokens) {
      throw Settings.invalid(
          "'thinkingBudget' must be below maxOutputTokens, which is %s and includes it."
              .formatted(maxOutputTokens));
    }
    if (!settings.stream() && maxOutputTokens > MAX_UNSTREAMED_TOKENS) {
      throw Settings.invalid(
          "A reply of over %s tokens may outlast an idle connection. Set 'stream: true', or lower maxOutputTokens."
              .formatted(MAX_UNSTREAMED_TOKENS));
    }
  }

  /** The limits on strict schemas are for a whole request: the first to fit get them. */
  private Optional<StrictSchema> admit(JsonValue schema, List<StrictSchema> admitted) {
    int optional = admitted.stream().mapToInt(StrictSchema::optional).sum();
    int unions = admitted.stream().mapToInt(StrictSchema::unions).sum();
    Optional<StrictSchema> strict =
        Dialect.ANTHROPIC
            .fit(schema, settings)
            .filter(
                next ->
                    admitted.size() < MAX_STRICT_TOOLS
                        && optional + next.optional() <= MAX_OPTIONAL
                        && unions + next.unions() <= MAX_UNIONS);
    strict.ifPresent(admitted::add);
    return strict;
  }

  private void addTurn(Turn turn, Contents contents, ArrayNode messages, Set<String> usedIds) {
    Message message = turn.message();
    if (turn.isPrompt()) {
      messages.addObject().put("role", "user").set("content", contents.anthropic(message));
      return;
    }
    JsonNode blocks = raw.of(message).orElseGet(() -> rebuild(message));
    ArrayNode results = Wire.array();
    Iterator<Message> pending = turn.results().iterator();
    for (JsonNode block : blocks) {
      if (block instanceof ObjectNode call && isCall(block) && pending.hasNext()) {
        Message result = pending.next();
        String id = unique(result.callId(), usedIds);
        call.put("id", id);
        if (!call.path("input").isObject()) {
          call.putObject("input");
        }
        results
            .addObject()
            .put("type", "tool_result")
            .put("tool_use_id", id)
            .<ObjectNode>set("content", contents.anthropic(result))
            .put("is_error", result.isError());
      }
    }
    // A model may say nothing, but the API takes no message without content.
    if (!blocks.isEmpty()) {
      messages.addObject().put("role", "assistant").set("content", blocks);
    }
    if (!results.isEmpty()) {
      messages.addObject().put("role", "user").set("content", results);
    }
  }

  /** The API wants ids to be plain and unique in the whole conversation. Other models' are not. */
  private static String unique(String id, Set<String> used) {
    String plain = id.replaceAll("[^A-Za-z0-9_-]", "_");
    String candidate = plain;
    for (int suffix = used.size(); !used.add(candidate); suffix++) {
      candidate = plain + "_" + suffix;
    }
    return candidate;
  }

  private static JsonNode rebuild(Message message) {
    ArrayNode blocks = Wire.array();
    if (!message.text().isBlank()) {
      blocks.addObject().put("type", "text").put("text", message.text());
    }
    for (RequestedCall call : message.calls()) {
      blocks
          .addObject()
          .put("type", "tool_use")
          .put("name", call.name())
          .set("input", Turn.arguments(call));
    }
    return blocks;
  }

  @Override
  public JsonNode fold(ReplyBody events, Consumer<String> progress) throws IOException {
    return new AnthropicStream(events, progress).fold();
  }

  @Override
  public Optional<ModelReply> read(JsonNode document) {
    if (!(document.path("content") instanceof ArrayNode blocks)) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder();
    List<RequestedCall> calls = new ArrayList<>();
    for (JsonNode block : blocks) {
      if (isCall(block)) {
        calls.add(
            new RequestedCall(
                Wire.text(block.path("id")),
                Wire.text(block.path("name")),
                Wire.argumentText(block.path("input"))));
      } else if (Wire.text(block.path("type")).equals("text")) {
        text.append(Wire.text(block.path("text")));
      }
    }
    String reason = Wire.text(document.path("stop_reason"));
    String explanation = Wire.text(document.at("/stop_details/explanation"));
    ModelReply reply =
        ModelReply.of(raw.message(text.toString(), calls, blocks))
            .stop(stop(reason), explanation.isEmpty() ? reason : explanation);
    JsonNode usage = document.path("usage");
    return Optional.of(usage.hasNonNull("output_tokens") ? reply.usage(usage(usage)) : reply);
  }

  /** {@code pause_turn} is a failure too: only server-side tools cause it, and none is offered. */
  private static Stop stop(String reason) {
    return switch (reason) {
      case "end_turn", "stop_sequence", "tool_use" -> Stop.COMPLETE;
      case "max_tokens", "model_context_window_exceeded" -> Stop.TRUNCATED;
      case "refusal" -> Stop.REFUSED;
      default -> Stop.FAILED;
    };
  }

  /** Alone among providers, Anthropic counts cached tokens beside the input, not inside it. */
  private static Usage usage(JsonNode usage) {
    long read = Wire.count(usage.path("cache_read_input_tokens"));
    long written = Wire.count(usage.path("cache_creation_input_tokens"));
    return Usage.of(
            Wire.count(usage.path("input_tokens")) + read + written,
            Wire.count(usage.path("output_tokens")))
        .cached(read)
        .cacheWrites(written)
        .reasoning(Wire.count(usage.at("/output_tokens_details/thinking_tokens")));
  }

  private static boolean isCall(JsonNode block) {
    return Wire.text(block.path("type")).equals("tool_use");
  }
}
