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
import org.jspecify.annotations.Nullable;

/** The body of an accepted request: one JSON object, or server-sent events that each hold one. */
final class ReplyBody {
  /** Each token of a stream comes in an envelope of its own. */
  private static final int STREAM_OVERHEAD = 8;

  private final InputStream in;
  private final EventStream events;
  private final String contentType;
  private final String host;
  private final int limit;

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
    return event;
  }

  IOException reported(JsonNode error) {
    return lost("reports an error: " + Rejection.describe(error));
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
