package dev.writ.local;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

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
  private final int maxBytes;

  private Capture(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Reads until the process exits, keeping at most one byte more than the limit. Whenever this
   * throws, it has ended the process and its descendants.
   */
  static Capture untilExit(String name, Process process, int maxBytes)
      throws IOException, InterruptedException {
    Capture capture = new Capture(maxBytes);
    ProcessTree tree = new ProcessTree(process.toHandle());
    boolean exited = false;
    try (InputStream out = process.getInputStream();
        InputStream err = process.getErrorStream()) {
      try {
        process.getOutputStream().close();
        exited = capture.follow(process, out, err, tree);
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
      throw new IOException(
          "'"
              + name
              + "' was killed for writing more than "
              + maxBytes
              + " bytes, so what it did is unknown.");
    }
    return capture;
  }

  /** Returns true once the process has exited, or false if it overflows first. */
  private boolean follow(Process process, InputStream out, InputStream err, ProcessTree tree)
      throws IOException, InterruptedException {
    long pauseMillis = 0;
    while (true) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      boolean exited = process.waitFor(pauseMillis, TimeUnit.MILLISECONDS);
      int taken = take(out, stdout) + take(err, stderr);
      if (room() == 0 || (exited && taken == 0)) {
        return exited;
      } else if (!exited) {
        tree.observeIfDue();
      }
      pauseMillis = taken > 0 ? 0 : Math.min(MAX_PAUSE_MILLIS, 2 * pauseMillis + 1);
    }
  }

  private int take(InputStream pipe, ByteArrayOutputStream sink) throws IOException {
    byte[] bytes = pipe.readNBytes(Math.min(pipe.available(), room()));
    sink.writeBytes(bytes);
    return bytes.length;
  }

  private int room() {
    return maxBytes + 1 - stdout.size() - stderr.size();
  }

  String stdout() {
    return stdout.toString(StandardCharsets.UTF_8);
  }

  String stderr() {
    return stderr.toString(StandardCharsets.UTF_8);
  }

  String stderrTail(int limit) {
    byte[] bytes = stderr.toByteArray();
    int from = Math.max(0, bytes.length - limit);
    return (from > 0 ? "…" : "")
        + new String(bytes, from, bytes.length - from, StandardCharsets.UTF_8);
  }
}
