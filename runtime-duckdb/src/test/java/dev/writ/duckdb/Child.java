package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.read;
import static dev.writ.duckdb.Fixtures.run;
import static java.util.Objects.requireNonNull;

import dev.writ.error.WritException;
import dev.writ.spi.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A real second JVM that uses a store: the handle for tests, and the program that it runs. */
final class Child implements AutoCloseable {
  private static final int WRITERS = 8;

  private final Process process;
  private final BufferedReader output;

  /** Takes a temporary folder of its own, because a killed JVM leaves the native library behind. */
  Child(Path tmpdir, String task, Path folder) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + tmpdir,
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                task,
                folder.toString(),
                "--password=hunter2")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    output = process.inputReader();
  }

  long pid() {
    return process.pid();
  }

  String line() throws IOException {
    return requireNonNull(output.readLine(), "The child ended early");
  }

  /** The rest of its output, once it has ended. */
  List<String> rest() {
    return output.lines().toList();
  }

  /**
   * Kills it outright. Unlike the process's own method, the handle's leaves its output readable.
   */
  void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[1]);
    switch (args[0]) {
      case "try-twice" -> {
        tryToOpen(folder);
        tryToOpen(folder);
      }
      case "halt" -> {
        DuckDbStore.open(folder);
        Runtime.getRuntime().halt(1);
      }

      case "hold" -> {
        try (Store store = DuckDbStore.open(folder)) {
          store.journal().append(run("r1"), entries(1, 3));
          System.out.println("holding");
          System.in.read();
        }
      }
      case "append" -> appendUntilKilled(DuckDbStore.open(folder));
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void tryToOpen(Path folder) {
    try {
      DuckDbStore.open(folder).close();
      System.out.println("opened");
    } catch (WritException e) {
      System.out.println(e.failure());
    }
  }

  /** Appends three entries at a time, and prints each acknowledgement as "RUN LAST". */
  private static void appendUntilKilled(Store store) throws IOException {
    for (int i = 0; i < WRITERS; i++) {
      String id = "r" + i;
      new Thread(
              () -> {
                for (long last = read(store, id).size() + 3; ; last += 3) {
                  store.journal().append(run(id), entries(last - 2, last));
                  System.out.println(id + " " + last);
                }
              })
          .start();
    }
    System.in.read(); // Ends only if the test's JVM has died.
    Runtime.getRuntime().halt(1);
  }
}
