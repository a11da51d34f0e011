package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;

/** The heap of a runtime whose runs all wait for approval, and of the next one on its store. */
final class WaitingBenchmark {
  private static final Flow FLOW = Shape.CHAIN_OF_WRITES.flow(1);

  /** Idle threads of pools, which many callers at once left behind. */
  private static final int MOST_THREADS = 500;

  private WaitingBenchmark() {}

  static void measure(Bench bench) throws Exception {
    int runs = Bench.size(100_000);
    Path store = bench.folder();
    try (Writ writ = open(store)) {
      Bench.Work starting =
          () -> Load.each(runs + 1, i -> writ.start(FLOW, RunId.of("r" + i), Map.of()).await());
      Bench.show("starting " + runs + " runs", Bench.millis(starting) / 1000, "s");
      approve(writ, RunId.of("r" + runs));
      bench.record("waiting", heap(writ, runs));
    }
    if (bench.wants("restart")) {
      try (Writ writ = open(store)) {
        Bench.Work recovering =
            () -> Bench.expect("Unreadable runs", Map.of(), writ.awaitRecovery());
        Bench.show("recovering them", Bench.millis(recovering) / 1000, "s");
        bench.record("restart", heap(writ, runs));
        approve(writ, RunId.of("r0"));
      }
    }
  }

  private static Writ open(Path store) {
    return Writ.builder()
        .store(DuckDbStore.open(store))
        .policy(Policy.builder().ask("tool:write").build())
        .register(Shape.TOOLS)
        .build();
  }

  private static void approve(Writ writ, RunId id) {
    Run run = writ.approve(writ.run(id).approvals().get(0).id(), "bench").await();
    Bench.expect("The output of an approved run", 1, Shape.count(run));
  }

  /** All that is live after a full collection, in MB. DuckDB's own memory is outside the heap. */
  private static double heap(Writ writ, int runs) {
    Bench.expect("Runs waiting", runs, WritSide.count(writ, RunStatus.WAITING));
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();
    if (Bench.show("in the JVM", threads, "threads") > MOST_THREADS) {
      throw new IllegalStateException("Waiting runs hold threads.");
    }
    System.gc();
    return (double) ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
  }
}
