package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A listener hears every event in order, and holds up nothing. */
class ListenerTest extends EngineFixture {
  private final CountDownLatch wakeUp = new CountDownLatch(1);
  private final List<Event> heard = Collections.synchronizedList(new ArrayList<>());

  private final Consumer<Event> hung =
      event -> {
        try {
          wakeUp.await();
          heard.add(event);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      };

  @Test
  void a_hung_listener_holds_up_no_start_run_recovery_or_other_listener()
      throws InterruptedException {
    run(
        open(builder -> builder.autoResume(false)),
        flow("steps: [{id: s, uses: sleep, with: {for: 1h}}]"));
    closeAll();
    clock.advance(Duration.ofHours(1));
    Semaphore ended = new Semaphore(0);
    Writ writ =
        open(
            builder ->
                builder
                    .register(ledger.tool())
                    .closeTimeout(Duration.ZERO)
                    .listener(hung)
                    .listener(
                        event -> ended.release(event.type().equals("run.succeeded") ? 1 : 0)));

    assertThat(writ.awaitRecovery()).isEmpty();
    writ.start(PAY, RunId.of("r2"), Map.of());

    ended.acquire(2);
    assertThat(heard).isEmpty();
    writ.close();
    assertThat(heard).isEmpty();
  }

  @Test
  void a_listener_that_falls_far_behind_catches_up_from_the_journal() throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    CountDownLatch caughtUp = new CountDownLatch(1);
    Writ writ =
        open(
            builder ->
                builder
                    .listener(hung.andThen(on("run.succeeded", caughtUp)))
                    .listener(on("run.succeeded", ended)));
    writ.start(
        flow(
            "steps: [{id: a, uses: value, with: 1, foreach: {items: "
                + Collections.nCopies(4000, 1)
                + ", maxItems: 4000}}]"),
        ID,
        Map.of());
    ended.await();

    wakeUp.countDown();
    caughtUp.await();

    List<Long> sequences = writ.run(ID).events().stream().map(Event::sequence).toList();
    assertThat(sequences).hasSizeGreaterThan(4000);
    assertThat(heard).extracting(Event::sequence).isEqualTo(sequences);
  }

  @Test
  void a_listener_may_await_the_run_that_it_hears_about() throws Exception {
    CompletableFuture<Writ> writ = new CompletableFuture<>();
    CompletableFuture<Run> awaited = new CompletableFuture<>();
    writ.complete(
        open(
            builder ->
                builder
                    .register(ledger.tool())
                    .listener(event -> awaited.complete(writ.join().run(ID).await()))));

    writ.get().start(PAY, ID, Map.of());

    assertSucceeded(awaited.get());
  }
}
