package dev.writ.model;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A model that follows a script. Its id always says so, and no run passes for real. */
public final class ScriptedModel {
  private static final String NAME = "scripted";

  private static final ModelProvider PROVIDER = new Provider();

  private ScriptedModel() {}

  /**
   * A model that gives these replies, one for each turn of a conversation. A reply is a text, or a
   * map with {@code text} and {@code calls}, each of which has {@code name} and {@code arguments}.
   */
  public static Model of(String name, List<?> replies) {
    return Model.of(name, PROVIDER, Map.of("replies", replies));
  }

  /**
   * A model whose reply is computed. The function returns an {@linkplain Message#assistant
   * assistant's message}. It should keep no state, since a run may resume in another process.
   */
  public static Model of(String name, Function<ModelRequest, Message> script) {
    return Model.of(name, new Client(requireNonNull(script, "script")));
  }

  /** The provider {@code scripted}, for manifests to name. */
  public static ModelProvider provider() {
    return PROVIDER;
  }

  private static ToolException failure(String message) {
    return ToolException.notApplied(message).withCode(ErrorCode.PROVIDER_FAILED);
  }

  /**
   * Chooses by the conversation and keeps no count, so restarts and parallel runs cannot shift it.
   */
  private static Message reply(List<JsonValue> replies, ModelRequest request) {
    if (request.isCompaction()) {
      return Message.assistant("A scripted summary.", List.of());
    }
    int turn =
        request.omittedReplies()
            + (int)
                request.messages().stream().filter(m -> m.role() == Message.Role.ASSISTANT).count();
    if (turn >= replies.size()) {
      throw failure(
          "The scripted model was asked for reply %s and has only %s. Add to 'replies'."
              .formatted(turn + 1, replies.size()));
    }
    if (!(replies.get(turn) instanceof JsonObject reply)) {
      return Message.assistant(replies.get(turn).asText(), List.of());
    }
    List<RequestedCall> calls = new ArrayList<>();
    for (JsonValue call : reply.find("calls").map(JsonValue::asList).orElse(List.of())) {
      JsonValue arguments = call.asObject().find("arguments").orElse(Json.object());
      calls.add(
          new RequestedCall(
              "call_" + (turn + 1) + "_" + (calls.size() + 1),
              call.asObject().get("name").asText(),
              arguments instanceof JsonString text ? text.value() : arguments.toString()));
    }
    return Message.assistant(reply.find("text").map(JsonValue::asText).orElse(""), calls);
  }

  private record Client(Function<ModelRequest, Message> script) implements ModelClient {
    @Override
    public String model() {
      return NAME;
    }

    /** A script that fails has lost no reply, and asking it again would fail again. */
    @Override
    public ModelReply complete(ModelRequest request, ToolCall call) {
      Message reply;
      try {
        reply = script.apply(request);
      } catch (ToolException deliberate) {
        throw deliberate;
      } catch (RuntimeException e) {
        throw failure("The scripted model threw " + e);
      }
      if (reply == null || reply.role() != Message.Role.ASSISTANT) {
        throw failure("A script must return Message.assistant(text, calls).");
      }
      return ModelReply.of(reply);
    }
  }

  private static final class Provider implements ModelProvider {
    @Override
    public String name() {
      return NAME;
    }

    @Override
    public JsonObject settingsSchema() {
      return Json.parse(
              """
              {"type": "object", "required": ["replies"], "additionalProperties": false,
               "properties": {"replies": {"type": "array", "minItems": 1, "items": {
                 "type": ["string", "object"], "additionalProperties": false,
                 "properties": {
                   "text": {"type": "string"},
                   "calls": {"type": "array", "items": {
                     "type": "object", "required": ["name"], "additionalProperties": false,
                     "properties": {
                       "name": {"type": "string"},
                       "arguments": {"type": ["object", "string"]}}}}}}}}}
              """)
          .asObject();
    }

    @Override
    public ModelClient configure(JsonObject settings) {
      List<JsonValue> replies = settings.get("replies").asList();
      return new Client(request -> reply(replies, request));
    }
  }
}
