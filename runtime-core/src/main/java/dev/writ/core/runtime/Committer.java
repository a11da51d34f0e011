package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.journal.Link;
import dev.writ.core.state.History;
import dev.writ.core.store.StoredRuns;
import dev.writ.core.store.Summaries;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A run's history in memory, and how much of it the journal has. After any failure the memory is
 * dropped and read again, because only the journal knows whether an append happened. Used under the
 * run's lock, which it lets go of while it is at the store.
 */
final class Committer {
  /** Until a write's outcome is durable, a crash puts that write in doubt. */
  private static final Duration AFTER_A_WRITE = Duration.ofMillis(5);

  /** Anything else is only executed again. */
  private static final Duration OTHERWISE = Duration.ofMillis(50);

  private final RunLoop loop;
  private final RunKey key;
  private @Nullable Copy copy;
  private @Nullable Future<?> timer;
  private boolean timerIsUrgent;

  /** One reading of the run, with what was recorded since. */
  private static final class Copy {
    final History history;
    Catalog catalog;
    int committed;

    /** How many events somebody is waiting to see committed. */
    int wanted;

    @Nullable WritException failure;

    Copy(History history, Catalog catalog) {
      this.history = history;
      this.catalog = catalog;
      this.committed = history.links().size();
    }
  }

  Committer(RunLoop loop) {
    this.loop = loop;
    this.key = loop.key;
  }

  boolean isLoaded() {
    return copy != null;
  }

  /** The history, which is empty if there is no such run. */
  History history() {
    return requireNonNull(copy).history;
  }

  Catalog catalog() {
    return requireNonNull(copy).catalog;
  }

  void use(Catalog catalog) {
    requireNonNull(copy).catalog = catalog;
  }

  boolean hasUncommitted() {
    return copy != null && copy.history.links().size() > copy.committed;
  }

  /** Whether the journal lacks something that the run has taken from a limit or given back. */
  boolean hasUncommittedReservations() {
    return hasUncommitted()
        && requireNonNull(copy).history.state().reservations().lastChange() >= copy.committed;
  }

  boolean isWanted() {
    return copy != null && copy.wanted > copy.committed;
  }

  /** Reads the run unless it is in memory. Returns whether this call did. */
  boolean load() {
    loop.lock.awaitUninterruptibly(() -> copy != null || !loop.lock.isAtStore());
    if (copy != null) {
      return false;
    }
    Plans plans = loop.engine.plans();
    copy =
        loop.lock.atStore(
            () -> {
              History history =
                  loop.engine
                      .histories()
                      .take(key)
                      .filter(this::bringUpToDate)
                      .orElseGet(() -> loop.engine.read(key));
              return new Copy(
                  history,
                  history.links().isEmpty()
                      ? Catalog.EMPTY
                      : plans.catalog(history.state().setup().plan()));
            });
    return true;
  }

  /** Extends a kept history, unless the journal's no longer ends as it does, as after a purge. */
  private boolean bringUpToDate(History kept) {
    if (loop.engine.isOnlyWriter()) {
      return true;
    }
    List<Link> links = kept.links();
    List<Entry> tail =
        loop.engine.call(journal -> journal.readAfter(key.tenant(), key.id(), links.size() - 1L));
    if (tail.isEmpty() || !tail.get(0).body().equals(links.get(links.size() - 1).entry().body())) {
      return false;
    }
    tail.stream().skip(1).forEach(entry -> StoredRuns.extend(kept, key.tenant(), key.id(), entry));
    return true;
  }

  /** Adds what other writers have appended. With events to commit, a conflict does that instead. */
  boolean readNews() {
    loop.lock.awaitUninterruptibly(() -> !loop.lock.isAtStore());
    Copy mine = copy;
    if (mine == null || hasUncommitted()) {
      return false;
    }
    int known = mine.committed;
    List<Entry> news =
        loop.lock.atStore(
            () -> loop.engine.call(journal -> journal.readAfter(key.tenant(), key.id(), known)));
    if (news.isEmpty() || !mine.equals(copy) || hasUncommitted()) {
      return false;
    } else if (known == 0) {
      // The run has been created meanwhile. Reading it anew also finds its plan's components.
      forget(null);
      return false;
    }
    news.forEach(entry -> StoredRuns.extend(mine.history, key.tenant(), key.id(), entry));
    mine.committed += news.size();
    return true;
  }

  /** Makes the events so far durable, and returns those that were not. */
  List<Link> commit() {
    cancelTimer();
    Copy mine = requireNonNull(copy);
    List<Link> links = mine.history.links();
    List<Link> fresh = List.copyOf(links.subList(mine.committed, links.size()));
    RunSummary summary = Summaries.of(mine.history);
    RunMode mode = mine.history.state().setup().mode();
    List<Entry> entries = new ArrayList<>();
    List<Meter.Bound> bounds = new ArrayList<>();
    for (int i = mine.committed; i < links.size(); i++) {
      entries.add(links.get(i).entry().reservations(mine.history.reservations(i)));
      bounds.addAll(mine.history.bounds(i));
    }
    List<JournalEvent> events =
        List.copyOf(mine.history.events().subList(mine.committed, links.size()));
    try {
      mine.committed +=
          loop.lock.atStore(
              () ->
                  loop.engine
                      .subscribers()
                      .appending(
                          summary, mode, entries, marked -> append(summary, marked, bounds)));
    } finally {
      // An append that fails may have happened.
      for (JournalEvent event : events) {
        if (event instanceof CallEvent.Held held) {
          loop.engine.holds().follow(key, held);
        }
      }
    }
    return fresh;
  }

  private int append(RunSummary summary, List<Entry> entries, List<Meter.Bound> bounds) {
    try {
      return loop.engine.call(
          journal -> {
            if (bounds.isEmpty()) {
              journal.append(summary, entries);
            } else {
              journal.append(summary, entries, bounds);
            }
            return entries.size();
          });
    } finally {
      loop.engine.feeds().wake(key);
    }
  }

  /**
   * Returns once the events so far are durable, whichever thread commits them, or throws why not.
   */
  void awaitCommit(Runnable flush) {
    Copy mine = requireNonNull(copy);
    int target = mine.history.links().size();
    mine.wanted = target;
    while (mine.committed < target) {
      loop.lock.awaitUninterruptibly(() -> !loop.lock.isAtStore());
      if (mine.committed < target && mine.failure != null) {
        throw storeError(mine.failure);
      } else if (mine.committed < target) {
        flush.run();
      }
    }
  }

  /** Commits after a short delay, if nothing else has by then. */
  void commitSoon(boolean urgent) {
    if (timer == null || (urgent && !timerIsUrgent)) {
      cancelTimer();
      timerIsUrgent = urgent;
      Copy mine = requireNonNull(copy);
      int target = mine.history.links().size();
      timer =
          loop.engine
              .workers()
              .after(
                  urgent ? AFTER_A_WRITE : OTHERWISE,
                  () -> loop.inBackground(() -> mine.wanted = Math.max(mine.wanted, target)));
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  /** Drops the memory. Whoever waits for its commit gets the failure. */
  void forget(@Nullable WritException failure) {
    if (copy != null) {
      copy.failure = failure;
    }
    copy = null;
    cancelTimer();
  }

  /** Gives up the history of a run that waits, now that nobody uses this loop. */
  Optional<History> retire() {
    Optional<History> kept =
        Optional.ofNullable(copy)
            .filter(
                loaded ->
                    loaded.committed > 0
                        && !hasUncommitted()
                        && loaded.history.state().status() == RunStatus.WAITING)
            .map(loaded -> loaded.history);
    forget(null);
    return kept;
  }

  /** Always a new exception, so that a store which throws one object twice has failed twice. */
  static WritException storeError(Exception e) {
    return e instanceof WritException known
        ? new WritException(known.code(), known.failure().message(), e)
        : new WritException(ErrorCode.STORE_FAILED, "The store failed: " + Thrown.describe(e), e);
  }
}
