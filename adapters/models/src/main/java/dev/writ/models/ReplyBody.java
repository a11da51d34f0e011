package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.ErrorCode;
import dev.writ.http.EventStream;
import dev.writ.http.HttpReply;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The body of an accepted request: one JSON object, or server-sent events that each hold one. */
final class ReplyBody {
  /** Each token of a stream comes in an envelope of its own. */
  private static final int STREAM_OVERHEAD = 8;

  /** The events that a provider sends before it has begun to work on a request. */
  private static final Set<String> PREAMBLE =
      Set.of(
          "response.created", "response.queued", "response.in_progress", "response.failed", "ping");

  private final InputStream in;
  private final EventStream events;
  private final String contentType;
  private final String host;
  private final int limit;
  private boolean generated;

  ReplyBody(HttpReply reply, String host, int limit) {
    this.in = reply.body();
    this.events = EventStream.of(in, limit, streamLimit(limit));
    this.contentType = reply.header("content-type").orElse("").toLowerCase(Locale.ROOT);
    this.host = host;
    this.limit = limit;
  }

  static long streamLimit(int limit) {
    return (long) limit * STREAM_OVERHEAD;
  }

  /** Some compatible servers answer in the other form than the one asked for. */
  boolean isStream(boolean asked) {
    return contentType.contains("event-stream") || (asked && !contentType.contains("json"));
  }

  /** The whole body. */
  ObjectNode document() throws IOException {
    byte[] bytes = in.readNBytes(limit);
    if (in.read() >= 0) {
      throw tooLarge("A reply from %s is over %s bytes.".formatted(host, limit));
    }
    return parse(StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
  }

  /** The next event, or null at the end. Every provider names an event inside its data too. */
  @Nullable ObjectNode next() throws IOException {
    String data = nextData();
    if (data.isEmpty() || data.equals("[DONE]")) {
      return null;
    }
    ObjectNode event = parse(data);
    if (!Wire.isAbsent(event.path("error")) || Wire.text(event.path("type")).equals("error")) {
      throw reported(event.hasNonNull("error") ? event.path("error") : event);
    }
    generated |= !PREAMBLE.contains(Wire.text(event.path("type")));
    return event;
  }

  /**
   * The lost reply that an error inside a success stands for.
   *
   * @throws ToolException if the error says that nothing was billed, or that no wait would help
   */
  IOException reported(JsonNode error) {
    IOException lost = lost("reports an error: " + Rejection.describe(error));
    Optional<ToolException> known = Rejection.within(error, String.valueOf(lost.getMessage()));
    if (known.isPresent() && !(generated && known.get().retryAfter().isPresent())) {
      throw known.get();
    }
    known.ifPresent(lost::initCause);
    return lost;
  }

  /** Throws if a whole reply has failed for a reason that is not its generation's own. */
  void checkError(JsonNode document) throws IOException {
    JsonNode error =
        document.hasNonNull("error") ? document.path("error") : document.at("/choices/0/error");
    if (Rejection.within(error, "").isPresent()
        || Wire.text(error.path("code")).equals("server_error")) {
      generated |= !document.path("output").isEmpty() || document.has("choices");
      throw reported(error);
    }
  }

  IOException unfinished() {
    return lost("ended before the model had finished.");
  }

  IOException lost(String what) {
    return new IOException("The reply from " + host + " " + what);
  }

  private ObjectNode parse(String text) throws IOException {
    return Wire.document(text).orElseThrow(() -> lost("is cut off or is not a JSON object."));
  }

  private String nextData() throws IOException {
    try {
      return events.next().orElse("");
    } catch (EventStream.TooLargeException e) {
      throw tooLarge(e.from(host));
    }
  }

  private static ToolException tooLarge(String excess) {
    return ToolException.failed(excess + " Ask for less, or raise the limit on a payload.")
        .withCode(ErrorCode.LIMIT_EXCEEDED);
  }
}
