package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Activity.Flight;
import dev.writ.core.decide.Ending;
import dev.writ.error.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The steps of one run that are on a thread, or queued for one. Used under the run's lock. */
final class RunningSteps {
  /** How long a cancel waits for a write in flight. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** Less time in the queue than this is not worth an event yet. */
  private static final Duration WORTH_RECORDING = Duration.ofMillis(100);

  private final RunLoop loop;
  private final Map<Entry, RunningStep> running = new HashMap<>();

  /** The steps that wait on their threads for a moment, in case they can soon go on, by path. */
  private final Map<String, RunningStep> lingering = new HashMap<>();

  /** The threads that are ending a step, each with the step that it will execute next. */
  private final Map<Thread, List<RunningStep>> finishing = new HashMap<>();

  /** The steps whose threads are making a call. */
  private final Map<Flight, RunningStep> lent = new HashMap<>();

  /** Those of the running steps that wait for a thread. */
  private final Set<Entry> queued = new LinkedHashSet<>();

  /**
   * Since when every running step has been queued, and how much such time is yet to be recorded.
   */
  private @Nullable Instant queuedSince;

  private Duration timeQueued = Duration.ZERO;

  /** How many of this runtime's own threads are awaiting the run. */
  private int awaitingSteps;

  RunningSteps(RunLoop loop) {
    this.loop = loop;
  }

  void enter(Entry entry) {
    if (!loop.activity.isCurrent(entry)) {
      return;
    }
    RunningStep step = lingering.remove(entry.step());
    if (step != null) {
      step.goOnAs(entry);
      running.put(entry, step);
      return;
    }
    RunningStep fresh = new RunningStep(loop, this, entry);
    running.put(entry, fresh);
    List<RunningStep> next = finishing.get(Thread.currentThread());
    Workers workers = loop.engine.workers();
    // The thread that ended the last step runs this one itself to save a hand-off, unless other
    // runs are waiting for a thread.
    if (next != null && next.isEmpty() && !workers.hasQueue()) {
      next.add(fresh);
    } else if (awaitingSteps > 0) {
      workers.runNow(() -> execute(fresh));
    } else if (!workers.offerStep(loop.key.tenant(), () -> execute(fresh))) {
      queued.add(entry);
      workers.queueStep(loop.key.tenant(), () -> dequeue(entry));
    }
    measureQueue();
  }

  /**
   * Executes a step that was queued, unless it has left the queue in another way. This takes the
   * lock itself.
   */
  private void dequeue(Entry entry) {
    List<RunningStep> step = new ArrayList<>();
    loop.inBackground(
        () -> {
          if (queued.remove(entry)) {
            step.add(requireNonNull(running.get(entry)));
            measureQueue();
            Duration time = timeQueued;
            if (time.compareTo(WORTH_RECORDING) >= 0) {
              timeQueued = Duration.ZERO;
              loop.decide(entry, decider -> decider.queued(time));
            }
          }
        });
    step.forEach(this::execute);
  }

  private void measureQueue() {
    boolean allQueued = !queued.isEmpty() && queued.size() == running.size();
    if (allQueued && queuedSince == null) {
      queuedSince = loop.engine.settings().now();
    } else if (!allQueued && queuedSince != null) {
      timeQueued = timeQueued.plus(Duration.between(queuedSince, loop.engine.settings().now()));
      queuedSince = null;
    }
  }

  /**
   * Notes that a step or tool of another run awaits this one. That step holds its place in the
   * meantime, so this run's steps must not queue for one: if every place were held like that, none
   * would ever be free.
   */
  void awaitedByStep() {
    awaitingSteps++;
    queued.forEach(entry -> loop.engine.workers().runNow(() -> dequeue(entry)));
  }

  void noLongerAwaitedByStep() {
    awaitingSteps--;
  }

  private void execute(RunningStep first) {
    for (List<RunningStep> next = new ArrayList<>(List.of(first)); !next.isEmpty(); ) {
      RunningStep step = next.remove(0);
      step.run()
          // Closing makes calls to the runtime throw, which is no failure of the step. The next
          // runtime enters it again.
          .filter(
              ending ->
                  !((ending instanceof Ending.Threw || ending instanceof Ending.Blocked)
                      && loop.engine.isClosing()))
          .ifPresent(
              ending ->
                  loop.inBackground(
                      () -> {
                        finishing.put(Thread.currentThread(), next);
                        try {
                          loop.decide(step.entry(), decider -> decider.ended(step.entry(), ending));
                          loop.flush();
                        } finally {
                          finishing.remove(Thread.currentThread());
                        }
                      }));
    }
  }

  void stopSoon(Entry entry, Failure why) {
    loop.engine
        .workers()
        .later(
            GRACE,
            () -> loop.submit(entry, decider -> decider.ended(entry, new Ending.Stopped(why))));
  }

  void interrupt(Entry entry) {
    RunningStep step = running.remove(entry);
    if (step != null) {
      step.interrupt();
      if (lent.values().remove(step)) {
        loop.engine.workers().writeOff(step.thread());
      }
    }
    queued.remove(entry);
    measureQueue();
  }

  /**
   * Has the calling thread make the call once it lets go of the lock, if it is the step's and is
   * free for that.
   */
  boolean lend(Flight flight, Runnable dispatch) {
    RunningStep step = loop.activity.entryOf(flight).map(running::get).orElse(null);
    boolean lends = step != null && flight.call().dispatches() == 1 && step.lend(dispatch);
    if (lends) {
      lent.put(flight, step);
    }
    return lends;
  }

  /** The entry that cannot go on before this call's code has returned. */
  Optional<Entry> entryInside(Flight flight) {
    return Optional.ofNullable(lent.get(flight))
        .map(RunningStep::entry)
        .filter(loop.activity::isCurrent);
  }

  void returned(Flight flight) {
    lent.remove(flight);
  }

  /** Keeps a step's thread past the end of its entry. The step's next entry goes on there. */
  void linger(RunningStep step) {
    running.remove(step.entry());
    lingering.put(step.entry().step(), step);
  }

  boolean lingers(RunningStep step) {
    return step.equals(lingering.get(step.entry().step()));
  }

  boolean anyLingers() {
    return !lingering.isEmpty();
  }

  void dismiss(RunningStep step) {
    lingering.remove(step.entry().step(), step);
  }

  void dismissLingering() {
    lingering.clear();
  }
}
