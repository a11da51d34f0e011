package dev.writ.core.runtime;

import dev.writ.Subscription;
import dev.writ.error.WritException;
import dev.writ.spi.Journal;
import dev.writ.spi.Owed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Decides which run's events one subscriber gets next, while this node is the one that delivers.
 *
 * <p>A few runs are delivered at once, each on a thread of its own. A run whose event is refused
 * gives its place up and backs off alone, and runs that have not failed go first. After many
 * failures in a row the receiver is probably down, so each further one keeps its place for a
 * moment, which bounds the rate of attempts however many runs owe.
 *
 * <p>The store has all that is owed. The queue learns of a run from this runtime's commits, and
 * otherwise by listing: once if this runtime is the only writer, and else again and again. Its
 * monitor guards its fields, and is never held at the store or in the subscriber.
 */
final class DeliveryQueue {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryQueue.class);
  private static final int RUNS_AT_ONCE = 8;
  private static final int FAILURES_OF_AN_OUTAGE = 32;
  private static final Duration LONGEST_REST = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(250);

  private final Engine engine;
  private final Subscription subscription;
  private final DeliveryRunner runner;

  /** The runs that are queued, being delivered or backing off. */
  private final Map<RunKey, Debt> debts = new HashMap<>();

  private final Queue<Debt> fresh = new ArrayDeque<>();
  private final Queue<Debt> retries = new ArrayDeque<>();
  private Set<String> asked = Set.of();
  private Deadline chosen = Deadline.after(Duration.ZERO);
  private Deadline quiet = Deadline.after(Duration.ZERO);
  private int running;
  private int resting;
  private int failing;
  private long failuresInARow;
  private @Nullable DeliveryFailure lastFailure;
  private boolean closing;

  private static final class Debt {
    final RunKey run;
    DeliveryRunner.Refusal last = DeliveryRunner.Refusal.NONE;

    /** Whether it has appended since its delivery began. */
    boolean hasGrown;

    Debt(RunKey run) {
      this.run = run;
    }
  }

  DeliveryQueue(Engine engine, Subscription subscription, DeliveryRunner runner) {
    this.engine = engine;
    this.subscription = subscription;
    this.runner = runner;
  }

  void start() {
    engine.workers().run(this::poll);
  }

  /** Has this node deliver until the deadline, given the types that any live node asks for. */
  synchronized void deliverUntil(Deadline deadline, Set<String> types) {
    chosen = deadline;
    asked = types;
    dispatch();
  }

  /** Leaves delivering to another node. A run that is backing off is dropped when it comes due. */
  synchronized void standBy() {
    chosen = Deadline.after(Duration.ZERO);
    Stream.concat(fresh.stream(), retries.stream()).forEach(this::forget);
    fresh.clear();
    retries.clear();
  }

  private synchronized boolean isChosen() {
    return chosen.nanosLeft() > 0;
  }

  private synchronized Set<String> asked() {
    return asked;
  }

  /** Takes note that this runtime may have appended an event which the run owes. */
  synchronized void appended(RunKey run) {
    Debt known = debts.get(run);
    if (known != null) {
      known.hasGrown = true;
    } else {
      add(run);
    }
  }

  private synchronized void add(RunKey run) {
    if (isChosen() && !closing && !debts.containsKey(run)) {
      Debt debt = new Debt(run);
      debts.put(run, debt);
      fresh.add(debt);
      dispatch();
    }
  }

  private synchronized boolean wantsListing() {
    return isChosen() && !closing && (fresh.isEmpty() || engine.isOnlyWriter());
  }

  private void poll() {
    long began = System.nanoTime();
    boolean isDone = false;
    try {
      if (wantsListing()) {
        List<Owed> owed = owed();
        if (!owed.isEmpty()) {
          // What a moved store owes is delivered from the store that it was moved to.
          engine.call(Journal::storeStatus).admit();
        }
        owed.forEach(run -> add(new RunKey(run.tenant(), run.run())));
        isDone = engine.isOnlyWriter();
      }
    } catch (WritException e) {
      LOG.debug(
          "Could not list what {} is owed; trying again: {}", subscription.name(), e.getMessage());
    } finally {
      if (!isDone) {
        // A long backlog is listed less often, so polling takes about a tenth of one connection.
        long pause = Math.min(9 * (System.nanoTime() - began), TimeUnit.SECONDS.toNanos(10));
        engine.workers().later(Duration.ofNanos(Math.max(POLL.toNanos(), pause)), this::poll);
      }
    }
  }

  /** What the store has as owed, once it knows of this runtime's deliveries. */
  List<Owed> owed() {
    runner.acknowledge();
    return engine.call(journal -> journal.owed(subscription.name()));
  }

  private synchronized void dispatch() {
    while (isChosen() && running + resting < RUNS_AT_ONCE && quiet.nanosLeft() <= 0) {
      Debt next = fresh.isEmpty() && !closing ? retries.poll() : fresh.poll();
      if (next == null) {
        return;
      }
      running++;
      next.hasGrown = false;
      DeliveryRunner.Refusal before = next.last;
      engine.workers().runNow(() -> deliver(next, before));
    }
  }

  private void deliver(Debt debt, DeliveryRunner.Refusal before) {
    Optional<DeliveryRunner.Refusal> refusal;
    try {
      refusal = runner.deliver(debt.run, before, this::asked, this::isChosen);
    } catch (RuntimeException | Error e) {
      refusal =
          Optional.of(
              new DeliveryRunner.Refusal(
                  0, before.nextAttempt(0), "Writ failed: " + e, Duration.ZERO));
    }
    ended(debt, refusal);
  }

  private synchronized void ended(Debt debt, Optional<DeliveryRunner.Refusal> refusal) {
    running--;
    if (refusal.isPresent()) {
      backOff(debt, refusal.get());
    } else {
      failuresInARow = 0;
      forget(debt);
      if (debt.hasGrown) {
        add(debt.run);
      }
    }
    dispatch();
    notifyAll();
  }

  private void forget(Debt debt) {
    debts.remove(debt.run);
    failing -= debt.last.attempts() > 0 ? 1 : 0;
  }

  private void backOff(Debt debt, DeliveryRunner.Refusal refusal) {
    failing += debt.last.attempts() > 0 ? 0 : 1;
    debt.last = refusal;
    String text =
        "Run %s%s, attempt %s: %s"
            .formatted(
                debt.run,
                refusal.sequence() == 0 ? "" : ", event " + refusal.sequence(),
                refusal.attempts(),
                refusal.reason());
    lastFailure = new DeliveryFailure(debt.run.tenant(), text);
    // An outage is logged less and less often.
    LOG.atLevel(Long.bitCount(++failuresInARow) == 1 ? Level.WARN : Level.DEBUG)
        .log("A delivery to {} failed, and will be tried again. {}", subscription.name(), text);
    engine.workers().later(pause(refusal.attempts()), () -> cameDue(debt));
    Duration askedFor = shorter(refusal.retryAfter(), subscription.longestBackOff());
    if (askedFor.toNanos() > Math.max(0, quiet.nanosLeft())) {
      quiet = Deadline.after(askedFor);
      engine.workers().later(askedFor, this::dispatch);
    }
    if (failuresInARow >= FAILURES_OF_AN_OUTAGE) {
      resting++;
      engine.workers().later(shorter(LONGEST_REST, subscription.firstBackOff()), this::rested);
    }
  }

  /** Up to a quarter is taken off at random, so that runs which failed together come apart. */
  private Duration pause(int attempts) {
    double nanos =
        Math.min(
            subscription.firstBackOff().toNanos() * Math.pow(2, attempts - 1.0),
            (double) subscription.longestBackOff().toNanos());
    return Duration.ofNanos((long) (nanos * ThreadLocalRandom.current().nextDouble(0.75, 1)));
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) < 0 ? one : other;
  }

  private synchronized void cameDue(Debt debt) {
    retries.add(debt);
    dispatch();
  }

  private synchronized void rested() {
    resting--;
    dispatch();
  }

  synchronized Optional<DeliveryFailure> failure() {
    return Optional.ofNullable(lastFailure).filter(unused -> failing > 0);
  }

  /** Takes no further runs. Those that are queued go on only if no other node could take them. */
  synchronized void beginClosing() {
    closing = true;
    if (!engine.isOnlyWriter()) {
      standBy();
    }
  }

  /** Lets deliveries go on until the deadline, and then interrupts them. */
  void stop(Deadline deadline) {
    synchronized (this) {
      try {
        while (running > 0 && deadline.nanosLeft() > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      standBy();
    }
    runner.interrupt();
    try {
      runner.acknowledge();
    } catch (WritException e) {
      LOG.warn(
          "Could not record the last deliveries to {}, so they will be repeated: {}",
          subscription.name(),
          e.getMessage());
    }
  }
}
