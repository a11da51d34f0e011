package dev.writ.temporal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.RunId;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** A node in a JVM of its own: the handle for tests, and the program that it runs. */
final class WorkerJvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  /** Two payments that a worker is in the middle of. */
  record Held(RunId unwritten, RunId written) {}

  /** A worker that stalls holds its tenth payment before the write, and its eleventh after it. */
  WorkerJvm(String url, String temporal, boolean stalls) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                WorkerJvm.class.getName(),
                url,
                temporal,
                String.valueOf(stalls))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    output = process.inputReader();
  }

  long pid() {
    return process.pid();
  }

  void awaitReady() throws IOException {
    assertThat(output.readLine()).isEqualTo("ready");
  }

  Held awaitStall() throws IOException {
    Map<String, RunId> held = new HashMap<>();
    while (held.size() < 2) {
      String[] words = requireNonNull(output.readLine(), "The worker ended early").split(" ");
      held.put(words[0], RunId.of(words[1]));
    }
    return new Held(held.get("unwritten"), held.get("written"));
  }

  void freeze() throws IOException, InterruptedException {
    signal("STOP");
  }

  /** Lets the process, and the payments that it holds, go on. */
  void thaw() throws IOException, InterruptedException {
    signal("CONT");
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }

  private void signal(String name) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().waitFor())
        .isZero();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  public static void main(String[] args) throws IOException {
    CountDownLatch released = new CountDownLatch(Boolean.parseBoolean(args[2]) ? 1 : 0);
    new Shop(
        args[0],
        args[1],
        true,
        (payment, written, order) -> {
          if (payment == (written ? 11 : 10)) {
            System.out.println((written ? "written " : "unwritten ") + order);
            released.await();
          }
        });
    System.out.println("ready");
    while (System.in.read() >= 0) {
      released.countDown();
    }
    Runtime.getRuntime().halt(1); // The test's JVM has died.
  }
}
