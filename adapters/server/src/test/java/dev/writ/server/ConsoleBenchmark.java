package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import java.nio.file.Path;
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
    try (Shop shop = new Shop(DuckDbStore.open(folder), settings -> {})) {
      fill(shop.writ);
    }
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

  private static void fill(Writ writ) throws Exception {
    Flow tiny = Flow.builder("tiny").step("only", "value", step -> {}).build();
    ExecutorService starters = Executors.newFixedThreadPool(128);
    try {
      for (Future<RunStatus> status :
          starters.invokeAll(
              IntStream.range(0, RUNS)
                  .<Callable<RunStatus>>mapToObj(
                      i -> () -> writ.start(tiny, RunId.of("r" + i), Map.of()).await().status())
                  .toList())) {
        assertThat(status.get()).isEqualTo(RunStatus.SUCCEEDED);
      }
    } finally {
      starters.shutdown();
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
