package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.tool.ToolCall;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ThrowingStoreTest {
  private static final int RUNS = 8;

  private final AtomicInteger faults = new AtomicInteger();
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final List<String> withoutIntent = new CopyOnWriteArrayList<>();
  private volatile boolean mended = true;

  @TempDir Path folder;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void a_store_that_throws_at_random_gets_no_write_sent_unrecorded_and_its_runs_resume() {
    int trials = Campaign.size("throws", 2, 100);
    for (int trial = 0; trial < trials; trial++) {
      try {
        trial(Campaign.SEED + trial);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + (Campaign.SEED + trial), e);
      }
    }
    Campaign.report(
        "%d stores threw %s times under %d runs: callers got %d errors",
        trials, faults, trials * RUNS, errors.size());
    assertThat(faults).hasPositiveValue();
  }

  /** With an even seed the same runtime finishes the runs, and with an odd one the next does. */
  private void trial(long seed) {
    Site site = new Site(folder.resolve("seed-" + seed));
    assertThat(site.home().toFile().mkdir()).isTrue();
    Oracle oracle = new Oracle(site);
    Store store = Store.inMemory();
    Shop shop = new Shop(site.ledger(), call -> noteUnlessIntended(store, call));
    List<RunId> ids = IntStream.range(0, RUNS).mapToObj(n -> Shop.id(1, n)).toList();
    try (Writ writ =
        shop.builder(throwing(new Random(seed)).decorate(store))
            .listener(event -> oracle.hear("heard " + event.run() + " " + Oracle.describe(event)))
            .build()) {
      mended = false;
      ids.stream()
          .map(
              id ->
                  CompletableFuture.runAsync(() -> order(shop, writ, id), ThrowingStoreTest::fork))
          .toList()
          .forEach(CompletableFuture::join);
      mended = true;
      if (seed % 2 == 0) {
        ids.forEach(id -> assertThat(shop.finish(writ, id).status().isFinished()).isTrue());
      }
    }
    assertThat(withoutIntent).isEmpty();
    assertThat(errors).allMatch(error -> error.matches("store_failed: .*The disk is gone.*"));
    assertThat(oracle.inspect(store)).isEmpty();
    assertThat(oracle.settle(store)).isEmpty();
    assertThat(oracle.inspect(store)).isEmpty();
  }

  /** One call in five throws, before or after it has its effect, with a code or without one. */
  private Faulty throwing(Random random) {
    return (method, arguments, real) -> {
      if (mended || random.nextInt(5) > 0) {
        return real.call();
      }
      faults.incrementAndGet();
      if (random.nextBoolean()) {
        real.call();
      }
      throw random.nextBoolean()
          ? new WritException(ErrorCode.STORE_FAILED, "The disk is gone.")
          : new IllegalStateException("The disk is gone.");
    };
  }

  /** Noted and not asserted, because the runtime catches whatever a tool throws. */
  private void noteUnlessIntended(Store store, ToolCall call) {
    String last =
        store.journal().read(call.tenant(), call.run()).stream()
            .filter(entry -> entry.step().equals(call.step()) && entry.type().startsWith("effect."))
            .map(Entry::type)
            .reduce("nothing", (earlier, later) -> later);
    if (!last.equals("effect.intent")) {
      withoutIntent.add(call.run() + " " + call.step() + " after " + last);
    }
  }

  private void order(Shop shop, Writ writ, RunId id) {
    try {
      shop.order(writ, id);
    } catch (WritException e) {
      errors.add(e.code() + ": " + e.getMessage());
    }
  }

  private static void fork(Runnable work) {
    new Thread(work).start();
  }
}
