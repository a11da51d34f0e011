package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Times the requests that the console's pages make, on a store with 100,000 runs and one of 10,000
 * steps. A page draws only what one reply holds, so a browser's share does not grow with the store.
 */
final class ConsoleBenchmark {
  private static final int ROUNDS = 21;
  private static final int PAGE = 50;

  private final int runs = Bench.size(100_000);
  private final int steps = Bench.size(10_000);

  private ConsoleBenchmark() {}

  static void measure(Bench bench) throws Exception {
    InboxBenchmark.measure(bench);
    if (!bench.wants("console-list", "console-first", "console-run")) {
      return;
    }
    ConsoleBenchmark console = new ConsoleBenchmark();
    try (Writ writ = Shape.open(bench.filled("runs-" + console.runs, console::fill))) {
      writ.awaitRecovery();
      if (bench.wants("console-list")) {
        bench.record("console-list", console.lists(writ));
      }
      if (bench.wants("console-first")) {
        bench.record("console-first", console.firstViews(writ));
      }
      if (bench.wants("console-run")) {
        bench.record("console-run", console.laterViews(writ));
      }
    }
  }

  private void fill(Path folder) {
    Flow tiny = Shape.CHAIN_OF_READS.flow(1);
    try (Writ writ = Shape.open(folder)) {
      Load.each(runs, i -> writ.start(tiny, RunId.of("r" + i), Map.of()).await());
      writ.start(Shape.CHAIN_OF_READS.flow(steps), RunId.of("long"), Map.of()).await();
      Bench.expect("Runs stored", runs + 1, WritSide.count(writ, RunStatus.SUCCEEDED));
    }
  }

  private double lists(Writ writ) throws Exception {
    Instant middle = writ.run(RunId.of("r" + runs / 2)).events().get(0).time();
    return slowest(
        writ,
        "runs",
        "runs?",
        "runs?status=succeeded&flow=chain&",
        "runs?after=" + middle.toEpochMilli() + ".r" + runs / 2 + "&");
  }

  /** Each is from a new server, which has to read and verify the run's whole journal. */
  private double firstViews(Writ writ) throws Exception {
    Bench.Trial view =
        () -> {
          try (Console server = new Console(writ)) {
            server.get("me");
            return Bench.millis(() -> overview(server));
          }
        };
    Bench.show("the long run, in a cold JVM", view.run(), "ms");
    return Bench.show("the long run, first view", Bench.inTurns(7, List.of(view)).get(0), "ms");
  }

  private void overview(Console server) throws Exception {
    JsonObject counts = server.get("runs/long/overview").get("counts").asObject();
    Bench.expect("Steps of the long run", steps, counts.get("steps"));
    Bench.expect("Steps of its graph", steps, server.get("runs/long/graph?limit=48").get("total"));
  }

  private double laterViews(Writ writ) throws Exception {
    return slowest(
        writ,
        "items",
        "runs/long/graph?",
        "runs/long/steps?offset=" + (steps - PAGE) + "&",
        "runs/long/effects?",
        "runs/long/events?offset=" + 2 * steps + "&");
  }

  private double slowest(Writ writ, String list, String... pages) throws Exception {
    double slowest = 0;
    try (Console server = new Console(writ)) {
      for (String page : pages) {
        String path = page + "limit=" + PAGE;
        Bench.Work view =
            () -> {
              if (path.startsWith("runs/long/")) {
                server.get("runs/long/overview");
              }
              Bench.expect(path, PAGE, server.get(path).get(list).asList().size());
            };
        List<Bench.Trial> trial = List.of(() -> Bench.millis(view));
        Bench.inTurns(ROUNDS, trial);
        slowest = Math.max(slowest, Bench.show(path, Bench.inTurns(ROUNDS, trial).get(0), "ms"));
      }
    }
    return slowest;
  }
}
