package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Times the requests that the console's pages make, on a store with 100,000 runs and one of 10,000
 * steps. A page draws only what one reply holds, so a browser's share does not grow with the store.
 */
final class ConsoleBenchmark {
  private static final int ROUNDS = 21;
  private static final int PAGE = 50;

  private final int runs = Bench.size(100_000);
  private final int steps = Bench.size(10_000);
  private final String token = UUID.randomUUID().toString();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private ConsoleBenchmark() {}

  static void measure(Bench bench) throws Exception {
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
          try (WritServer server = serve(writ)) {
            get(server, "me");
            return Bench.millis(() -> overview(server));
          }
        };
    Bench.show("the long run, in a cold JVM", view.run(), "ms");
    return Bench.show("the long run, first view", Bench.inTurns(7, List.of(view)).get(0), "ms");
  }

  private void overview(WritServer server) throws Exception {
    JsonObject counts = get(server, "runs/long/overview").get("counts").asObject();
    Bench.expect("Steps of the long run", steps, counts.get("steps"));
    Bench.expect("Steps of its graph", steps, get(server, "runs/long/graph?limit=48").get("total"));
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
    try (WritServer server = serve(writ)) {
      for (String page : pages) {
        String path = page + "limit=" + PAGE;
        Bench.Work view =
            () -> {
              if (path.startsWith("runs/long/")) {
                get(server, "runs/long/overview");
              }
              Bench.expect(path, PAGE, get(server, path).get(list).asList().size());
            };
        List<Bench.Trial> trial = List.of(() -> Bench.millis(view));
        Bench.inTurns(ROUNDS, trial);
        slowest = Math.max(slowest, Bench.show(path, Bench.inTurns(ROUNDS, trial).get(0), "ms"));
      }
    }
    return slowest;
  }

  private WritServer serve(Writ writ) {
    return WritServer.builder(writ)
        .port(0)
        .requestsPerSecond(100_000)
        .token(token, Caller.of("bench", Role.VIEWER))
        .start();
  }

  private JsonObject get(WritServer server, String path) throws Exception {
    HttpResponse<String> reply =
        client.send(
            HttpRequest.newBuilder(URI.create(server.uri() + "/api/v1/" + path))
                .header("Authorization", "Bearer " + token)
                .build(),
            HttpResponse.BodyHandlers.ofString());
    Bench.expect("The status of " + path, 200, reply.statusCode());
    return Json.parse(reply.body()).asObject();
  }
}
