package dev.writ.testkit;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** One run in a world of its own: up to a crash, and from a restart to its end. */
final class CrashTrial<W> {
  private static final String ACTOR = "crash-sweep";
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /**
   * Awaiting a run would sit out its timers and the retries of a crashed store, so it is done in
   * slices.
   */
  private static final Duration SLICE = Duration.ofMillis(10);

  private final Store durable = Store.inMemory();
  private final Store hindsight = Store.inMemory();
  private final SettableClock clock = SettableClock.at(START);
  private final CrashingStore store;
  private final W world;
  private final Setup<W> setup;
  private final long began = System.nanoTime();

  /** What every trial of a sweep has in common. */
  record Setup<W>(
      RunRequest request,
      BiConsumer<? super W, Writ.Builder> host,
      Map<Wait.Kind, CrashSweep.Answer<W>> answers,
      Duration timeout) {}

  CrashTrial(Setup<W> setup, W world, CrashingStore.Point point) {
    this.setup = setup;
    this.world = world;
    this.store = new CrashingStore(durable, hindsight, point);
  }

  CrashingStore store() {
    return store;
  }

  W world() {
    return world;
  }

  /** The finished run. */
  Run run() {
    try (Writ writ = open(store)) {
      Optional<Run> run = finish(writ, () -> store.crash().isPresent());
      if (run.isPresent() && store.crash().isEmpty()) {
        return run.get();
      }
    } catch (WritException e) {
      if (store.crash().isEmpty()) {
        throw e;
      }
    }
    try (Writ writ = open(durable)) {
      return finish(writ, () -> false).orElseThrow();
    }
  }

  private Writ open(Store on) {
    Writ.Builder builder = Writ.builder();
    setup.host().accept(world, builder);
    return builder.store(on).clock(clock).autoResume(true).build();
  }

  /**
   * Asks for the run as a host would after any start, and finishes it and those that it derives.
   */
  private Optional<Run> finish(Writ writ, BooleanSupplier crashed) {
    writ.start(setup.request());
    RunQuery unfinished =
        RunQuery.all().status(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.BLOCKED);
    for (List<RunSummary> runs = writ.list(unfinished);
        !runs.isEmpty();
        runs = writ.list(unfinished)) {
      Optional<Run> rested = rest(writ.run(runs.get(0).id()));
      if (crashed.getAsBoolean()) {
        return Optional.empty();
      } else if (System.nanoTime() - began > setup.timeout().toNanos()) {
        throw failure("did not finish within " + setup.timeout(), writ.run(runs.get(0).id()));
      }
      rested.ifPresent(run -> answer(writ, run));
    }
    return Optional.of(writ.run(setup.request().id()));
  }

  private static Optional<Run> rest(Run run) {
    try {
      return Optional.of(run.await(SLICE));
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.TIMEOUT)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Timers and limits come last, or an approval could expire before its turn. */
  private void answer(Writ writ, Run run) {
    if (run.status() == RunStatus.BLOCKED) {
      throw failure("is blocked", run);
    } else if (run.status() != RunStatus.WAITING) {
      return;
    }
    Wait wait =
        run.waits().stream()
            .min(
                Comparator.<Wait, Boolean>comparing(CrashTrial::endsByItself)
                    .thenComparing(each -> each.expires().orElse(Instant.MAX)))
            .orElseThrow();
    CrashSweep.Answer<W> answer = setup.answers().get(wait.kind());
    if (answer != null) {
      answer.give(writ, wait, world);
    } else if (endsByItself(wait)) {
      wait.expires().filter(clock.instant()::isBefore).ifPresent(clock::set);
    } else if (wait.kind().equals(Wait.Kind.APPROVAL)) {
      writ.approve(wait.id(), nextApprover(wait), "");
    } else if (wait.kind().equals(Wait.Kind.IN_DOUBT) && store.crash().isPresent()) {
      // The engine believes a look-up hook's "not applied" only once the JVM that sent the write is
      // gone, as it is after a real crash. Here that JVM lives on, so the sweep believes the hook.
      Reconciliation finding =
          wait.finding().orElseGet(() -> truth(run.id(), wait.effect().orElseThrow()));
      writ.reconcile(wait.id(), finding, ACTOR, "");
    } else {
      throw failure(
          "waits for "
              + wait.kind()
              + ", and the sweep has no answer. Give one with CrashSweep.answering",
          run);
    }
  }

  static boolean endsByItself(Wait wait) {
    return wait.kind().equals(Wait.Kind.TIMER) || wait.kind().equals(Wait.Kind.LIMIT);
  }

  /** Somebody who has not approved yet, with every role that is still needed. */
  private static Approver nextApprover(Wait wait) {
    int earlier = wait.approvedBy().size();
    return Approver.of(
        earlier == 0 ? ACTOR : ACTOR + "-" + (earlier + 1),
        wait.needed().stream().flatMap(more -> more.roles().stream()).toList());
  }

  /** What the crashed runtime learned about a write, and could no longer record. */
  private Reconciliation truth(RunId run, Effect doubted) {
    try (Writ reader = Writ.builder().store(hindsight).autoResume(false).build()) {
      return reader.run(run).effects().stream()
          .filter(call -> call.idempotencyKey().equals(doubted.idempotencyKey()))
          .flatMap(call -> call.output().stream())
          .findFirst()
          .map(Reconciliation::applied)
          .orElseGet(Reconciliation::notApplied);
    }
  }

  /** Says after which crash the run did something. */
  AssertionError failure(String what, Run run) {
    return failure(what, "", run);
  }

  AssertionError failure(String what, String details, Run run) {
    return new AssertionError(
        "\n"
            + store.crash().map(where -> "After a crash " + where).orElse("Without a crash")
            + ",\nthe run "
            + what
            + "."
            + details
            + "\n"
            + Texts.describe(run));
  }
}
