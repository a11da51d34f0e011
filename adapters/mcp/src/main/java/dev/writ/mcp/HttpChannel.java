package dev.writ.mcp;

import dev.writ.error.WritException;
import dev.writ.http.EventStream;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.http.HttpRequest;
import dev.writ.http.NotSentException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.tool.Access;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Streamable HTTP: a POST for each message, answered with JSON or with a stream of events. */
final class HttpChannel implements Channel {
  private static final long MAX_STREAM_BYTES = 4L * Rpc.MAX_MESSAGE_BYTES;
  private static final int MAX_ERROR_BYTES = 64 << 10;
  private static final int MAX_RESUMPTIONS = 1000;
  private static final Duration DEFAULT_RETRY = Duration.ofMillis(250);

  private final Http http;
  private final URI url;
  private final Map<String, String> credentials;

  /** The grants of the run that opened the session, under which it is also ended. */
  private final Authority opener;

  private volatile String version = "";
  private volatile String session = "";

  HttpChannel(Http http, URI url, Map<String, String> credentials, Authority opener) {
    this.http = http;
    this.url = url;
    this.credentials = credentials;
    this.opener = opener;
  }

  @Override
  public void speak(String next) {
    version = next;
  }

  @Override
  public JsonObject request(
      JsonObject message, Map<String, String> headers, Duration limit, Access access)
      throws IOException, InterruptedException {
    Awaited awaited = new Awaited(message.get("id"), limit, access);
    Optional<JsonObject> response;
    try (HttpReply reply = send(carrying(message, headers, limit), access.authority())) {
      if (message.get("method").asText().equals(Handshake.INITIALIZE)) {
        session = reply.header("Mcp-Session-Id").orElse("");
      }
      response = isStream(reply) ? awaited.in(reply) : Optional.of(awaited.document(reply));
    }
    return Rpc.result(response.isPresent() ? response.get() : awaited.resumed());
  }

  @Override
  public void post(JsonObject message, Duration limit, Access access)
      throws IOException, InterruptedException {
    send(carrying(message, Map.of(), limit), access.authority()).close();
  }

  @Override
  public void close() {
    try {
      if (!session.isEmpty()) {
        send(prepare("DELETE", Map.of(), COURTESY), opener).close();
      }
    } catch (IOException | WritException expected) {
      // A server may refuse this or be gone. It then ends the session in its own time.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private HttpRequest carrying(JsonObject message, Map<String, String> headers, Duration limit) {
    return prepare("POST", headers, limit)
        .body("application/json", message.toString().getBytes(StandardCharsets.UTF_8));
  }

  private HttpRequest prepare(String method, Map<String, String> headers, Duration limit) {
    Map<String, String> all = new TreeMap<>(credentials);
    all.putAll(headers);
    all.put("Accept", "application/json, text/event-stream");
    if (!version.isEmpty()) {
      all.put("MCP-Protocol-Version", version);
    }
    if (!session.isEmpty()) {
      all.put("Mcp-Session-Id", session);
    }
    HttpRequest request =
        HttpRequest.of(method, url).withoutRedirects().timeout(limit).maxBytes(MAX_STREAM_BYTES);
    for (Map.Entry<String, String> header : all.entrySet()) {
      request = request.header(header.getKey(), header.getValue());
    }
    return request;
  }

  /** Returns only a reply that says that the message was accepted. */
  private HttpReply send(HttpRequest request, Authority authority)
      throws IOException, InterruptedException {
    HttpReply reply;
    try {
      reply = http.send(request, authority);
    } catch (NotSentException e) {
      throw Rejection.unreachable(String.valueOf(e.getMessage()));
    }
    if (reply.status() / 100 == 2) {
      return reply;
    }
    try (reply) {
      JsonObject body = json(reply, MAX_ERROR_BYTES).orElse(JsonObject.EMPTY);
      throw Rejection.status(reply.status(), Rpc.object(body, "error"), reply.retryAfter());
    }
  }

  /** Empty unless the body is a JSON object in UTF-8. */
  private static Optional<JsonObject> json(HttpReply reply, int maxBytes) throws IOException {
    ByteBuffer body = ByteBuffer.wrap(reply.body().readNBytes(maxBytes));
    try {
      return Rpc.parse(StandardCharsets.UTF_8.newDecoder().decode(body).toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  private static boolean isStream(HttpReply reply) {
    return reply.header("Content-Type").orElse("").matches("(?i)text/event-stream.*");
  }

  /**
   * The response to a request that the server has accepted. <b>Nothing here may throw what says
   * that a request was refused</b>: that would be about a later request than the awaited one.
   */
  private final class Awaited {
    private final Optional<JsonValue> id;
    private final long deadlineNanos;
    private final Access access;
    private Optional<String> lastEvent = Optional.empty();
    private Duration retry = DEFAULT_RETRY;

    Awaited(JsonValue id, Duration limit, Access access) {
      this.id = Optional.of(id);
      this.deadlineNanos = System.nanoTime() + limit.toNanos();
      this.access = access;
    }

    JsonObject document(HttpReply reply) throws IOException {
      return json(reply, Rpc.MAX_MESSAGE_BYTES)
          .filter(message -> Rpc.answers(message).equals(id))
          .orElseThrow(
              () ->
                  new IOException(
                      "Its reply is not the JSON-RPC response to this request, is not UTF-8, or is over %s bytes."
                          .formatted(Rpc.MAX_MESSAGE_BYTES)));
    }

    /** The response, or nothing if the stream ended without it and can be resumed. */
    Optional<JsonObject> in(HttpReply reply) throws IOException, InterruptedException {
      EventStream events = EventStream.of(reply.body(), Rpc.MAX_MESSAGE_BYTES, MAX_STREAM_BYTES);
      IOException broken = null;
      try {
        for (Optional<String> data = events.next(); data.isPresent(); data = events.next()) {
          Optional<JsonObject> message = Rpc.parse(data.get());
          if (message.flatMap(Rpc::answers).equals(id)) {
            return message;
          }
          answer(message.flatMap(Rpc::replyTo));
        }
      } catch (InterruptedIOException | EventStream.TooLargeException e) {
        throw e;
      } catch (IOException e) {
        broken = e;
      }
      // A server may end a stream to be polled. One that broke must at least have got further.
      boolean further = events.lastEventId().isPresent() && !events.lastEventId().equals(lastEvent);
      lastEvent = events.lastEventId().or(() -> lastEvent);
      retry = events.retry().orElse(retry);
      if (lastEvent.isEmpty() || version.equals(Handshake.MODERN) || (broken != null && !further)) {
        throw broken != null ? broken : new IOException("Its stream ended before the response.");
      }
      return Optional.empty();
    }

    private void answer(Optional<JsonObject> reply) throws InterruptedException {
      try {
        if (reply.isPresent()) {
          post(reply.get(), COURTESY, access);
        }
      } catch (IOException | WritException expected) {
        // The response may come all the same.
      }
    }

    /** Reads on from the last event, which does not run the request again. */
    JsonObject resumed() throws IOException, InterruptedException {
      for (int count = 0; count < MAX_RESUMPTIONS; count++) {
        Duration left = Duration.ofNanos(deadlineNanos - System.nanoTime()).minus(retry);
        if (left.toMillis() < 1) {
          break;
        }
        TimeUnit.MILLISECONDS.sleep(retry.toMillis());
        Map<String, String> from = Map.of("Last-Event-ID", lastEvent.orElseThrow());
        try (HttpReply reply = send(prepare("GET", from, left), access.authority())) {
          Optional<JsonObject> response =
              isStream(reply) ? in(reply) : Optional.of(document(reply));
          if (response.isPresent()) {
            return response.get();
          }
        } catch (Rejection | WritException e) {
          throw new IOException("Its stream ended, and cannot be resumed. " + e.getMessage());
        }
      }
      throw new IOException("Its stream kept ending before the response.");
    }
  }
}
