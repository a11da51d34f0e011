package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.TurnResult;
import dev.writ.testkit.contract.DispatcherContract;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class PostgresDispatcherTest extends DispatcherContract {
  @RegisterExtension final Databases database = new Databases();

  @Override
  protected Dispatcher open() {
    return PostgresDispatcher.builder(database.pool()).takeoverAfter(Duration.ofSeconds(3)).build();
  }

  @Test
  void a_node_takes_no_more_runs_than_its_concurrency_and_leaves_no_row_or_thread()
      throws Exception {
    Semaphore begun = new Semaphore(0);
    CompletableFuture<TurnResult> result = new CompletableFuture<>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    try (Dispatcher dispatcher =
        PostgresDispatcher.builder(database.pool()).concurrency(2).build()) {
      IntStream.range(0, 5).forEach(i -> dispatcher.wake(Tenant.DEFAULT, RunId.of("r" + i)));
      dispatcher.start(
          (tenant, run) -> {
            threads.add(Thread.currentThread());
            begun.release();
            return result.join();
          });
      begun.acquire(2);

      assertThat(begun.tryAcquire(1, TimeUnit.SECONDS)).isFalse();
      assertThat(database.count("writ_turns WHERE picked")).isEqualTo(2);
      result.complete(TurnResult.idle());
      begun.acquire(3);
    }

    assertThat(database.count("writ_turns")).isZero();
    for (Thread thread : threads) {
      thread.join();
    }
  }

  @Test
  void settings_out_of_range_are_refused() {
    PostgresDispatcher.Builder builder = PostgresDispatcher.builder(database.pool());

    assertThatThrownBy(() -> builder.concurrency(0)).hasMessageContaining("1 to 10,000");
    assertThatThrownBy(() -> builder.takeoverAfter(Duration.ZERO))
        .hasMessageContaining("a second to a day");
  }
}
