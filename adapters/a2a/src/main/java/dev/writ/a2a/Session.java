package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.EventStream;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.http.HttpRequest;
import dev.writ.http.NotSentException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.spi.TextFile;
import dev.writ.tool.Access;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The requests of one dispatch to one agent. A {@link ToolException} from here means that the agent
 * did not act, and has the code {@code tool_failed} if asking later may help. After an {@link
 * IOException}, it may have acted.
 */
final class Session {
  private static final int MAX_CARD_BYTES = 1 << 20;
  private static final Duration CARD_TIME = Duration.ofSeconds(30);
  private static final String JSON = "application/json";
  private static final String EVENTS = "text/event-stream";
  private static final long TASK_NOT_FOUND = -32001;

  /** Statuses with which a server or its gateway turns a request away unread. */
  private static final Set<Integer> REFUSING_STATUSES = Set.of(401, 403, 404, 405, 413, 415);

  /**
   * Errors that come before any work. Invalid parameters (-32602) is not among them: the official
   * server also answers so after it ran an agent that published nothing.
   */
  private static final Set<Long> REFUSING_ERRORS =
      Set.of(
          -32700L, -32600L, -32601L, TASK_NOT_FOUND, -32002L, -32004L, -32005L, -32008L, -32009L);

  private final Settings settings;
  private final Http http;
  private final Access access;

  Session(Settings settings, Http http, Access access) {
    this.settings = settings;
    this.http = http;
    this.access = access;
  }

  /** Reads the card. Each dispatch does, so a task is followed wherever its endpoint is now. */
  Card card() throws InterruptedException {
    try (HttpReply reply =
        get(settings.card(), request -> request.header("Accept", JSON).timeout(CARD_TIME))) {
      byte[] body = reply.body().readNBytes(MAX_CARD_BYTES + 1);
      if (body.length > MAX_CARD_BYTES) {
        throw new WritException(A2a.INCOMPATIBLE, "It is larger than 1 MiB.");
      }
      return Card.read(parse(body), settings);
    } catch (ToolException e) {
      throw failure(
          e.code(), "The card of " + settings.name() + " cannot be read. " + e.getMessage());
    } catch (WritException e) {
      throw failure(
          A2a.INCOMPATIBLE,
          "The card of " + settings.name() + " cannot be used. " + e.getMessage());
    } catch (IOException e) {
      throw ToolException.unavailable(
          "The card of " + settings.name() + " cannot be read. " + e.getMessage());
    }
  }

  /**
   * Opens a file, which the caller bounds and closes. A redirect could leave the origin, so none is
   * followed.
   */
  HttpReply file(URI url) throws IOException, InterruptedException {
    return get(url, request -> request.withoutRedirects().maxBytes(Long.MAX_VALUE));
  }

  private HttpReply get(URI url, UnaryOperator<HttpRequest> rest)
      throws IOException, InterruptedException {
    HttpReply reply = send("GET", url, rest);
    int status = reply.status();
    if (status == 200) {
      return reply;
    }
    reply.close();
    throw status >= 500 || status == 408 || status == 429
        ? ToolException.unavailable(
            settings.name() + " answered " + status + ".", reply.retryAfter())
        : refusal(status);
  }

  /**
   * The result of one method.
   *
   * @throws WritException also if the reply cannot be used, which leaves the outcome unknown
   */
  JsonValue call(Card card, String method, JsonObject params, int maxBytes)
      throws IOException, InterruptedException {
    try (HttpReply reply =
        post(
            card,
            method,
            params,
            request -> request.header("Accept", JSON).maxBytes(2L * maxBytes))) {
      if (REFUSING_STATUSES.contains(reply.status())) {
        throw refusal(reply.status());
      } else if (reply.status() == 429) {
        throw ToolException.unavailable(
            settings.name() + " answered 429: it is limiting requests.", reply.retryAfter());
      } else if (reply.status() >= 500 || reply.status() == 408) {
        throw new IOException(
            settings.name() + " answered " + method + " with " + reply.status() + ".");
      }
      byte[] body = reply.body().readNBytes(maxBytes + 1);
      if (body.length > maxBytes) {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED,
            "The reply to "
                + method
                + " is larger than the limit payloadBytes, which is "
                + maxBytes
                + ".");
      }
      return result(method, parse(body));
    }
  }

  /**
   * Passes on a task's events until the listener has had enough, the time is up, or the stream ends
   * or is refused.
   */
  void subscribe(
      Card card, String task, int maxEventBytes, Duration time, Predicate<JsonValue> enough)
      throws IOException, InterruptedException {
    long maxBytes = 16L * maxEventBytes;
    try (HttpReply reply =
        post(
            card,
            "SubscribeToTask",
            Json.object().with("id", task),
            request -> request.header("Accept", EVENTS).maxBytes(maxBytes).timeout(time))) {
      if (!reply.header("content-type").orElse("").toLowerCase(Locale.ROOT).startsWith(EVENTS)) {
        return;
      }
      EventStream events = EventStream.of(reply.body(), maxEventBytes, maxBytes);
      Optional<String> event = events.next();
      while (event.isPresent()
          && !enough.test(result("SubscribeToTask", Json.parse(event.get())))) {
        event = events.next();
      }
    }
  }

  private JsonValue result(String method, JsonValue reply) throws IOException {
    Optional<JsonValue> error = Wire.find(reply, "error");
    if (error.isEmpty()) {
      return Wire.find(reply, "result")
          .orElseThrow(() -> new WritException(A2a.INCOMPATIBLE, "It is not a JSON-RPC response."));
    }
    long code = error.get().asObject().get("code").asLong();
    String message =
        "%s answered %s with error %s: %s"
            .formatted(
                settings.name(),
                method,
                code,
                Wire.brief(access.mask(Wire.text(error.get(), "message"))));
    if (!REFUSING_ERRORS.contains(code)) {
      throw new IOException(message);
    }
    throw failure(
        A2a.REFUSED,
        code == TASK_NOT_FOUND
            ? message + " (An agent may forget a task that it did carry out.)"
            : message);
  }

  private HttpReply post(
      Card card, String method, JsonObject params, UnaryOperator<HttpRequest> rest)
      throws IOException, InterruptedException {
    byte[] body =
        Json.object()
            .with("jsonrpc", "2.0")
            .with("id", 1)
            .with("method", method)
            .with("params", params.with("tenant", card.tenant()))
            .toString()
            .getBytes(StandardCharsets.UTF_8);
    return send(
        "POST",
        card.endpoint(),
        request -> rest.apply(request.body(JSON, body).withoutRedirects()));
  }

  private HttpReply send(String method, URI url, UnaryOperator<HttpRequest> rest)
      throws IOException, InterruptedException {
    try {
      HttpRequest request = HttpRequest.of(method, url).header("A2A-Version", "1.0");
      if (settings.own(url.toString()).isPresent()) {
        for (var header : settings.headers().resolve(access::secret).entrySet()) {
          request = request.header(header.getKey(), header.getValue());
        }
      }
      return http.send(rest.apply(request), access.authority());
    } catch (NotSentException e) {
      throw ToolException.unavailable(String.valueOf(e.getMessage()));
    } catch (WritException e) {
      throw failure(e.code(), e.failure().message());
    }
  }

  /** A parser's message quotes a piece of the text, and a piece of a secret would pass the mask. */
  private static JsonValue parse(byte[] body) {
    try {
      return Json.parse(
          TextFile.withoutMark(
              StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString()));
    } catch (CharacterCodingException e) {
      throw new WritException(A2a.INCOMPATIBLE, "It is not valid UTF-8.");
    } catch (WritException e) {
      throw new WritException(A2a.INCOMPATIBLE, "It is not JSON.");
    }
  }

  private ToolException refusal(int status) {
    String advice =
        status == 401 || status == 403
            ? " Check the credentials in its 'headers'."
            : status / 100 == 3 ? " Writ does not follow this redirect." : "";
    return failure(A2a.REFUSED, settings.name() + " answered " + status + "." + advice);
  }

  private static ToolException failure(ErrorCode code, String message) {
    return ToolException.notApplied(message).withCode(code);
  }
}
