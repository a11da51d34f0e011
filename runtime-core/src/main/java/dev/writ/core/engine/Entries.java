package dev.writ.core.engine;

import dev.writ.core.state.Ending;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepEnd;
import dev.writ.core.state.StepState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The steps of one run that are on a thread, or queued for one. Used under the run's lock. */
final class Entries {
  /**
   * How long a cancel waits for a write in flight. Interrupting it at once would only make doubt.
   */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final RunDriver driver;
  private final Map<String, StepEntry> entries = new HashMap<>();
  private final Set<String> inGrace = new HashSet<>();

  /** While a step's own thread is ending it, the steps that this starts. */
  private @Nullable List<StepEntry> followers;

  Entries(RunDriver driver) {
    this.driver = driver;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean has(String step) {
    return entries.containsKey(step);
  }

  boolean isCurrent(StepEntry entry) {
    return entry.equals(entries.get(entry.step()));
  }

  void enter(StepState step) {
    if (!has(step.id())) {
      StepEntry entry = new StepEntry(driver, step);
      entries.put(step.id(), entry);
      if (followers == null) {
        start(entry);
      } else {
        followers.add(entry);
      }
    }
  }

  private void start(StepEntry first) {
    driver
        .engine()
        .workers()
        .runStep(
            () -> {
              for (StepEntry entry = first; entry != null; ) {
                Ending ending = entry.run().orElse(null);
                entry = ending == null ? null : endAndGoOn(entry, ending);
              }
            });
  }

  /**
   * Ends an entry on its own thread, and returns a step for that thread to go on with, which is
   * quicker than waking another. It gets none if it has listeners to call, or other steps queue.
   */
  private @Nullable StepEntry endAndGoOn(StepEntry entry, Ending ending) {
    List<StepEntry> next = new ArrayList<>();
    driver.inBackground(
        () -> {
          followers = next;
          try {
            endIfCurrent(entry, ending);
          } finally {
            followers = null;
            int kept = driver.lock().isDelivered() && !driver.engine().workers().hasQueue() ? 1 : 0;
            while (next.size() > kept) {
              start(next.remove(kept));
            }
          }
        });
    return next.isEmpty() ? null : next.get(0);
  }

  /** Stops the steps of a cancelled run. Returns whether any has ended by now. */
  boolean stop(List<StepState> steps) {
    boolean ended = false;
    for (StepState step : steps) {
      Ending ending = new Ending.Stopped(driver.state().cancellation().orElseThrow());
      StepEntry entry = entries.get(step.id());
      if (entry == null || !driver.flights().awaitsWrite(step.id())) {
        conclude(step.id(), ending);
        ended = true;
      } else if (inGrace.add(step.id())) {
        driver.engine().workers().later(GRACE, () -> end(entry, ending));
      }
    }
    return ended;
  }

  /** Ends an entry and advances the run, unless something else ended it first. Takes the lock. */
  void end(StepEntry entry, Ending ending) {
    driver.inBackground(() -> endIfCurrent(entry, ending));
  }

  private void endIfCurrent(StepEntry entry, Ending ending) {
    if (isCurrent(entry)) {
      conclude(entry.step(), ending);
      driver.advance();
    }
  }

  private void conclude(String step, Ending ending) {
    StepEntry entry = entries.remove(step);
    if (entry != null) {
      entry.interrupt();
    }
    if (ending instanceof Ending.Stopped) {
      driver.flights().interrupt(step);
    }
    RunState state = driver.state();
    driver.record(
        StepEnd.end(state, state.step(step), ending, driver.engine().settings().limits()));
  }

  /** Drops every entry with nothing recorded. Their threads can do no more, and unwind. */
  void abandonAll() {
    entries.values().forEach(StepEntry::interrupt);
    entries.clear();
    inGrace.clear();
  }
}
