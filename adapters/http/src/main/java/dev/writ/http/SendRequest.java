package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code http.request}. */
final class SendRequest {
  private static final String KEY_HEADER = "idempotencyHeader";
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["url"],
       "properties": {
         "method": {"type": "string", "pattern": "^[A-Za-z-]+$",
                    "description": "Such as GET or POST. The default is GET."},
         "url": {"type": "string", "minLength": 1,
                 "description": "An absolute https or http URL, percent-encoded."},
         "headers": {
           "type": "object",
           "description": "By name. A value is a text, a reference to a declared secret such as {env: NAME}, or a list of those to join.",
           "additionalProperties": {
             "type": ["string", "object", "array"], "minProperties": 1, "maxProperties": 1,
             "items": {"type": ["string", "object"], "minProperties": 1, "maxProperties": 1}}},
         "body": {"description": "A text is sent as it is, and any other value as JSON."},
         "onOutage": {"enum": ["wait", "return"],
                      "description": "Whether to wait until an unavailable server is back, which is the default, or to return its status or the failure to connect at once."},
         "idempotencyHeader": {
           "type": "string", "minLength": 1,
           "description": "A header, such as Idempotency-Key, in which to send this call's idempotency key."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["status", "headers", "body"],
       "properties": {
         "status": {"type": "integer", "description": "The status code. Check it: none is an error."},
         "headers": {"type": "object", "additionalProperties": {"type": "string"},
                     "description": "By name in lower case, without set-cookie."},
         "body": {"description": "The value if the reply is JSON, and else its text."},
         "address": {"type": "string", "description": "The IP address that was connected to."}}}
      """;

  private final Http http;
  private final Deduplication deduplication;

  SendRequest(Http http, Deduplication deduplication) {
    this.http = http;
    this.deduplication = deduplication;
  }

  Tool<JsonValue> tool() {
    return Tool.of("http.request", EffectKind.ONCE, Json.parse(INPUT), this::send)
        .description("Sends an HTTP request and returns the reply, whatever its status.")
        .returns(Json.parse(OUTPUT))
        .resolver(new UrlResolver(http, this::normalise))
        .kindOf(this::kind)
        .secrets(HeaderValues::spelledOut)
        .simulate(input -> Map.of("status", 200, "headers", Map.of(), "body", ""));
  }

  private JsonObject normalise(JsonObject input) {
    HttpRequest bare = bare(input);
    Optional<String> keyHeader =
        keyHeader(input)
            .or(
                () ->
                    deduplication
                        .header(bare.target())
                        .filter(any -> kind(bare) == EffectKind.ONCE));
    Optional<JsonObject> headers = input.find("headers").map(HeaderValues::normalise);
    if (keyHeader.isPresent() && headers.flatMap(all -> all.find(keyHeader.get())).isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The header "
              + keyHeader.get()
              + " carries the call's idempotency key. Leave it out of 'headers'.");
    }
    return input
        .with("method", bare.method())
        .with("headers", headers.orElse(null))
        .with(KEY_HEADER, keyHeader.orElse(null));
  }

  private EffectKind kind(JsonValue input) {
    HttpRequest bare = bare(input.asObject());
    Optional<String> honoured = deduplication.header(bare.target());
    boolean keyed = honoured.isPresent() && honoured.equals(keyHeader(input.asObject()));
    return keyed && kind(bare) == EffectKind.ONCE ? EffectKind.KEYED : kind(bare);
  }

  private static EffectKind kind(HttpRequest request) {
    if (request.isRead()) {
      return EffectKind.READ;
    }
    return Set.of("PUT", "DELETE").contains(request.method())
        ? EffectKind.IDEMPOTENT
        : EffectKind.ONCE;
  }

  private static HttpRequest bare(JsonObject input) {
    return HttpRequest.of(
        input.find("method").map(JsonValue::asText).orElse("GET"), UrlResolver.target(input));
  }

  private static Optional<String> keyHeader(JsonObject input) {
    return input.find(KEY_HEADER).map(JsonValue::asText).map(HeaderValues::name);
  }

  private JsonValue send(JsonValue input, ToolCall call) throws IOException, InterruptedException {
    HttpRequest request;
    try {
      request = build(input.asObject(), call);
    } catch (WritException e) {
      throw Dispatch.refused(e);
    }
    boolean waits = !input.asObject().find("onOutage").equals(Optional.of(Json.from("return")));
    return new Dispatch(http, request, call, kind(input) != EffectKind.ONCE, waits)
        .send(
            hop -> call.authorise(inputFor(hop, input.asObject())),
            Http.HopCheck.NONE,
            reply -> result(request, reply));
  }

  /**
   * The input that would send the same request as a redirect does. It has no body, and only the
   * headers that are still sent. Those are as the call wrote them, so no rule sees a secret.
   */
  private static JsonObject inputFor(HttpRequest hop, JsonObject first) {
    Set<String> sent = hop.headers().stream().map(Map.Entry::getKey).collect(Collectors.toSet());
    Map<String, JsonValue> headers =
        new HashMap<>(first.find("headers").orElse(Json.object()).asObject().members());
    headers.keySet().retainAll(sent);
    return Json.object()
        .with("method", hop.method())
        .with("url", hop.target().url())
        .with("headers", first.find("headers").isEmpty() ? null : headers)
        .with(KEY_HEADER, keyHeader(first).filter(sent::contains).orElse(null));
  }

  private static HttpRequest build(JsonObject input, ToolCall call) {
    HttpRequest request = bare(input);
    for (var header : input.find("headers").orElse(Json.object()).asObject().members().entrySet()) {
      request = request.header(header.getKey(), HeaderValues.join(header.getValue(), call::secret));
    }
    Optional<String> keyHeader = keyHeader(input);
    if (keyHeader.isPresent()) {
      request = request.header(keyHeader.get(), call.idempotencyKey());
    }
    JsonValue body = input.find("body").orElse(JsonNull.NULL);
    if (body instanceof JsonString text) {
      return request.body(
          "text/plain; charset=utf-8", text.value().getBytes(StandardCharsets.UTF_8));
    }
    return body instanceof JsonNull
        ? request
        : request.body("application/json", body.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static JsonValue result(HttpRequest request, HttpReply reply) throws IOException {
    MediaType type = MediaType.of(reply);
    Optional<String> text = type.decode(reply.body().readAllBytes());
    if (text.isEmpty()) {
      throw new AnsweredException(
          ErrorCode.INVALID_OUTPUT,
          "%s was answered with %s, but the body is not text. Binary replies need a tool of their own."
              .formatted(request, reply.status()),
          null);
    }
    return Json.object()
        .with("status", reply.status())
        // A cookie is a credential that nobody declared, so nothing would mask it.
        .with("headers", Json.from(reply.headers()).asObject().with("set-cookie", null))
        .with("body", type.isJson() ? valueOrText(text.get()) : text.get())
        .with("address", reply.address());
  }

  private static JsonValue valueOrText(String text) {
    try {
      return Json.parse(text);
    } catch (WritException e) {
      return new JsonString(text); // A gateway's error page, or the empty answer to a HEAD.
    }
  }
}
