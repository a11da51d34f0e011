package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import java.util.List;

/** Times each shape of flow at two sizes, each time in a new store. */
final class ScaleBenchmark {
  private static final int ROUNDS = 5;

  private ScaleBenchmark() {}

  static void measure(Bench bench) throws Exception {
    measure(bench, "scale-reads", Shape.CHAIN_OF_READS);
    measure(bench, "scale-foreach", Shape.FOREACH_OF_READS);
    measure(bench, "scale-writes", Shape.CHAIN_OF_WRITES);
  }

  private static void measure(Bench bench, String row, Shape shape) throws Exception {
    if (!bench.wants(row)) {
      return;
    }
    int small = Bench.size(1_000);
    int large = 10 * small;
    // Cold code would slow the small flow most, and flatter the ratio.
    millis(bench, shape, large);
    List<Sample> millis =
        Bench.inTurns(
            ROUNDS, List.of(() -> millis(bench, shape, small), () -> millis(bench, shape, large)));
    double base = Bench.show(small + " steps", millis.get(0), "ms");
    bench.record(row, Bench.show(large + " steps", millis.get(1), "ms") / base);
  }

  private static double millis(Bench bench, Shape shape, int steps) throws Exception {
    try (Writ writ = Shape.open(bench.folder())) {
      writ.awaitRecovery();
      // Otherwise a small flow would pay for the garbage of the large one before it.
      System.gc();
      return Bench.millis(() -> shape.run(writ, steps));
    }
  }
}
