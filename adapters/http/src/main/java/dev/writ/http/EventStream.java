package dev.writ.http;

import dev.writ.spi.TextFile;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads server-sent events as they arrive. Not thread-safe, and it does not close its input.
 *
 * <p>Some servers omit the blank line after their last event, so the end of the input ends one too.
 * <b>The last event may therefore be cut short</b>: check that its data parses.
 */
public final class EventStream {
  private final InputStream in;
  private final int maxEventBytes;
  private final long maxBytes;
  private long total;
  private boolean afterCarriageReturn;
  private String id = "";
  private String lastId = "";
  private @Nullable Duration retry;

  private EventStream(InputStream in, int maxEventBytes, long maxBytes) {
    this.in = new BufferedInputStream(in);
    this.maxEventBytes = maxEventBytes;
    this.maxBytes = maxBytes;
  }

  /** Reads a body, with a bound on each event and one on the whole, comments included. */
  public static EventStream of(InputStream body, int maxEventBytes, long maxBytes) {
    return new EventStream(body, maxEventBytes, maxBytes);
  }

  /**
   * The data of the next event that has any, stripped, with its lines joined by line feeds. Empty
   * at the end of the stream. An event's name is ignored.
   *
   * @throws TooLargeException if a bound is passed
   * @throws IOException also if the stream is not UTF-8
   */
  public Optional<String> next() throws IOException {
    StringBuilder data = new StringBuilder();
    for (String line = nextLine(); line != null; line = nextLine()) {
      if (line.isEmpty()) {
        lastId = id;
        if (!data.toString().isBlank()) {
          break;
        }
        data.setLength(0);
      } else {
        field(line, data);
      }
    }
    return Optional.of(data.toString().strip()).filter(text -> !text.isEmpty());
  }

  /** The latest id among the events that arrived whole, from which a stream can be resumed. */
  public Optional<String> lastEventId() {
    return Optional.of(lastId).filter(text -> !text.isEmpty());
  }

  /** How long the server has asked a client to wait before it reconnects. */
  public Optional<Duration> retry() {
    return Optional.ofNullable(retry);
  }

  private void field(String line, StringBuilder data) throws TooLargeException {
    String[] parts = line.split(": ?", 2);
    String value = parts.length == 2 ? parts[1] : "";
    if (parts[0].equals("data")) {
      if (data.append(value).append('\n').length() > maxEventBytes) {
        throw new TooLargeException("An event", maxEventBytes);
      }
    } else if (parts[0].equals("id")) {
      id = value;
    } else if (parts[0].equals("retry") && value.matches("[0-9]{1,9}")) {
      retry = Duration.ofMillis(Long.parseLong(value));
    }
  }

  /** Decodes whole lines only, so that a character split between packets stays whole. */
  private @Nullable String nextLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0; next = in.read()) {
      if (++total > maxBytes) {
        throw new TooLargeException("A stream", maxBytes);
      }
      boolean endsCrLf = afterCarriageReturn && next == '\n';
      afterCarriageReturn = next == '\r';
      if (next != '\r' && next != '\n') {
        line.write(next);
      } else if (!endsCrLf) {
        return decode(line);
      }
      if (line.size() > maxEventBytes) {
        throw new TooLargeException("An event", maxEventBytes);
      }
    }
    return line.size() == 0 ? null : decode(line);
  }

  private static String decode(ByteArrayOutputStream line) throws IOException {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(line.toByteArray());
      return TextFile.withoutMark(StandardCharsets.UTF_8.newDecoder().decode(bytes).toString());
    } catch (CharacterCodingException e) {
      throw new IOException("An event is not valid UTF-8, or was cut short.", e);
    }
  }

  /** An event, or the whole stream, passed its bound. */
  public static final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    private final String what;
    private final long limit;

    private TooLargeException(String what, long limit) {
      super(what + " is over " + limit + " bytes.");
      this.what = what;
      this.limit = limit;
    }

    /** The message, naming who sent too much. */
    public String from(String sender) {
      return what + " from " + sender + " is over " + limit + " bytes.";
    }
  }
}
