package dev.writ.cli;

import dev.writ.run.Effect;
import dev.writ.run.Progress;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Standard output and error, always in UTF-8. A command ends with exactly one report. */
final class Terminal {
  private static final Pattern AFTER_LINE_END = Pattern.compile("(?<=\n)");

  private final PrintStream out;
  private final PrintStream err;
  private final boolean json;
  private final CountDownLatch unreported = new CountDownLatch(1);

  /**
   * The dispatch whose text stands on an unfinished line of standard error, or the empty string.
   */
  private String streaming = "";

  Terminal(OutputStream out, OutputStream err, boolean json) {
    this.out = new PrintStream(out, true, StandardCharsets.UTF_8);
    this.err = new PrintStream(err, true, StandardCharsets.UTF_8);
    this.json = json;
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
    if (json) {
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
