package dev.writ.local;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * What a process wrote.
 *
 * <p>The calling thread polls both pipes and takes only what is there. A blocking read would need a
 * thread for each pipe, and could be neither interrupted nor ended while a leftover child holds the
 * other end.
 */
final class Capture {
  private static final long MAX_PAUSE_MILLIS = 32;

  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private final String name;
  private final Process process;
  private final int maxBytes;

  Capture(String name, Process process, int maxBytes) {
    this.name = name;
    this.process = process;
    this.maxBytes = maxBytes;
  }

  /**
   * Reads until the process exits, keeping at most one byte more than the limit. Whenever this
   * throws, it has ended the process and its descendants.
   */
  void untilExit(BooleanSupplier overdue) throws IOException, InterruptedException {
    ProcessTree tree = new ProcessTree(process.toHandle());
    boolean exited = false;
    try (InputStream out = process.getInputStream();
        InputStream err = process.getErrorStream()) {
      try {
        process.getOutputStream().close();
        exited = follow(out, err, tree, overdue);
      } finally {
        // Before the pipes close: a parent that died of a broken pipe would hide its children.
        if (!exited) {
          tree.end();
        }
      }
    } catch (InterruptedException e) {
      throw new InterruptedException(
          "'" + name + "' was killed by a timeout or a cancel, so what it did is unknown.");
    }
    if (!exited) {
      String why = overflowed() ? "writing more than " + maxBytes + " bytes" : "taking too long";
      throw new IOException(
          "'" + name + "' was killed for " + why + ", so what it did is unknown.");
    }
  }

  /** Returns true once the process has exited, or false if it overflows or is overdue first. */
  private boolean follow(
      InputStream out, InputStream err, ProcessTree tree, BooleanSupplier overdue)
      throws IOException, InterruptedException {
    long pauseMillis = 0;
    while (true) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      boolean exited = process.waitFor(pauseMillis, TimeUnit.MILLISECONDS);
      int taken = take(out, stdout) + take(err, stderr);
      if (overflowed() || (exited ? taken == 0 : overdue.getAsBoolean())) {
        return exited;
      } else if (!exited) {
        tree.observeIfDue();
      }
      pauseMillis = taken > 0 ? 0 : Math.min(MAX_PAUSE_MILLIS, 2 * pauseMillis + 1);
    }
  }

  private int take(InputStream pipe, ByteArrayOutputStream sink) throws IOException {
    byte[] bytes = pipe.readNBytes(Math.min(pipe.available(), maxBytes + 1 - size()));
    sink.writeBytes(bytes);
    return bytes.length;
  }

  boolean overflowed() {
    return size() > maxBytes;
  }

  int size() {
    return stdout.size() + stderr.size();
  }

  /** Empty if it is not UTF-8. */
  Optional<String> stdout() {
    try {
      return Optional.of(
          StandardCharsets.UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(stdout.toByteArray()))
              .toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  /** Bytes that are not UTF-8 show as U+FFFD, since a diagnostic must never hide the outcome. */
  String stderr() {
    return stderr.toString(StandardCharsets.UTF_8);
  }
}
