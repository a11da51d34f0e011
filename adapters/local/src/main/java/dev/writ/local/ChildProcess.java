package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;

/**
 * A running {@link Program}, spoken to in lines of UTF-8. Thread-safe.
 *
 * <p>A pipe can be neither interrupted nor timed, so each of the three has a daemon thread, which
 * ends with the process. Callers only ever wait for those threads.
 */
public final class ChildProcess implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(2);
  private static final long SLICE_NANOS = Duration.ofMillis(100).toNanos();

  private final Process process;
  private final ProcessTree tree;
  private final Lines output;
  private final Tail errors = new Tail();
  private final Thread outputReader;
  private final Thread errorReader;
  private final ExecutorService writer;

  ChildProcess(Process process, int maxLineBytes) {
    this.process = process;
    this.tree = new ProcessTree(process.toHandle());
    this.output = new Lines(maxLineBytes);
    this.outputReader = thread("stdout", () -> output.fill(process.getInputStream()));
    this.errorReader = thread("stderr", () -> errors.fill(process.getErrorStream()));
    this.writer = Executors.newSingleThreadExecutor(task -> thread("stdin", task));
    outputReader.start();
    errorReader.start();
  }

  private Thread thread(String pipe, Runnable task) {
    Thread thread = new Thread(task, "writ-child-" + process.pid() + "-" + pipe);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Writes one line, which must hold no line feed. <b>If this throws, the process may still get the
   * line.</b>
   *
   * @throws IOException if the process has closed its input, or was stopped
   * @throws TimeoutException if the process does not take the whole line in time
   */
  public void writeLine(String line, Duration timeout)
      throws IOException, InterruptedException, TimeoutException {
    if (line.indexOf('\n') >= 0) {
      throw new WritException(ErrorCode.INVALID_USE, "A line may not hold a line feed.");
    }
    Callable<Boolean> write =
        () -> {
          process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
          process.getOutputStream().flush();
          return true;
        };
    try {
      writer.submit(write).get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | RejectedExecutionException e) {
      throw new IOException("The process no longer reads its input.", e);
    }
  }

  /**
   * The next line without its line end, or empty once the output has ended. A timeout or an
   * interrupt loses nothing: a later call gets the line.
   *
   * @throws IOException if a line is too long or not UTF-8, after which nothing more is read
   */
  public Optional<String> readLine(Duration timeout)
      throws IOException, InterruptedException, TimeoutException {
    long begunNanos = System.nanoTime();
    long aliveNanos = begunNanos;
    while (true) {
      long leftNanos = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - begunNanos);
      try {
        return output.next(Math.min(leftNanos, SLICE_NANOS));
      } catch (TimeoutException e) {
        if (leftNanos <= SLICE_NANOS) {
          throw new TimeoutException("The process wrote no line in " + timeout.toMillis() + " ms.");
        } else if (process.isAlive()) {
          aliveNanos = System.nanoTime();
          tree.observeIfDue();
        } else if (System.nanoTime() - aliveNanos > GRACE.toNanos()) {
          return Optional.empty(); // Only a leftover child holds the pipe open.
        }
      }
    }
  }

  /**
   * The last 2,000 characters of standard error. It is complete once the process is stopped.
   *
   * @param mask hides secrets before the text is cut, as {@link ToolCall#mask} does
   */
  public String errorTail(UnaryOperator<String> mask) {
    return errors.text(mask);
  }

  /** Whether the process is still running. */
  public boolean isAlive() {
    return process.isAlive();
  }

  /** The exit code, once there is one. An end by a signal is 128 plus its number. */
  public OptionalInt exitCode() {
    return process.isAlive() ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
  }

  /** The operating system's id of the process. */
  public long pid() {
    return process.pid();
  }

  /**
   * Closes the input and waits, asks the process and its descendants to terminate and waits again,
   * and then kills those that are left. An interrupt, which is kept, cuts both waits short.
   * Stopping twice is harmless.
   *
   * @param grace the length of each wait
   */
  public synchronized void stop(Duration grace) {
    if (writer.isShutdown()) {
      return;
    }
    tree.observe();
    writer.execute(this::closeInput);
    writer.shutdown();
    long graceNanos = TimeUnit.NANOSECONDS.convert(grace);
    boolean interrupted = false;
    try {
      if (graceNanos > 0 && !process.waitFor(graceNanos, TimeUnit.NANOSECONDS)) {
        tree.terminate();
        process.waitFor(graceNanos, TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    interrupted |= Thread.interrupted();
    tree.end();
    outputReader.interrupt();
    try {
      process.waitFor(GRACE.toMillis(), TimeUnit.MILLISECONDS);
      errorReader.join(GRACE.toMillis());
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException expected) {
      // The process has closed its end already.
    }
  }

  /** {@linkplain #stop Stops} the process, with waits of two seconds. */
  @Override
  public void close() {
    stop(GRACE);
  }
}
