package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Times each shape at two sizes, in turns, so that a change in load meets both alike. */
public final class ScaleBenchmark {
  private static final int SMALL = 1_000;
  private static final int LARGE = 10_000;
  private static final int ROUNDS = 5;

  private ScaleBenchmark() {}

  /** Keeps its stores under {@code target}, since a temporary folder may never reach a disk. */
  public static void main(String[] args) throws IOException {
    Runtime jvm = Runtime.getRuntime();
    System.out.printf(
        "Java %s, %d cores, a heap of %d MB. Median (least to most) of %d rounds, in ms.%n",
        Runtime.version(), jvm.availableProcessors(), jvm.maxMemory() >> 20, ROUNDS);
    for (Shape shape : Shape.values()) {
      measure(shape);
    }
  }

  private static void measure(Shape shape) throws IOException {
    // Cold code would slow the small flow most, and flatter the ratio.
    millis(shape, LARGE);
    long[] small = new long[ROUNDS];
    long[] large = new long[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      small[round] = millis(shape, SMALL);
      large[round] = millis(shape, LARGE);
    }
    Arrays.sort(small);
    Arrays.sort(large);
    System.out.printf(
        Locale.ROOT,
        "%-16s  %d steps: %s  %d steps: %s  ratio: %.1f%n",
        shape,
        SMALL,
        describe(small),
        LARGE,
        describe(large),
        (double) median(large) / median(small));
  }

  private static long millis(Shape shape, int steps) throws IOException {
    Path store = Files.createTempDirectory(Path.of("target"), "store-");
    try (Writ writ = Shape.open(store)) {
      writ.awaitRecovery();
      // Otherwise a small flow would pay for the garbage of the large one before it.
      System.gc();
      long start = System.nanoTime();
      shape.run(writ, steps);
      return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    } finally {
      delete(store);
    }
  }

  private static long median(long[] sorted) {
    return sorted[sorted.length / 2];
  }

  private static String describe(long[] sorted) {
    return median(sorted) + " (" + sorted[0] + " to " + sorted[sorted.length - 1] + ")";
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
