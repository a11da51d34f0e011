package dev.writ.cli;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Standard output and error, always in UTF-8. A command ends with exactly one report. */
final class Terminal {
  private final PrintStream out;
  private final PrintStream err;
  private final boolean json;
  private final CountDownLatch unreported = new CountDownLatch(1);

  Terminal(OutputStream out, OutputStream err, boolean json) {
    this.out = new PrintStream(out, true, StandardCharsets.UTF_8);
    this.err = new PrintStream(err, true, StandardCharsets.UTF_8);
    this.json = json;
  }

  void progress(String line) {
    err.print(new Page().line(line));
  }

  /** Prints the first report that it is given; Ctrl-C may race the command with another. */
  synchronized void report(Report report) {
    if (unreported.getCount() == 0) {
      return;
    }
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
