package dev.writ.samples.benchmarks;

import dev.writ.duckdb.DuckDbStore;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** What a limited call asks of a store, a reading and an append within a bound, at two sizes. */
final class MeterBenchmark {
  private static final int ROUNDS = 7;
  private static final int CALLS = Bench.size(500);
  private static final int RESERVATIONS_PER_APPEND = 1000;
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");
  private static final Duration APART = Duration.ofMillis(100);
  private static final Tenant ACME = Tenant.of("acme");

  private final Supplier<Store> opener;
  private final boolean hot;
  private final int past;
  private Store store;
  private int next;

  /**
   * A hot store has one meter, whose window holds half of the past. Another has one for each call.
   */
  private MeterBenchmark(Supplier<Store> opener, boolean hot, int past) {
    this.opener = opener;
    this.hot = hot;
    this.past = past;
    this.store = opener.get();
  }

  static void measure(Bench bench) throws Exception {
    try (Postgres postgres = new Postgres()) {
      for (String row :
          List.of(
              "meters-duckdb-hot",
              "meters-duckdb-many",
              "meters-postgres-hot",
              "meters-postgres-many")) {
        if (bench.wants(row)) {
          List<MeterBenchmark> sizes = new ArrayList<>();
          try {
            for (int past : List.of(Bench.size(10_000), Bench.size(1_000_000))) {
              DataSource database = row.contains("postgres") ? postgres.newDatabase() : null;
              Path folder = bench.folder();
              MeterBenchmark size =
                  new MeterBenchmark(
                      () ->
                          database == null
                              ? DuckDbStore.open(folder)
                              : PostgresStore.open(database),
                      row.endsWith("hot"),
                      past);
              sizes.add(size);
              Bench.show("filling " + past, Bench.millis(size::fill) / 1000, "s");
              if (database != null) {
                Postgres.settle(database);
              }
            }
            bench.record(row, compare(sizes.get(0), sizes.get(1)));
          } finally {
            sizes.forEach(size -> size.store.close());
          }
        }
      }
    }
  }

  private static double compare(MeterBenchmark small, MeterBenchmark large) throws Exception {
    Bench.inTurns(ROUNDS, List.of(small::calls, large::calls));
    List<Sample> calls = Bench.inTurns(ROUNDS, List.of(small::calls, large::calls));
    List<Sample> first = Bench.inTurns(ROUNDS, List.of(small::firstCall, large::firstCall));
    Bench.show("the first call after opening, " + small.past, first.get(0), "ms");
    Bench.show("the first call after opening, " + large.past, first.get(1), "ms");
    double base = Bench.show("a call, " + small.past, calls.get(0), "ms");
    return Bench.show("a call, " + large.past, calls.get(1), "ms") / base;
  }

  private void fill() {
    while (next < past) {
      int end = Math.min(past, next + RESERVATIONS_PER_APPEND);
      store.journal().append(run("past" + next), entry(1, IntStream.range(next, end)));
      next = end;
    }
    reopen();
  }

  private void reopen() {
    store.close();
    store = opener.get();
  }

  private double firstCall() throws Exception {
    reopen();
    return Bench.millis(this::call);
  }

  /** Without reopening, a cache would hold all of the smaller store. */
  private double calls() throws Exception {
    firstCall();
    return Bench.millis(() -> IntStream.range(0, CALLS).forEach(unused -> call())) / CALLS;
  }

  /** Ten calls make a run. Each takes the last of what its bound allows. */
  private void call() {
    int made = next - past;
    Meter meter = new Meter(ACME, "limit", key(next));
    Instant after = hot ? time(next - past / 2 - 1) : NEVER;
    Meter.Reading reading = store.journal().measure(meter, after);
    int taken = (hot ? reading.recent() : reading.total()).intValueExact();
    Bench.expect("Taken", hot ? past / 2 : 0, taken);
    store
        .journal()
        .append(
            run("r" + made / 10),
            entry(made % 10 + 1, IntStream.of(next)),
            List.of(new Meter.Bound(meter, hot ? after : null, BigDecimal.valueOf(taken + 1L))));
    next++;
  }

  private List<Entry> entry(int sequence, IntStream calls) {
    return List.of(
        Entry.of(sequence, START, "effect.intent", "pay", "x".repeat(500))
            .reservations(
                calls
                    .mapToObj(n -> new Reservation("limit", key(n), time(n), BigDecimal.ONE))
                    .toList()));
  }

  private String key(int call) {
    return RunIndex.fingerprint("order", hot ? 0 : call);
  }

  private static Instant time(int call) {
    return START.plus(APART.multipliedBy(call));
  }

  private static RunSummary run(String id) {
    return RunSummary.of(ACME, RunId.of(id), "pay", RunStatus.RUNNING, START, START);
  }
}
