package dev.writ.core.runtime;

import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Ending;
import dev.writ.error.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps of one run that are on a thread, or queued for one. Used under the run's lock. */
final class RunningSteps {
  /** How long a cancel waits for a write in flight. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final RunLoop loop;
  private final Map<Entry, RunningStep> running = new HashMap<>();

  /** The steps that wait on their threads for a moment, in case they can soon go on, by path. */
  private final Map<String, RunningStep> lingering = new HashMap<>();

  /** The threads that are ending a step, each with the step that it will execute next. */
  private final Map<Thread, List<RunningStep>> finishing = new HashMap<>();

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
    // The thread that ended the last step runs this one itself to save a hand-off, unless listeners
    // or other runs are waiting for a thread.
    if (next != null
        && next.isEmpty()
        && loop.engine.settings().listeners().isEmpty()
        && !loop.engine.workers().hasQueue()) {
      next.add(fresh);
    } else {
      loop.engine.workers().runStep(() -> execute(fresh));
    }
  }

  private void execute(RunningStep first) {
    for (List<RunningStep> next = new ArrayList<>(List.of(first)); !next.isEmpty(); ) {
      RunningStep step = next.remove(0);
      step.run()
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
    Optional.ofNullable(running.remove(entry)).ifPresent(RunningStep::interrupt);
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
