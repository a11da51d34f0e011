package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times the console in Chromium, on DuckDB with 100,000 real runs and one of 10,000 steps. It runs
 * only when named with -Dtest.
 */
class ConsoleBenchmark {
  private static final int RUNS = Integer.getInteger("runs", 100_000);
  private static final int STEPS = 10_000;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void measure(@TempDir Path folder) throws Exception {
    Store memory = Store.inMemory();
    try (Shop shop = new Shop(memory, settings -> {})) {
      fill(shop.writ);
    }
    copy(memory.journal(), folder);
    try (Shop shop = new Shop(DuckDbStore.open(folder), settings -> {});
        Browser browser = new Browser(folder)) {
      browser.signIn(shop, "viewer-token");
      RunSummary middle =
          shop.writ
              .list(
                  RunQuery.all().startedBefore(shop.settled("r" + RUNS / 2).events().get(0).time()))
              .get(0);
      for (String page :
          List.of(
              "runs",
              "runs?status=succeeded&flow=tiny",
              "runs?after=" + middle.started().toEpochMilli() + "." + middle.id(),
              "inbox",
              "runs/long",
              "runs/long/steps?steps=9900",
              "runs/long/calls",
              "runs/long/timeline?events=20000")) {
        List<Long> millis = IntStream.range(0, 6).mapToObj(i -> time(browser, page)).toList();
        System.out.printf(
            "%-44s first %5d ms, then a median of %4d ms, %s elements%n",
            page,
            millis.get(0),
            millis.stream().skip(1).sorted().toList().get(2),
            browser.evaluate("document.querySelectorAll('*').length"));
        assertThat(browser.text("//h1")).isIn("Runs", "Inbox", "long");
      }
    }
  }

  private static void fill(Writ writ) {
    Flow tiny = Flow.builder("tiny").step("only", "value", step -> {}).build();
    for (int i = 0; i < RUNS; i++) {
      writ.start(tiny, RunId.of("r" + i), Map.of()).await();
    }
    Flow.Builder wide = Flow.builder("wide").concurrency(100);
    IntStream.range(0, STEPS)
        .forEach(
            i ->
                wide.step(
                    "s" + i,
                    "terms.search",
                    step ->
                        step.with("query", "x")
                            .needs(i < 100 ? new String[0] : new String[] {"s" + (i - 100)})));
    assertThat(writ.start(wide.build(), RunId.of("long"), Map.of()).await().steps()).hasSize(STEPS);
  }

  /** Running in memory and then appending each run whole is far quicker than running on DuckDB. */
  private static void copy(Journal from, Path folder) throws Exception {
    ExecutorService writers = Executors.newFixedThreadPool(256);
    try (Store store = DuckDbStore.open(folder)) {
      List<Callable<Object>> appends = new ArrayList<>();
      from.scan((run, entries) -> appends.add(append(store, run, entries.get())));
      for (Future<Object> append : writers.invokeAll(appends)) {
        append.get();
      }
      assertThat(appends).hasSize(RUNS + 1);
    } finally {
      writers.shutdown();
    }
  }

  private static Callable<Object> append(Store store, RunSummary run, List<Entry> entries) {
    return Executors.callable(() -> store.journal().append(run, entries));
  }

  /** From the change of address to the first frame that has the page. */
  private static long time(Browser browser, String page) {
    return browser
        .evaluate(
            """
        new Promise((resolve) => {
          const began = performance.now();
          history.replaceState(null, '', '#/%s');
          dispatchEvent(new Event('hashchange'));
          const look = () => document.querySelector('main').ariaBusy === 'true'
              ? requestAnimationFrame(look) : setTimeout(() => resolve(Math.round(performance.now() - began)));
          look();
        })
        """
                .formatted(page))
        .asLong();
  }
}
