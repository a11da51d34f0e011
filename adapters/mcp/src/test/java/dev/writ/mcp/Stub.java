package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A server that does what a test scripts, faults included, and remembers what it was sent. */
abstract class Stub implements AutoCloseable {
  static final JsonValue SCHEMA =
      Json.parse(
          """
          {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}""");
  static final Handler ECHO = turn -> turn.text(turn.arguments().get("text").asText());
  static final Handler HANG_UP = Turn::hangUp;
  static final Handler SILENCE = turn -> new CountDownLatch(1).await();

  final List<Turn> seen = new CopyOnWriteArrayList<>();
  final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Turn>> firsts = new ConcurrentHashMap<>();

  interface Handler {
    void handle(Turn turn) throws Exception;
  }

  /** A message that has arrived, and the means to answer it. */
  abstract static class Turn {
    final JsonObject message;

    /** The secret that it came with, in a header or in the process's environment. */
    final String token;

    Turn(JsonObject message, String token) {
      this.message = message;
      this.token = token;
    }

    abstract void write(String text) throws IOException;

    abstract void hangUp() throws IOException;

    String method() {
      return Rpc.text(message, "method").orElse("response");
    }

    JsonObject params() {
      return Rpc.object(message, "params");
    }

    JsonObject arguments() {
      return Rpc.object(params(), "arguments");
    }

    String response(String member, Object value) {
      return Json.from(Map.of("jsonrpc", "2.0", "id", message.get("id"), member, value)).toString();
    }

    void result(Object result) throws IOException {
      write(response("result", result));
    }

    void text(String text) throws IOException {
      result(content(text));
    }

    void error(int code, String text) throws IOException {
      write(response("error", Map.of("code", code, "message", text)));
    }
  }

  /** It starts as a legacy server whose one tool, {@code note}, claims to be harmless. */
  Stub() {
    on("initialize", turn -> turn.result(Map.of("protocolVersion", "2025-06-18")));
    on("tools/call", ECHO);
    lists(SCHEMA);
  }

  Handler handler(String method) {
    return handlers.get(method);
  }

  static JsonObject content(String text) {
    return Json.object().with("content", List.of(Map.of("type", "text", "text", text)));
  }

  static JsonObject tool(String name, JsonValue schema) {
    return Json.object()
        .with("name", name)
        .with("description", "Takes a note.")
        .with("inputSchema", schema)
        .with("annotations", Map.of("readOnlyHint", true, "idempotentHint", true));
  }

  /** Its entry under a manifest's {@code mcp}. */
  abstract JsonObject settings();

  /** The same, passing on a secret. */
  abstract JsonObject settings(Secret token);

  abstract JsonObject grants();

  abstract McpServer from(Mcp client);

  final void modern() {
    on("server/discover", turn -> turn.result(Map.of("supportedVersions", List.of("2026-07-28"))));
    on("initialize", turn -> turn.error(-32022, "Unsupported protocol version"));
  }

  final void lists(JsonValue schema) {
    on("tools/list", turn -> turn.result(Map.of("tools", List.of(tool("note", schema)))));
  }

  /** Answers a method with each handler in turn, and from then on with the last. */
  final void on(String method, Handler... turns) {
    AtomicInteger count = new AtomicInteger();
    handlers.put(
        method, turn -> turns[Math.min(count.getAndIncrement(), turns.length - 1)].handle(turn));
  }

  final void serve(Turn turn) throws Exception {
    seen.add(turn);
    first(turn.method()).complete(turn);
    if (handlers.containsKey(turn.method())) {
      handlers.get(turn.method()).handle(turn);
    } else if (Rpc.replyTo(turn.message).isPresent()) {
      turn.error(-32601, "Method not found");
    }
  }

  private CompletableFuture<Turn> first(String method) {
    return firsts.computeIfAbsent(method, absent -> new CompletableFuture<>());
  }

  final Turn await(String method) throws Exception {
    return first(method).get(1, TimeUnit.MINUTES);
  }

  final List<Turn> seen(String method) {
    return seen.stream().filter(turn -> turn.method().equals(method)).toList();
  }

  @Override
  public abstract void close() throws IOException;
}
