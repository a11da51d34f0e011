package dev.writ.samples.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * Times the inbox and the search over HTTP, with 1,000 and with 100,000 waiting runs. The oldest
 * runs, which the inbox reads, are real. The others are copies of them under new ids and contexts,
 * appended straight to the journal, which is much quicker than running them.
 */
final class InboxBenchmark {
  private static final int REAL = 200;
  private static final int ROUNDS = 41;

  /** This many runs, spread over the whole store, share the customer and the id that are sought. */
  private static final int SOUGHT = 50;

  private static final List<Flow> FLOWS =
      List.of(flow("refund", "finance"), flow("order", "legal"));

  /** A request, and how many runs it must report for a store of some size. */
  private record Request(String path, int listed, IntUnaryOperator total) {}

  private static final List<Request> INBOX =
      List.of(
          new Request("inbox?limit=25", 25, runs -> runs),
          new Request("inbox?limit=25&role=legal", 25, runs -> runs / 2),
          new Request("inbox?limit=25&flow=order", 25, runs -> runs / 2),
          new Request("inbox?limit=25&kind=approval", 25, runs -> runs));

  private static final List<Request> SEARCH =
      List.of(
          new Request("runs?limit=50&id=c", SOUGHT, runs -> 0),
          new Request("runs?limit=50&id=c7-", SOUGHT, runs -> 0),
          new Request(
              "runs?limit=50&context=" + URLEncoder.encode("{\"customer\":\"c7\"}", UTF_8),
              SOUGHT,
              runs -> 0));

  private InboxBenchmark() {}

  private static Flow flow(String name, String role) {
    return Flow.parse(
        """
        writ: 1
        name: %s
        policy: {ask: [{tool: write, role: %s}]}
        steps: [{id: write, uses: write, with: 0}]
        """
            .formatted(name, role));
  }

  static void measure(Bench bench) throws Exception {
    List<Integer> sizes = List.of(1000, Math.max(2, Bench.size(100)) * 1000);
    try (Postgres postgres = new Postgres()) {
      for (String kind : List.of("duckdb", "postgres")) {
        if (bench.wants("console-inbox-" + kind, "console-search-" + kind)) {
          List<Store> stores = new ArrayList<>();
          for (int runs : sizes) {
            stores.add(kind.equals("duckdb") ? duckDb(bench, runs) : postgres(postgres, runs));
          }
          try (Store smaller = stores.get(0);
              Store larger = stores.get(1);
              Writ small = open(smaller);
              Writ large = open(larger);
              Console few = new Console(small);
              Console many = new Console(large)) {
            small.awaitRecovery();
            large.awaitRecovery();
            bench.record("console-inbox-" + kind, worst(INBOX, few, many, sizes));
            bench.record("console-search-" + kind, worst(SEARCH, few, many, sizes));
          }
        }
      }
    }
  }

  private static Store duckDb(Bench bench, int runs) throws Exception {
    return DuckDbStore.open(
        bench.filled("waiting-" + runs, folder -> fill(DuckDbStore.open(folder), runs)));
  }

  private static Store postgres(Postgres server, int runs) throws Exception {
    DataSource database = server.newDatabase();
    Bench.Work filling = () -> fill(PostgresStore.open(database), runs);
    Bench.show("filling " + runs, Bench.millis(filling) / 1000, "s");
    Postgres.settle(database);
    return PostgresStore.open(database);
  }

  private static Writ open(Store store) {
    return Writ.builder().store(store).register(Shape.TOOLS).build();
  }

  private static void fill(Store store, int runs) {
    int customers = runs / SOUGHT;
    try (store;
        Writ writ = open(store)) {
      Load.each(
          REAL,
          i ->
              writ.start(
                      RunRequest.of(FLOWS.get(i % 2), id(i, customers))
                          .context(Map.of("customer", "c" + i % customers)))
                  .await());
      List<RunSummary> models =
          Stream.of("refund", "order")
              .map(flow -> writ.list(RunQuery.all().flow(flow)).get(0))
              .toList();
      List<List<Entry>> entries =
          models.stream().map(run -> store.journal().read(run.tenant(), run.id())).toList();
      Instant now = Instant.now();
      Load.each(
          runs - REAL,
          i -> {
            RunSummary copy = copy(models.get(i % 2), REAL + i, customers, now.plusMillis(i + 1L));
            store.journal().append(copy, entries.get(i % 2));
          });
    }
  }

  private static RunId id(int number, int customers) {
    return RunId.of("c" + number % customers + "-" + number);
  }

  private static RunSummary copy(RunSummary model, int number, int customers, Instant time) {
    String customer = RunIndex.fingerprint("customer", Json.from("c" + number % customers));
    return RunSummary.of(
            model.tenant(), id(number, customers), model.flow(), model.status(), time, time)
        .index(
            model
                .index()
                .orElseThrow()
                .context(Set.of(customer))
                .waitingFor(Wait.Kind.APPROVAL, time));
  }

  /** The greatest ratio of the medians, among the requests. */
  private static double worst(
      List<Request> requests, Console few, Console many, List<Integer> sizes) throws Exception {
    double worst = 0;
    for (Request request : requests) {
      List<Bench.Trial> trials =
          List.of(() -> time(few, request, sizes.get(0)), () -> time(many, request, sizes.get(1)));
      Bench.inTurns(ROUNDS, trials);
      List<Sample> millis = Bench.inTurns(ROUNDS, trials);
      double base = Bench.show(request.path() + ", " + sizes.get(0), millis.get(0), "ms");
      double large = Bench.show(request.path() + ", " + sizes.get(1), millis.get(1), "ms");
      worst = Math.max(worst, large / base);
    }
    return worst;
  }

  private static double time(Console console, Request request, int runs) throws Exception {
    return Bench.millis(
        () -> {
          JsonObject page = console.get(request.path());
          List<JsonValue> listed = page.get("runs").asList();
          Bench.expect(request.path(), request.listed(), listed.size());
          Bench.expect(
              "The total of " + request.path(),
              request.total().applyAsInt(runs),
              page.find("total").map(JsonValue::asLong).orElse(0L));
          Bench.expect(
              "Unreadable runs",
              0,
              listed.stream().filter(run -> run.asObject().find("error").isPresent()).count());
        });
  }
}
