package dev.writ.local;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The lines of a stream, read ahead by one thread as far as a bound and taken by others. */
final class Lines {
  /** What holding a line costs beyond its text, so that empty lines are bounded too. */
  private static final int OVERHEAD = 64;

  private static final int READ_AHEAD = 1 << 20;

  private final int maxLineBytes;
  private final Deque<String> ready = new ArrayDeque<>();
  private long held;
  private boolean ended;
  private @Nullable IOException failure;

  Lines(int maxLineBytes) {
    this.maxLineBytes = maxLineBytes;
  }

  /** Reads until the stream ends or fails, or the thread is interrupted, and closes it. */
  void fill(InputStream stream) {
    IOException cause = null;
    try (stream) {
      split(stream);
    } catch (CharacterCodingException e) {
      cause = new IOException("The process wrote a line that is not UTF-8.", e);
    } catch (IOException e) {
      cause = e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (this) {
      failure = cause;
      ended = true;
      notifyAll();
    }
  }

  private void split(InputStream stream) throws IOException, InterruptedException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] chunk = new byte[8192];
    for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
      int from = 0;
      while (from < count) {
        int to = from;
        while (to < count && chunk[to] != '\n') {
          to++;
        }
        if (to - from > maxLineBytes - line.size()) {
          throw new IOException(
              "The process wrote a line of more than " + maxLineBytes + " bytes.");
        }
        line.write(chunk, from, to - from);
        if (to < count) {
          add(line.toByteArray());
          line = new ByteArrayOutputStream();
        }
        from = to + 1;
      }
    }
    if (line.size() > 0) {
      add(line.toByteArray());
    }
  }

  private synchronized void add(byte[] bytes) throws IOException, InterruptedException {
    int length = bytes.length - (bytes.length > 0 && bytes[bytes.length - 1] == '\r' ? 1 : 0);
    String line =
        StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length)).toString();
    while (held > READ_AHEAD) {
      wait();
    }
    ready.add(line);
    held += line.length() + OVERHEAD;
    notifyAll();
  }

  /** The next line, or empty at the end. */
  synchronized Optional<String> next(long timeoutNanos)
      throws IOException, InterruptedException, TimeoutException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    long begunNanos = System.nanoTime();
    while (ready.isEmpty() && !ended) {
      long leftNanos = timeoutNanos - (System.nanoTime() - begunNanos);
      if (leftNanos <= 0) {
        throw new TimeoutException();
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
    String line = ready.poll();
    if (line != null) {
      held -= line.length() + OVERHEAD;
      notifyAll();
    } else if (failure != null) {
      throw new IOException(failure.getMessage(), failure);
    }
    return Optional.ofNullable(line);
  }
}
