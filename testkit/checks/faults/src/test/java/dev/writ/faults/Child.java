package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A {@link Host} in a JVM of its own. Every line that it says reaches the listener. */
final class Child implements AutoCloseable {
  private static final int KILLED = 128 + 9;

  private final Process process;
  private final Thread reader;
  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
  private boolean done;

  Child(ProcessBuilder command, Site site, Consumer<String> listener) throws IOException {
    process = command.redirectError(ProcessBuilder.Redirect.appendTo(site.log().toFile())).start();
    reader =
        new Thread(
            () -> {
              process.inputReader().lines().forEach(listener.andThen(lines::add));
              lines.add("done");
            });
    reader.start();
  }

  /** Whether it said the line in time, and before it was done. */
  boolean says(String line, Duration within) throws InterruptedException {
    long deadline = System.nanoTime() + within.toNanos();
    while (!done) {
      String next = lines.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      done = "done".equals(next);
      if (next == null || next.equals(line)) {
        return next != null;
      }
    }
    return false;
  }

  boolean says(String line) throws InterruptedException {
    return says(line, Duration.ofMinutes(2));
  }

  /** Sends SIGKILL, and hears out what it had said. */
  void kill() throws InterruptedException {
    process.toHandle().destroyForcibly(); // The process's own method would close the pipe.
    assertThat(process.waitFor()).as("the child's exit code").isEqualTo(KILLED);
    reader.join();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
