package dev.writ.http;

import dev.writ.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Objects;

/** A reply's bytes, bounded in number, with failures that say what happened. */
final class ReplyBody extends BlockStream {
  private final HttpRequest request;
  private final int status;
  private final InputStream source;
  private final Runnable abort;
  private long count;
  private volatile boolean closed;

  ReplyBody(HttpRequest request, int status, InputStream source, Runnable abort) {
    this.status = status;
    this.request = request;
    this.source = source;
    this.abort = abort;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    if (closed) {
      throw new IOException("The reply to " + request + " is closed.");
    }
    int read = length == 0 ? 0 : receive(buffer, offset, length);
    count += Math.max(read, 0);
    if (count > request.limit()) {
      close();
      throw tooLarge(request, status, request.limit());
    }
    return read;
  }

  static AnsweredException tooLarge(HttpRequest request, int status, long limit) {
    return new AnsweredException(
        ErrorCode.LIMIT_EXCEEDED,
        "%s was answered with %s, but the reply is larger than the limit of %s bytes."
            .formatted(request, status, limit),
        null);
  }

  private int receive(byte[] buffer, int offset, int length) throws IOException {
    try {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException();
      }
      return source.read(buffer, offset, length);
    } catch (InterruptedIOException e) {
      Thread.currentThread().interrupt(); // Jetty clears it.
      close();
      throw e;
    } catch (IOException | RuntimeException e) {
      close();
      throw new IOException("The reply to " + request + " was cut off: " + Exchange.reason(e), e);
    }
  }

  @Override
  public void close() {
    closed = true;
    abort.run();
  }
}
