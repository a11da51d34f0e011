package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.run.RunId;
import dev.writ.tool.EffectKind;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;

/**
 * A real second JVM that runs {@link ThreeWrites} until it is killed: its handle and its program.
 */
final class DoomedHost implements AutoCloseable {
  private static final String HELD = "held ";
  private static final int MAX_RUNS = 1000;

  private final Process process;
  private final List<String> lines = new ArrayList<>();

  private DoomedHost(Path folder, EffectKind kind, List<String> points) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                // A killed JVM leaves the native library behind.
                "-Djava.io.tmpdir=" + Files.createTempDirectory(folder, "tmp"),
                "-cp",
                System.getProperty("java.class.path"),
                DoomedHost.class.getName(),
                folder.toString(),
                kind.name()));
    command.addAll(points);
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /**
   * Holds one run at each point, with the point's name as its id, and then kills the JVM. Returns
   * what the JVM printed, which includes every event that its listener heard.
   */
  static List<String> killAt(Path folder, EffectKind kind, List<String> points) throws IOException {
    try (DoomedHost host = new DoomedHost(folder, kind, points)) {
      return host.killAfter(points.size(), line -> line.startsWith(HELD));
    }
  }

  /** Lets runs r0, r1 and so on go at full speed, and kills the JVM after that many events. */
  static List<String> killAfterEvents(Path folder, EffectKind kind, int events) throws IOException {
    try (DoomedHost host = new DoomedHost(folder, kind, List.of())) {
      return host.killAfter(events, line -> true);
    }
  }

  private List<String> killAfter(int count, Predicate<String> counts) throws IOException {
    BufferedReader output = process.inputReader();
    for (int seen = 0; seen < count; ) {
      String line = requireNonNull(output.readLine(), "The child ended before it was killed");
      lines.add(line);
      seen += counts.test(line) ? 1 : 0;
    }
    // Unlike the process's own method, the handle's leaves the rest of the output readable.
    process.toHandle().destroyForcibly();
    process.onExit().join();
    output.lines().forEach(lines::add);
    return lines;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    ThreeWrites writes = new ThreeWrites(Path.of(args[0]), EffectKind.valueOf(args[1]));
    Writ writ = new CrashPoints(writes, DoomedHost::holdAtItsPoint).open(System.out::println);
    List<String> points = List.of(args).subList(2, args.length);
    // A run that is held in its first append holds its caller too.
    points.forEach(
        point -> new Thread(() -> writ.start(ThreeWrites.FLOW, RunId.of(point), Map.of())).start());
    for (int i = 0; points.isEmpty() && i < MAX_RUNS; i++) {
      writ.start(ThreeWrites.FLOW, RunId.of("r" + i), Map.of()).await();
    }
    System.in.read(); // Ends only if the test's JVM has died.
    Runtime.getRuntime().halt(1);
  }

  private static boolean holdAtItsPoint(RunId run, String point) {
    if (run.value().equals(point)) {
      System.out.println(HELD + point);
      new Semaphore(0).acquireUninterruptibly();
    }
    return false;
  }
}
