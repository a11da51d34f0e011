package dev.writ.samples.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Durable steps a second and the latency of runs, on each of Writ's stores and on DBOS. */
final class StepsBenchmark implements AutoCloseable {
  private static final String EMBEDDED = "embedded";
  private static final String PEER = "dbos";
  private static final String AGENT = "agent";
  private static final String AGENT_PEER = "dbos-agent";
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
      sides.put(
          EMBEDDED,
          new WritSide(
              "Writ, embedded",
              false,
              List.of(Writ.builder().store(DuckDbStore.open(bench.folder())))));
    }
    if (bench.wants("postgres-1", "postgres-64")) {
      sides.put(
          "postgres",
          new WritSide(
              "Writ, PostgreSQL",
              false,
              List.of(Writ.builder().store(PostgresStore.open(database("postgres"))))));
    }
    openCluster("cluster", 1);
    openCluster("cluster2", 2);
    openCluster("cluster3", 3);
    if (peer && !sides.isEmpty()) {
      sides.put(PEER, new DbosSide(database(PEER), false));
    }
    if (bench.wants("agent-64")) {
      sides.put(AGENT, new WritAgentSide(DuckDbStore.open(bench.folder())));
      if (peer) {
        sides.put(AGENT_PEER, new DbosSide(database(AGENT_PEER), true));
      }
    }
  }

  /** The nodes share this JVM and a pool, and have nothing else in common but the database. */
  private void openCluster(String side, int size) {
    if (bench.wants(side + "-1", side + "-" + MANY)) {
      DataSource shared = database(side);
      Supplier<Writ.Builder> node =
          () ->
              Writ.builder()
                  .store(PostgresStore.open(shared))
                  .dispatcher(PostgresDispatcher.builder(shared).concurrency(MANY).build());
      sides.put(
          side,
          new WritSide(
              "Writ, a cluster of " + size, true, Stream.generate(node).limit(size).toList()));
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

  private static String peerOf(String side) {
    return side.equals(AGENT) ? AGENT_PEER : PEER;
  }

  private void rates(int callers, int rounds, Duration time) throws Exception {
    List<String> wanted =
        sides.keySet().stream().filter(side -> bench.wants(side + "-" + callers)).toList();
    List<String> taking =
        Stream.concat(wanted.stream(), wanted.stream().map(StepsBenchmark::peerOf))
            .distinct()
            .filter(sides::containsKey)
            .toList();
    List<Sample> samples =
        Bench.inTurns(
            rounds,
            taking.stream().<Bench.Trial>map(name -> () -> rate(name, callers, time)).toList());
    Map<String, Double> medians = new HashMap<>();
    for (int i = 0; i < taking.size(); i++) {
      medians.put(
          taking.get(i),
          Bench.show(
              side(taking.get(i)).name + ", " + callers + " at once", samples.get(i), "steps/s"));
    }
    for (String side : wanted) {
      Optional.ofNullable(medians.get(peerOf(side)))
          .ifPresent(
              peer -> bench.record(side + "-" + callers, requireNonNull(medians.get(side)) / peer));
    }
    if (callers == MANY) {
      peersTopRate = medians.getOrDefault(PEER, 0.0);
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
    return runs * side(side).length;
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
