package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.tool.Access;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The tools of one remote agent. They keep nothing between calls. */
record Tools(Settings settings, Http http) {
  static final JsonObject MESSAGE =
      Json.parse(
              """
      {"type": "object", "additionalProperties": false, "required": ["prompt"], "properties": {
        "prompt": {"type": "string", "minLength": 1, "description": "What the agent should do."},
        "data": {"type": "object", "description": "Structured input, if the agent takes any."},
        "context": {"type": "string", "description": "The context of an earlier result, to continue that conversation."}}}
      """)
          .asObject();

  private static final Map<String, Object> TEXT = Map.of("type", "string");
  private static final Map<String, Object> ID = Map.of("type", "string", "minLength", 1);

  /** Beyond its own time, a watch may wait for the card and for two replies. */
  private static final Duration REPLY_TIME = Duration.ofMinutes(2);

  Tool<?>[] all() {
    return new Tool<?>[] {
      tool("send", EffectKind.ONCE, MESSAGE, this::send)
          .returns(Snapshot.SCHEMA)
          .discovery(this::discover)
          .stopWith(settings.tool("cancel"), "task")
          .simulate(input -> Snapshot.working("simulated")),
      tool(
              "watch",
              EffectKind.READ,
              input(Map.of("task", ID, "answered", TEXT), "task"),
              this::watch)
          .description("Follows a task for a while, until it ends or asks something.")
          .returns(Snapshot.SCHEMA)
          .timeout(settings.watch().plus(REPLY_TIME))
          // The step itself waits out an outage, for as long as its maxOutage.
          .maxDispatches(3)
          .simulate(
              input ->
                  simulated(input, Snapshot.COMPLETED)
                      .with("context", "simulated")
                      .with("text", "simulated")),
      tool(
              "answer",
              EffectKind.ONCE,
              input(Map.of("task", ID, "question", TEXT, "answer", Map.of()), "task", "answer"),
              this::answer)
          .description("Answers the question of a task.")
          .returns(Snapshot.SCHEMA)
          .simulate(input -> simulated(input, Snapshot.WORKING)),
      tool("cancel", EffectKind.IDEMPOTENT, input(Map.of("task", ID), "task"), this::cancel)
          .description("Asks the agent to stop a task.")
          .returns(Snapshot.SCHEMA)
          .simulate(input -> simulated(input, "canceled")),
      tool(
              "fetch",
              EffectKind.READ,
              input(Map.of("url", ID, "name", ID), "url", "name"),
              this::fetch)
          .description("Stores a file from the agent's own origin as an artifact.")
          .returns(input(Map.of("artifact", TEXT), "artifact"))
    };
  }

  private Tool<JsonValue> tool(
      String member, EffectKind kind, JsonValue input, Tool.Handler<JsonValue, JsonValue> handler) {
    return Tool.of(
            settings.tool(member),
            kind,
            input,
            kind == EffectKind.ONCE ? handler : repeatable(handler))
        .secrets(with -> settings.headers().secrets())
        .resolver(new Grants())
        .version(settings.url().toString()); // A task's id means nothing to another agent.
  }

  private static JsonObject input(Map<String, ?> members, String... required) {
    return Json.object()
        .with("type", "object")
        .with("additionalProperties", false)
        .with("required", List.of(required))
        .with("properties", members);
  }

  private static JsonObject simulated(JsonValue input, String state) {
    return Snapshot.working(Wire.text(input, "task")).with("state", state);
  }

  /** Asking again would get the same unusable reply, so that is a known failure. */
  private Tool.Handler<JsonValue, JsonValue> repeatable(
      Tool.Handler<JsonValue, JsonValue> handler) {
    return (input, call) -> {
      try {
        return handler.handle(input, call);
      } catch (ToolException e) {
        throw e;
      } catch (WritException e) {
        throw ToolException.failed(
                "The reply of " + settings.name() + " cannot be used. " + e.getMessage())
            .withCode(e.code().equals(ErrorCode.INVALID_JSON) ? A2a.INCOMPATIBLE : e.code());
      }
    };
  }

  private ToolDescription discover(Access access) throws InterruptedException {
    String described = new Session(settings, http, access).card().description();
    return ToolDescription.of(settings.tool("send"), Wire.brief(access.mask(described)), MESSAGE);
  }

  private JsonValue send(JsonValue input, ToolCall call) throws IOException, InterruptedException {
    List<JsonObject> parts =
        Stream.of("prompt", "data")
            .flatMap(name -> Wire.find(input, name).stream())
            .map(Tools::part)
            .toList();
    return deliver(
        Json.object().with("parts", parts).with("contextId", Wire.optional(input, "context")),
        call);
  }

  private JsonValue answer(JsonValue input, ToolCall call)
      throws IOException, InterruptedException {
    String task = Wire.text(input, "task");
    JsonObject reply =
        deliver(
            Json.object()
                .with("parts", List.of(part(input.asObject().get("answer"))))
                .with("taskId", task),
            call);
    return Wire.text(reply, "task").equals(task) && !Snapshot.asks(Wire.text(reply, "state"))
        ? reply
        : Snapshot.working(task);
  }

  private static JsonObject part(JsonValue value) {
    return Json.object().with(value instanceof JsonString ? "text" : "data", value);
  }

  /** Whatever is thrown here, other than a {@link ToolException}, leaves the message in doubt. */
  private JsonObject deliver(JsonObject message, ToolCall call)
      throws IOException, InterruptedException {
    Session session = new Session(settings, http, call);
    JsonObject params =
        Json.object()
            .with(
                "message",
                message.with("messageId", call.idempotencyKey()).with("role", "ROLE_USER"))
            .with("configuration", Map.of("returnImmediately", true, "historyLength", 0));
    JsonValue result = session.call(session.card(), "SendMessage", params, call.maxResultBytes());
    JsonObject task = Wire.object(result, "task");
    String id = Wire.optional(task, "id");
    if (id == null) {
      return Snapshot.ofMessage(
          Wire.find(result, "message")
              .orElseThrow(
                  () ->
                      new WritException(
                          A2a.INCOMPATIBLE, "The reply has neither a task's id nor a message.")),
          call);
    }
    try {
      return Snapshot.ofTask(task, call);
    } catch (WritException e) {
      return Snapshot.working(id); // The id must not be lost. The next watch says what is wrong.
    }
  }

  private JsonValue watch(JsonValue input, ToolCall call) throws IOException, InterruptedException {
    String answered = Wire.find(input, "answered").map(JsonValue::asText).orElse(null);
    try {
      return new Watch(new Session(settings, http, call), call, Wire.text(input, "task"), answered)
          .follow(settings.watch());
    } catch (ToolException e) {
      throw e.retryAfter().isPresent() ? e.withCode(ErrorCode.TOOL_FAILED) : e;
    }
  }

  private JsonValue cancel(JsonValue input, ToolCall call)
      throws IOException, InterruptedException {
    Session session = new Session(settings, http, call);
    JsonObject params = Json.object().with("id", Wire.text(input, "task"));
    Card card = session.card();
    try {
      return Snapshot.ofTask(session.call(card, "CancelTask", params, call.maxResultBytes()), call);
    } catch (ToolException refusal) {
      if (refusal.retryAfter().isPresent()) {
        throw refusal;
      }
      // A task that has ended cannot be cancelled, not even by a repeat of the call that ended it.
      JsonObject task =
          Snapshot.ofTask(
              session.call(card, "GetTask", params.with("historyLength", 0), call.maxResultBytes()),
              call);
      String state = Wire.text(task, "state");
      if (state.equals(Snapshot.WORKING) || Snapshot.asks(state)) {
        throw refusal;
      }
      return task;
    }
  }

  private JsonValue fetch(JsonValue input, ToolCall call) throws IOException, InterruptedException {
    try (HttpReply reply = new Session(settings, http, call).file(file(input))) {
      Download download = new Download(reply.body(), settings.maxFileBytes());
      return Json.object().with("artifact", download.store(Wire.text(input, "name"), call));
    }
  }

  private URI file(JsonValue input) {
    return settings
        .own(Wire.text(input, "url"))
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.DENIED,
                    settings.tool("fetch") + " takes only a URL on the agent's own origin."));
  }

  private final class Grants implements Resolver<JsonValue> {
    @Override
    public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
      http.authorise(settings.url(), authority);
      http.authorise(settings.card(), authority);
      return Wire.find(input, "url").isPresent()
          ? input.asObject().with("url", file(input).normalize().toString())
          : input;
    }

    @Override
    public void preflight(JsonValue with, Authority authority) {
      http.preflight(settings.url(), authority);
      http.preflight(settings.card(), authority);
    }
  }
}
