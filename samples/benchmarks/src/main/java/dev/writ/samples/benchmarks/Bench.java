package dev.writ.samples.benchmarks;

import dev.writ.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a suite works with: the chosen rows, its sizes and folders, and a place for its figures. */
final class Bench {
  private final List<Row> rows;
  private final Path scratch;
  private final Map<String, Double> figures = new HashMap<>();

  /** Work that gives one figure each time. */
  interface Trial {
    double run() throws Exception;
  }

  /** Work that is only timed. */
  interface Work {
    void run() throws Exception;
  }

  private Bench(List<Row> rows, Path scratch) {
    this.rows = rows;
    this.scratch = scratch;
  }

  /** Measures the named rows in this JVM. A second argument names a file for the figures. */
  public static void main(String[] args) throws Exception {
    // Hibernate Validator would otherwise announce itself through java.util.logging.
    System.setProperty("org.jboss.logging.provider", "slf4j");
    Bench bench = new Bench(Row.named(args[0]), Files.createTempDirectory("writ-bench"));
    try {
      for (Suite suite : bench.rows.stream().map(Row::suite).distinct().toList()) {
        suite.measure(bench);
      }
    } finally {
      delete(bench.scratch);
    }
    if (args.length > 1) {
      Files.writeString(Path.of(args[1]), Json.from(bench.figures).toString());
    }
  }

  static double scale() {
    String text = System.getProperty("bench.scale", "1");
    if (!text.matches("1|0?\\.0*[1-9]\\d*")) {
      throw new IllegalArgumentException(
          "bench.scale is 1 or a fraction such as 0.1, not '" + text + "'.");
    }
    return Double.parseDouble(text);
  }

  static int size(int whole) {
    return (int) Math.ceil(whole * scale());
  }

  static Duration seconds(int whole) {
    return Duration.ofMillis(size(whole * 1000));
  }

  boolean wants(String... names) {
    return rows.stream().map(Row::name).anyMatch(List.of(names)::contains);
  }

  /** A new folder. It is on the disk that PostgreSQL's data is on. */
  Path folder() throws IOException {
    return Files.createTempDirectory(scratch, "");
  }

  /** A folder that has been filled, now or, under {@code bench.keep}, by an earlier command. */
  Path filled(String name, Consumer<Path> filler) throws Exception {
    String keep = System.getProperty("bench.keep", "");
    Path folder = Files.createDirectories(keep.isEmpty() ? scratch : Path.of(keep)).resolve(name);
    if (!Files.exists(folder)) {
      Path partial = Files.createTempDirectory(folder.getParent(), name + "-partial");
      show("filling " + name, millis(() -> filler.accept(partial)) / 1000, "s");
      Files.move(partial, folder);
    }
    return folder;
  }

  void record(String row, double measured) {
    if (wants(row)) {
      figures.put(row, measured);
      show("= " + row, measured, Row.named(row).get(0).unit());
    }
  }

  /** Runs each trial once in every round, so that a change in the machine meets them all alike. */
  static List<Sample> inTurns(int rounds, List<Trial> trials) throws Exception {
    double[][] values = new double[trials.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int trial = 0; trial < trials.size(); trial++) {
        values[trial][round] = trials.get(trial).run();
      }
    }
    return Stream.of(values).map(Sample::new).toList();
  }

  /** How many times the processor the larger trial takes, by the medians of seven rounds. */
  static double growth(String work, Trial small, Trial large) throws Exception {
    inTurns(1, List.of(small, large));
    List<Sample> millis = inTurns(7, List.of(small, large));
    double base = show(work + ", smaller", millis.get(0), "ms of processor");
    return show(work + ", larger", millis.get(1), "ms of processor") / base;
  }

  /** Of this whole process so far. */
  static double processorMillis() {
    return (double) ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }

  static double millis(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  /** Prints a sample and returns its median. */
  static double show(String label, Sample sample, String unit) {
    System.out.printf("  %-48s %s %s%n", label, sample, unit);
    return sample.median();
  }

  static double show(String label, double value, String unit) {
    return show(label, new Sample(value), unit);
  }

  /** Work that was left undone would be quick, so every suite counts what it did. */
  static void expect(String what, Object expected, Object found) {
    if (!expected.toString().equals(found.toString())) {
      throw new IllegalStateException(what + ": expected " + expected + ", found " + found + ".");
    }
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
