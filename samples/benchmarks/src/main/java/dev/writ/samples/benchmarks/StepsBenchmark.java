package dev.writ.samples.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.writ.duckdb.DuckDbStore;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;

/** Durable steps a second and the latency of runs, on each of Writ's stores and on DBOS. */
final class StepsBenchmark implements AutoCloseable {
  private static final String EMBEDDED = "embedded";
  private static final String PEER = "dbos";
  private static final int MANY = 64;

  private final Bench bench;
  private final Postgres postgres = new Postgres();

  /** By the first word of their rows' names. */
  private final Map<String, Side> sides = new LinkedHashMap<>();

  private final Map<String, DataSource> databases = new HashMap<>();
  private double peersTopRate;

  private StepsBenchmark(Bench bench) {
    this.bench = bench;
  }

  static void measure(Bench bench) throws Exception {
    try (StepsBenchmark steps = new StepsBenchmark(bench)) {
      steps.open();
      steps.warmUp();
      steps.rates(1, 5, Bench.seconds(3));
      steps.rates(MANY, 2, Bench.seconds(60));
      if (bench.wants("embedded-p99")) {
        steps.latencies(3, Bench.seconds(10));
      }
      if (bench.wants("floor")) {
        steps.floor(5, Bench.seconds(1));
      }
    }
  }

  private void open() throws IOException {
    boolean peer = !System.getProperty("bench.peer", "").equals("false");
    if (!peer && bench.wants("embedded-p99")) {
      throw new IllegalArgumentException(
          "embedded-p99 takes its rate from DBOS. Leave out that row, or bench.peer.");
    }
    if (bench.wants("embedded-1", "embedded-64", "embedded-p99", "floor")) {
      sides.put(EMBEDDED, new WritSide("Writ, embedded", DuckDbStore.open(bench.folder()), null));
    }
    if (peer) {
      sides.put(PEER, new DbosSide(database(PEER)));
    }
    if (bench.wants("postgres-1", "postgres-64")) {
      Store store = PostgresStore.open(database("postgres"));
      sides.put("postgres", new WritSide("Writ, PostgreSQL", store, null));
    }
    if (bench.wants("cluster-1", "cluster-64")) {
      DataSource shared = database("cluster");
      Store store = PostgresStore.open(shared);
      Dispatcher dispatcher = PostgresDispatcher.builder(shared).concurrency(MANY).build();
      sides.put("cluster", new WritSide("Writ, PostgreSQL and its dispatcher", store, dispatcher));
    }
  }

  private DataSource database(String side) {
    return databases.computeIfAbsent(side, unused -> postgres.newDatabase());
  }

  /** Few callers leave the compiler a core. Many then open every connection and thread. */
  private void warmUp() {
    for (String side : sides.keySet()) {
      rate(side, 2, Bench.seconds(12));
      rate(side, MANY, Bench.seconds(4));
    }
  }

  private void rates(int callers, int rounds, Duration time) throws Exception {
    if (sides.keySet().stream().noneMatch(side -> bench.wants(side + "-" + callers))) {
      return;
    }
    List<String> taking =
        sides.keySet().stream()
            .filter(side -> side.equals(PEER) || bench.wants(side + "-" + callers))
            .toList();
    List<Sample> samples =
        Bench.inTurns(
            rounds,
            taking.stream().<Bench.Trial>map(name -> () -> rate(name, callers, time)).toList());
    for (int i = 0; i < taking.size(); i++) {
      Bench.show(side(taking.get(i)).name + ", " + callers + " at once", samples.get(i), "steps/s");
    }
    if (taking.contains(PEER)) {
      double peer = samples.get(taking.indexOf(PEER)).median();
      for (int i = 0; i < taking.size(); i++) {
        bench.record(taking.get(i) + "-" + callers, samples.get(i).median() / peer);
      }
      if (callers == MANY) {
        peersTopRate = peer;
      }
    }
  }

  private void latencies(int rounds, Duration time) {
    if (peersTopRate == 0) {
      peersTopRate = rate(PEER, MANY, time);
    }
    double offered = Bench.show("offered", 0.8 * peersTopRate / Side.STEPS, "runs/s");
    List<Sample> ours = new ArrayList<>();
    List<Sample> theirs = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      ours.add(latencies(EMBEDDED, offered, time));
      theirs.add(latencies(PEER, offered, time));
    }
    bench.record("embedded-p99", p99(side(EMBEDDED), ours) / p99(side(PEER), theirs));
  }

  private Sample latencies(String side, double perSecond, Duration time) {
    Sample millis = Load.latencies(perSecond, time, side(side)::run);
    settle(side);
    return millis;
  }

  /** Of all rounds together: the median of each round's would hide a rare stall. */
  private static double p99(Side side, List<Sample> rounds) {
    Sample all = Sample.pooled(rounds);
    Bench.show(side.name + ", a run", all, "ms");
    return Bench.show(side.name + ", p99", all.percentile(99), "ms");
  }

  private void floor(int rounds, Duration time) throws Exception {
    List<Sample> millis =
        Bench.inTurns(
            rounds, List.of(() -> 1000 / rate(EMBEDDED, 1, time), () -> 1000 / bareSyncs(time)));
    bench.record(
        "floor",
        Bench.show("Writ, embedded, a durable step", millis.get(0), "ms")
            / Bench.show("appending 1 KB to a file and syncing it", millis.get(1), "ms"));
  }

  private double bareSyncs(Duration time) throws IOException {
    Path file = Files.createFile(bench.folder().resolve("log"));
    ByteBuffer record = ByteBuffer.allocateDirect(1024);
    try (FileChannel log = FileChannel.open(file, StandardOpenOption.APPEND)) {
      return Load.rate(
          1,
          time,
          () -> {
            try {
              Bench.expect("Bytes appended", record.capacity(), log.write(record.clear()));
              log.force(false);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
  }

  private double rate(String side, int callers, Duration time) {
    double runs = Load.rate(callers, time, side(side)::run);
    settle(side);
    return runs * Side.STEPS;
  }

  /** No side pays for what another left to do. */
  private void settle(String side) {
    side(side).verify();
    Optional.ofNullable(databases.get(side)).ifPresent(Postgres::settle);
    System.gc();
  }

  private Side side(String name) {
    return requireNonNull(sides.get(name));
  }

  @Override
  public void close() {
    try (postgres) {
      sides.values().forEach(Side::close);
    }
  }
}
