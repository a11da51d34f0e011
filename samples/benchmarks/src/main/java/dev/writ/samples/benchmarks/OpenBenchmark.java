package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Opening a store, building a runtime on it and reading one run, at two sizes of the store. */
final class OpenBenchmark {
  private static final int ROUNDS = 15;
  private static final Flow FLOW = Shape.CHAIN_OF_READS.flow(Side.STEPS);

  private OpenBenchmark() {}

  static void measure(Bench bench) throws Exception {
    int eventsOfRun;
    try (Writ writ = Shape.open(bench.folder())) {
      eventsOfRun = Shape.run(writ, FLOW, Side.STEPS).events().size();
    }
    int small = Bench.size(100_000);
    int large = Bench.size(1_000_000);
    List<Bench.Trial> trials =
        List.of(opening(bench, small, eventsOfRun), opening(bench, large, eventsOfRun));
    Bench.inTurns(ROUNDS, trials);
    List<Sample> millis = Bench.inTurns(ROUNDS, trials);
    double base = Bench.show(small + " events", millis.get(0), "ms");
    bench.record("open", Bench.show(large + " events", millis.get(1), "ms") / base);
  }

  private static Bench.Trial opening(Bench bench, int events, int eventsOfRun) throws Exception {
    int runs = (events + eventsOfRun - 1) / eventsOfRun;
    Path store = bench.filled("events-" + events, folder -> fill(folder, runs));
    SplittableRandom random = new SplittableRandom(events);
    return () -> {
      RunId id = RunId.of("r" + random.nextInt(runs));
      long start = System.nanoTime();
      try (Writ writ = Shape.open(store)) {
        Bench.expect("Unreadable runs", Map.of(), writ.awaitRecovery());
        Bench.expect("Events read", eventsOfRun, writ.run(id).events().size());
        return (System.nanoTime() - start) / 1e6;
      }
    };
  }

  private static void fill(Path folder, int runs) {
    try (Writ writ = Shape.open(folder)) {
      Load.each(runs, i -> writ.start(FLOW, RunId.of("r" + i), Map.of()).await());
      Bench.expect("Runs stored", runs, WritSide.count(writ, RunStatus.SUCCEEDED));
    }
  }
}
