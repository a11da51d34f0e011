package dev.writ.samples.benchmarks;

/** Rows that share their set-up, and a JVM of their own with this heap. */
enum Suite {
  STEPS(2048),
  REPLAY(1024),
  HISTORY(1024),
  OPEN(1024),
  WAITING(2048),
  PLAN(256),
  SCALE(256),
  COLD(2048),
  GROWTH(1024),
  MEMORY(1024),
  CONSOLE(2048),
  METERS(256),
  HOOK(256),
  GUARD(256);

  final int heapMegabytes;

  Suite(int heapMegabytes) {
    this.heapMegabytes = heapMegabytes;
  }

  void measure(Bench bench) throws Exception {
    switch (this) {
      case STEPS -> StepsBenchmark.measure(bench);
      case REPLAY -> ReplayBenchmark.measure(bench);
      case HISTORY -> HistoryBenchmark.measure(bench);
      case OPEN -> OpenBenchmark.measure(bench);
      case WAITING -> WaitingBenchmark.measure(bench);
      case PLAN -> PlanBenchmark.measure(bench);
      case SCALE -> ScaleBenchmark.measure(bench);
      case GROWTH -> GrowthBenchmark.measure(bench);
      case COLD -> ColdBenchmark.measure(bench);
      case MEMORY -> MemoryBenchmark.measure(bench);
      case CONSOLE -> ConsoleBenchmark.measure(bench);
      case METERS -> MeterBenchmark.measure(bench);
      case HOOK -> HookBenchmark.measure(bench);
      case GUARD -> GuardBenchmark.measure(bench);
    }
  }
}
