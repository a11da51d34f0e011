package dev.writ.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.tool.Tool;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Measures what one PostgreSQL carries, with the server on this machine and every commit synced. It
 * runs only when it is asked for by name.
 */
class ThroughputBenchmark {
  private static final int STEPS = 10;
  private static final int RUNS = Integer.getInteger("writ.runs", 500);
  private static final List<Integer> AT_ONCE = List.of(1, 8, 32);

  @RegisterExtension final Databases database = new Databases();
  private final AtomicInteger ids = new AtomicInteger();

  @Test
  void print() throws Exception {
    HikariDataSource pool = database.pool(settings -> settings.setMaximumPoolSize(32));
    List<Entry> sample = runs(pool, 32).sample();
    System.out.println(
        "| At once | Appends a second, journal alone | Writes a second, whole runs | Runs a second |");
    System.out.println("|---|---|---|---|");
    for (int atOnce : AT_ONCE) {
      double runs = runs(pool, atOnce).perSecond();
      System.out.printf(
          Locale.ROOT,
          "| %d | %,.0f | %,.0f | %,.0f |%n",
          atOnce,
          appends(pool, atOnce, sample),
          runs * STEPS,
          runs);
    }
    System.out.printf(
        Locale.ROOT,
        "A run of %d writes has %d events and %,d characters.%n",
        STEPS,
        sample.size(),
        sample.stream().mapToInt(entry -> entry.body().length()).sum());
  }

  private record Measured(double perSecond, List<Entry> sample) {}

  /**
   * Runs of writes that do nothing, from their start to their last event, through the dispatcher.
   */
  private Measured runs(HikariDataSource pool, int atOnce) throws Exception {
    Flow.Builder steps = Flow.builder("writes").step("s0", "write", step -> step.with("x"));
    for (int i = 1; i < STEPS; i++) {
      String previous = "s" + (i - 1);
      steps.step("s" + i, "write", step -> step.needs(previous).with("x"));
    }
    Flow flow = steps.build();
    CountDownLatch succeeded = new CountDownLatch(RUNS);
    PostgresStore store = PostgresStore.open(pool);
    try (Writ writ =
        Writ.builder()
            .store(store)
            .dispatcher(PostgresDispatcher.builder(pool).concurrency(atOnce).build())
            .register(Tool.once("write", String.class, input -> input))
            .listener(
                event -> {
                  if (event.type().equals("run.succeeded")) {
                    succeeded.countDown();
                  }
                })
            .build()) {
      long start = System.nanoTime();
      inParallel(atOnce, id -> writ.start(flow, id, Map.of()));
      succeeded.await();
      return new Measured(
          RUNS / secondsSince(start),
          store.journal().read(Tenant.DEFAULT, RunId.of("r" + ids.get())));
    }
  }

  /** The events of a real run, in as many appends as it has writes, with no runtime. */
  private double appends(HikariDataSource pool, int atOnce, List<Entry> sample) throws Exception {
    Journal journal = PostgresStore.open(pool).journal();
    long start = System.nanoTime();
    inParallel(
        atOnce,
        id -> {
          RunSummary run =
              RunSummary.of(
                  Tenant.DEFAULT, id, "appends", RunStatus.SUCCEEDED, Instant.now(), Instant.now());
          for (int i = 0; i < STEPS; i++) {
            journal.append(
                run, sample.subList(i * sample.size() / STEPS, (i + 1) * sample.size() / STEPS));
          }
        });
    return RUNS * STEPS / secondsSince(start);
  }

  private void inParallel(int threads, Consumer<RunId> work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      Callable<Object> task =
          Executors.callable(() -> work.accept(RunId.of("r" + ids.incrementAndGet())));
      for (Future<Object> done : pool.invokeAll(Collections.nCopies(RUNS, task))) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
