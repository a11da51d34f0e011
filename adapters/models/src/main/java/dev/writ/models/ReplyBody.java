package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.ErrorCode;
import dev.writ.http.HttpReply;
import dev.writ.tool.ToolException;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The body of an accepted request: one JSON object, or server-sent events that each hold one. */
final class ReplyBody {
  /** Each token of a stream comes in an envelope of its own. */
  private static final int STREAM_OVERHEAD = 8;

  private final InputStream in;
  private final String contentType;
  private final String host;
  private final int limit;
  private long total;
  private boolean afterCarriageReturn;

  ReplyBody(HttpReply reply, String host, int limit) {
    this.in = new BufferedInputStream(reply.body());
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
      throw tooLarge("A reply", limit);
    }
    return parse(new String(bytes, StandardCharsets.UTF_8));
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

  /** Some servers omit the blank line after their last event. One cut short does not parse. */
  private String nextData() throws IOException {
    StringBuilder data = new StringBuilder();
    for (String line = nextLine(); line != null; line = nextLine()) {
      if (line.startsWith("data:")) {
        data.append(line, "data:".length(), line.length()).append('\n');
        if (data.length() > limit) {
          throw tooLarge("An event", limit);
        }
      } else if (line.isEmpty()) {
        if (!data.toString().isBlank()) {
          break;
        }
        data.setLength(0);
      }
    }
    return data.toString().strip();
  }

  /** Decodes whole lines only, so that a character split between packets stays whole. */
  private @Nullable String nextLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0; next = in.read()) {
      if (++total > streamLimit(limit)) {
        throw tooLarge("A stream", streamLimit(limit));
      }
      boolean endsCrLf = afterCarriageReturn && next == '\n';
      afterCarriageReturn = next == '\r';
      if (next != '\r' && next != '\n') {
        line.write(next);
      } else if (!endsCrLf) {
        return decode(line);
      }
      if (line.size() > limit) {
        throw tooLarge("An event", limit);
      }
    }
    return line.size() == 0 ? null : decode(line);
  }

  private static String decode(ByteArrayOutputStream line) {
    String text = line.toString(StandardCharsets.UTF_8);
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private ToolException tooLarge(String what, long bytes) {
    return ToolException.failed(
            "%s from %s is over %s bytes. Ask for less, or raise the limit on a payload."
                .formatted(what, host, bytes))
        .withCode(ErrorCode.LIMIT_EXCEEDED);
  }
}
