package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a store that has just been opened costs: to read a run with large results, and to start
 * among waiting runs.
 */
final class ColdBenchmark {

  private static final RunId LARGE = RunId.of("large");
  private static final RunId SMALL = RunId.of("small");

  /** The processor's clock ticks in hundredths of a second, so short work is repeated. */
  private static final int SMALL_READS = 100;

  private static final Flow ASK = Shape.CHAIN_OF_WRITES.flow(1);
  private static final Flow REMIND =
      Flow.parse(
          "{writ: 1, name: remind, steps: [{id: s, uses: sleep, with: {for: 1h}}, {id: r, needs: [s], uses: ring, with: 0}]}");

  private ColdBenchmark() {}

  static void measure(Bench bench) throws Exception {
    if (bench.wants("cold-read", "cold-beside")) {
      Path few = pages(bench, Bench.size(300));
      Path many = pages(bench, Bench.size(3000));
      bench.record(
          "cold-read",
          Bench.growth("reading the large run", reading(few, LARGE, 1), reading(many, LARGE, 1)));
      bench.record(
          "cold-beside",
          Bench.growth(
              "reading the small run " + SMALL_READS + " times",
              reading(few, SMALL, SMALL_READS),
              reading(many, SMALL, SMALL_READS)));
    }
    if (bench.wants("cold-start", "cold-timer")) {
      List<Double> delays = new ArrayList<>();
      bench.record(
          "cold-start",
          Bench.growth(
              "starting",
              starting(bench, Bench.size(10_000), new ArrayList<>()),
              starting(bench, Bench.size(100_000), delays)));
      bench.record("cold-timer", Collections.max(delays));
    }
  }

  /**
   * A store with a run that read that many pages of about 20 KB, and a run of one step after it.
   */
  private static Path pages(Bench bench, int pages) throws Exception {
    Tool<Integer> page =
        Tool.read(
            "page",
            Integer.class,
            n ->
                IntStream.range(0, 80)
                    .mapToObj(part -> Notes.text(80 * n + part))
                    .collect(Collectors.joining(" ")));
    Flow.Builder flow = Flow.builder("pages");
    IntStream.range(0, pages).forEach(n -> flow.step("p" + n, "page", step -> step.with(n)));
    return bench.filled(
        "pages-" + pages,
        folder -> {
          try (Writ writ =
              Writ.builder().store(DuckDbStore.open(folder)).register(Shape.TOOLS, page).build()) {
            Bench.expect(
                "The large run",
                RunStatus.SUCCEEDED,
                writ.start(flow.build(), LARGE, Map.of()).await().status());
            Bench.expect(
                "The small run",
                1,
                Shape.count(writ.start(Shape.CHAIN_OF_READS.flow(1), SMALL, Map.of()).await()));
          }
        });
  }

  private static Bench.Trial reading(Path folder, RunId run, int times) {
    return () -> {
      try (Store store = DuckDbStore.open(folder)) {
        double before = Bench.processorMillis();
        for (int i = 0; i < times; i++) {
          Bench.expect(
              "Nothing was read", false, store.journal().read(Tenant.DEFAULT, run).isEmpty());
        }
        return Bench.processorMillis() - before;
      }
    };
  }

  /** Each trial sets a timer, closes the store, and opens it again when the timer is overdue. */
  private static Bench.Trial starting(Bench bench, int runs, List<Double> delays) throws Exception {
    Path store =
        bench.filled(
            "approvals-" + runs,
            folder -> {
              try (Writ writ = open(folder, Duration.ZERO, new CountDownLatch(1))) {
                Load.each(runs, i -> writ.start(ASK, RunId.of("r" + i), Map.of()).await());
                Bench.expect("Runs waiting", runs, WritSide.count(writ, RunStatus.WAITING));
              }
            });
    return () -> {
      CountDownLatch rung = new CountDownLatch(1);
      RunId reminder = RunId.random();
      try (Writ writ = open(store, Duration.ZERO, rung)) {
        Bench.expect(
            "The reminder",
            RunStatus.WAITING,
            writ.start(REMIND, reminder, Map.of()).await().status());
      }
      double before = Bench.processorMillis();
      long opening = System.nanoTime();
      try (Writ writ = open(store, Duration.ofHours(2), rung)) {
        Bench.expect("The timer fired", true, rung.await(10, TimeUnit.MINUTES));
        delays.add((System.nanoTime() - opening) / 1e6);
        Bench.expect("Unreadable runs", Map.of(), writ.awaitRecovery());
        Bench.expect("The reminder", RunStatus.SUCCEEDED, writ.run(reminder).await().status());
        return Bench.processorMillis() - before;
      }
    };
  }

  private static Writ open(Path store, Duration later, CountDownLatch rung) {
    Tool<Integer> ring =
        Tool.read(
            "ring",
            Integer.class,
            number -> {
              rung.countDown();
              return number;
            });
    return Writ.builder()
        .store(DuckDbStore.open(store))
        .clock(Clock.offset(Clock.systemUTC(), later))
        .policy(Policy.builder().ask("tool:write").build())
        .register(Shape.TOOLS, ring)
        .build();
  }
}
