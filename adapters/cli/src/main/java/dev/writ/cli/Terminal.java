package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.Effect;
import dev.writ.run.Progress;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Standard output and error, always in UTF-8. A command ends with exactly one report. */
final class Terminal {
  private static final Pattern AFTER_LINE_END = Pattern.compile("(?<=\n)");

  private static final int MAX_LINE = 1 << 25;

  private final InputStream in;
  private final PrintStream out;
  private final PrintStream err;
  private final boolean json;
  private final CountDownLatch unreported = new CountDownLatch(1);

  /**
   * The dispatch whose text stands on an unfinished line of standard error, or the empty string.
   */
  private String streaming = "";

  Terminal(InputStream in, OutputStream out, OutputStream err, boolean json) {
    this.in = new BufferedInputStream(in);
    this.out = new PrintStream(out, true, StandardCharsets.UTF_8);
    this.err = new PrintStream(err, true, StandardCharsets.UTF_8);
    this.json = json;
  }

  /**
   * The bytes of the next line of input, or null at its end. One that is too long is cut, and so is
   * not JSON.
   */
  byte @Nullable [] nextLine() {
    try {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next = in.read(); next != '\n'; next = in.read()) {
        if (next < 0) {
          return line.size() == 0 ? null : line.toByteArray();
        } else if (line.size() < MAX_LINE) {
          line.write(next);
        }
      }
      return line.toByteArray();
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "Standard input cannot be read: " + e.getMessage(), e);
    }
  }

  /** Prints one line of JSON at once. */
  synchronized void answer(JsonObject line) {
    out.print(new Page().line(line.toString()));
  }

  /** Prints the only output of a command that then goes on until it is stopped. */
  synchronized void announce(JsonObject document, String text) {
    out.print(new Page().line(json ? document.toString() : text));
  }

  synchronized void progress(String line) {
    endStreamedLine();
    err.print(new Page().line(line));
  }

  /**
   * Prints text as it arrives. Each line has a margin, so that a model cannot forge one of ours.
   */
  synchronized void stream(Progress progress) {
    Effect call = progress.effect();
    String dispatch = call.step() + " " + call.idempotencyKey() + " " + call.dispatches();
    for (String piece : AFTER_LINE_END.split(progress.text(), 0)) {
      if (!streaming.equals(dispatch)) {
        endStreamedLine();
        err.print(Page.escape("[" + call.step() + "] | "));
        streaming = dispatch;
      }
      err.print(Page.escape(piece.replace("\n", "")));
      if (piece.endsWith("\n")) {
        endStreamedLine();
      }
    }
  }

  private void endStreamedLine() {
    if (!streaming.isEmpty()) {
      err.print('\n');
      streaming = "";
    }
  }

  /** Prints the first report that it is given; Ctrl-C may race the command with another. */
  synchronized void report(Report report) {
    if (unreported.getCount() == 0) {
      return;
    }
    endStreamedLine();
    if (json && !report.json().members().isEmpty()) {
      out.print(new Page().line(report.json().toString()));
    } else {
      (report.isError() ? err : out).print(report.text());
    }
    unreported.countDown();
  }

  void awaitReport(Duration patience) {
    try {
      if (!unreported.await(patience.toMillis(), TimeUnit.MILLISECONDS)) {
        progress("Stopping without closing the store. Nothing that was recorded is lost.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
