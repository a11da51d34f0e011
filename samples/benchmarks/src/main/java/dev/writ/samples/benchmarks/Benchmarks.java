package dev.writ.samples.benchmarks;

import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Measures rows, each suite in a new JVM, and writes {@code target/results.json}. A missed target
 * is reported; only work that went wrong fails the command. It reads these system properties:
 *
 * <ul>
 *   <li>{@code bench.rows}: names with commas between them, in place of the usual rows.
 *   <li>{@code bench.scale}: a fraction that multiplies durations and sizes, for a quick look.
 *   <li>{@code bench.peer}: {@code false} leaves out DBOS and the ratios to it, for profiling.
 *   <li>{@code bench.connections}: the size of each side's pool.
 *   <li>{@code bench.keep}: a folder in which large stores are filled once and then reused.
 *   <li>{@code bench.jvm}: options for the measuring JVMs, with spaces between them.
 *   <li>{@code bench.jar}: the command line's {@code writ.jar}.
 * </ul>
 */
public final class Benchmarks {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private Benchmarks() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws IOException, InterruptedException {
    List<Row> rows = Row.named(System.getProperty("bench.rows", ""));
    boolean whole = Bench.scale() == 1;
    String disk = Files.getFileStore(Path.of(System.getProperty("java.io.tmpdir"))).type();
    if (whole && disk.equals("tmpfs")) {
      throw new IllegalStateException(
          "The temporary folder is in memory, where a sync costs nothing. Set -Djava.io.tmpdir to a folder on a disk.");
    }
    System.out.printf(
        "Java %s, %d cores, %s on %s. Each line is a median (least to most).%n",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.name"),
        disk);
    Path file = Path.of("target", whole ? "results.json" : "results-short.json");
    Files.createDirectories(file.getParent());
    Files.deleteIfExists(file);
    Map<String, JsonValue> measured = new HashMap<>();
    List<Suite> failed = new ArrayList<>();
    for (Suite suite : rows.stream().map(Row::suite).distinct().toList()) {
      System.out.printf("%n%s%n", suite.name().toLowerCase(Locale.ROOT));
      fork(suite, rows.stream().filter(row -> row.suite() == suite).toList())
          .ifPresentOrElse(figures -> measured.putAll(figures.members()), () -> failed.add(suite));
    }
    report(rows, measured, whole, file);
    if (!failed.isEmpty()) {
      throw new IllegalStateException("These suites failed, as printed above: " + failed);
    }
  }

  private static Optional<JsonObject> fork(Suite suite, List<Row> rows)
      throws IOException, InterruptedException {
    Path figures = Files.createTempFile("writ-bench", ".json");
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA,
                "-Xms" + suite.heapMegabytes + "m",
                "-Xmx" + suite.heapMegabytes + "m",
                "--enable-native-access=ALL-UNNAMED"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("bench.") || name.equals("java.io.tmpdir"))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    Stream.of(System.getProperty("bench.jvm", "").split(" ", -1))
        .filter(option -> !option.isEmpty())
        .forEach(command::add);
    command.addAll(List.of("-classpath", System.getProperty("java.class.path")));
    command.addAll(List.of(Bench.class.getName(), Row.names(rows), figures.toString()));
    try {
      return new ProcessBuilder(command).inheritIO().start().waitFor() == 0
          ? Optional.of(Json.parse(Files.readString(figures)).asObject())
          : Optional.empty();
    } finally {
      Files.delete(figures);
    }
  }

  private static void report(
      List<Row> rows, Map<String, JsonValue> measured, boolean whole, Path file)
      throws IOException {
    System.out.println();
    List<JsonObject> results = new ArrayList<>();
    for (Row row : rows) {
      if (measured.get(row.name()) instanceof JsonNumber number) {
        double figure = number.value().doubleValue();
        System.out.printf(
            "%-16s %8s %-40s %s%n",
            row.name(), Sample.figure(figure), row.unit(), whole ? row.verdict(figure) : "");
        results.add(Json.object().with("name", row.name()).with("measured", number));
      }
    }
    Files.writeString(file, Json.from(results) + "\n");
    System.out.println("Written to " + file.toAbsolutePath());
  }
}
