package dev.writ.temporal;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.testkit.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three worker JVMs finish 200 runs that a fourth node starts, approves and awaits. One worker is
 * killed and one frozen, each with a write that has happened and one that has not, and wherever its
 * other runs happen to be.
 */
@Tag("interop")
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FleetTest {
  private static final List<RunId> RUNS =
      IntStream.range(0, 200).mapToObj(i -> RunId.of("order-" + i)).toList();

  @TempDir Path folder;

  @Test
  void no_run_is_lost_and_no_write_repeats_on_postgresql() throws Exception {
    runFleet(Shop.NO_TEMPORAL);
  }

  @Test
  void no_run_is_lost_and_no_write_repeats_on_temporal() throws Exception {
    try (TemporalServer temporal = new TemporalServer(folder)) {
      runFleet(temporal.target());
    }
  }

  private void runFleet(String temporal) throws Exception {
    try (PostgresServer postgres = PostgresServer.start()) {
      String url = postgres.newDatabase();
      try (WorkerJvm doomed = new WorkerJvm(url, temporal, true);
          WorkerJvm frozen = new WorkerJvm(url, temporal, true);
          WorkerJvm steady = new WorkerJvm(url, temporal, false);
          Shop front = new Shop(url, temporal, false, (payment, written, order) -> {})) {
        front.sql("CREATE TABLE ledger (what text, pid bigint)");
        for (WorkerJvm worker : List.of(doomed, frozen, steady)) {
          worker.awaitReady();
        }

        disturb(front.writ, doomed, frozen);

        assertThat(front.sql("SELECT what FROM ledger"))
            .containsExactlyInAnyOrderElementsOf(
                RUNS.stream().flatMap(id -> Stream.of("pay " + id, "ship " + id)).toList());
        assertThat(front.sql("SELECT DISTINCT pid FROM ledger"))
            .map(Long::valueOf)
            .containsExactlyInAnyOrder(doomed.pid(), frozen.pid(), steady.pid());
      }
    }
  }

  private void disturb(Writ writ, WorkerJvm doomed, WorkerJvm frozen) throws Exception {
    CompletableFuture<Void> starting =
        CompletableFuture.runAsync(
            () -> RUNS.forEach(id -> writ.start(Shop.FLOW, id, Map.of("order", id.value()))));
    WorkerJvm.Held killed = doomed.awaitStall();
    doomed.kill();
    WorkerJvm.Held stalled = frozen.awaitStall();
    frozen.freeze();
    starting.get();

    // The last worker takes both over. It believes a look-up that finds a write, and no other.
    for (WorkerJvm.Held held : List.of(killed, stalled)) {
      assertThat(writ.run(held.unwritten()).await().doubts())
          .singleElement()
          .satisfies(doubt -> assertThat(doubt.reason()).contains("may still be going on"));
      assertThat(payment(finish(writ, held.written(), doomed)))
          .endsWith("effect.lost", "effect.reconciled");
    }
    frozen.thaw();
    for (RunId id : RUNS) {
      assertThat(finish(writ, id, doomed).status()).as("run %s", id).isEqualTo(RunStatus.SUCCEEDED);
    }

    assertThat(payment(writ.run(killed.unwritten())))
        .contains("effect.in_doubt")
        .endsWith("effect.reconciled", "effect.intent", "effect.succeeded");
    assertThat(payment(writ.run(stalled.unwritten())))
        .containsSubsequence("effect.intent", "effect.lost", "effect.looked_up", "effect.in_doubt")
        .containsOnlyOnce("effect.intent")
        .endsWith("effect.succeeded");
    while (!payment(writ.run(stalled.written())).contains("effect.succeeded")) {
      pause();
    }
    for (RunId id :
        List.of(killed.unwritten(), killed.written(), stalled.unwritten(), stalled.written())) {
      writ.run(id).export(folder.resolve("run.writ"));
      // Only the operator's word showed that the killed worker would not make its payment after
      // all.
      assertThatReplay(folder.resolve("run.writ"))
          .against()
          .hasNoDifference()
          .hasVerdict(
              id.equals(killed.unwritten())
                  ? Verdict.NON_CERTIFIABLE
                  : Verdict.ACCEPTABLE_WITH_WARNINGS);
    }
  }

  /**
   * Answers as an operator would, who knows which process is dead. Any other doubt is left for its
   * own outcome to settle.
   */
  private static Run finish(Writ writ, RunId id, WorkerJvm dead) throws InterruptedException {
    while (true) {
      Run run = writ.run(id).await();
      if (run.status() != RunStatus.WAITING) {
        return run;
      } else if (!run.approvals().isEmpty()) {
        writ.approve(run.approvals().get(0).id(), "ada");
      } else if (!run.doubts().isEmpty() && lastDispatcher(run) == dead.pid()) {
        writ.reconcile(
            run.doubts().get(0).id(),
            Reconciliation.notApplied(),
            "ada",
            "Its process is dead, and the ledger has no row.");
      } else {
        pause();
      }
    }
  }

  private static long lastDispatcher(Run run) {
    List<Event> intents =
        run.events().stream().filter(event -> event.type().equals("effect.intent")).toList();
    return intents.get(intents.size() - 1).data().get("process").asObject().get("pid").asLong();
  }

  private static List<String> payment(Run run) {
    return run.events().stream()
        .filter(
            event -> event.step().equals(Optional.of("pay")) && event.type().startsWith("effect."))
        .map(Event::type)
        .toList();
  }

  /** Between two looks at a journal that another process is about to append to. */
  private static void pause() throws InterruptedException {
    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
