package dev.writ.core.runtime;

import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredSubscriptions;
import dev.writ.error.WritException;
import dev.writ.run.RunMode;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the store's subscriptions ask for, and so who is owed each event that this runtime commits.
 * Thread-safe.
 *
 * <p>The only writer of a store reads the list once. Any other reads it again and again in the
 * background, so a commit waits for a read only when that has fallen behind. Whoever changes the
 * list waits until no node can still be going by an earlier reading.
 */
public final class SubscriptionList {
  private static final Logger LOG = LoggerFactory.getLogger(SubscriptionList.class);
  private static final Duration REFRESH = Duration.ofMillis(400);

  private final Engine engine;

  /** A journal with no index keeps no deliveries either. */
  private final boolean isKept;

  private volatile Reading last =
      new Reading(StoredSubscriptions.NONE, Deadline.after(Duration.ZERO));

  private record Reading(StoredSubscriptions list, Deadline trusted) {}

  SubscriptionList(Engine engine) {
    this.engine = engine;
    this.isKept = engine.index().isKept();
  }

  /** Reads the list now and from now on. */
  void start() {
    if (isKept) {
      refresh();
    }
  }

  private void refresh() {
    try {
      now();
    } catch (WritException e) {
      LOG.debug("Could not read the subscriptions, so the next commit will: {}", e.getMessage());
    } finally {
      if (!engine.isOnlyWriter()) {
        engine.workers().later(REFRESH, this::refresh);
      }
    }
  }

  /** As the store has them. */
  public StoredSubscriptions now() {
    Deadline trusted = Deadline.after(engine.isOnlyWriter() ? null : Pauses.TRUSTED_FOR);
    return keep(
        new Reading(
            last.list().updated(id -> engine.read(new RunKey(OwnRuns.TENANT, id))), trusted));
  }

  private synchronized StoredSubscriptions keep(Reading read) {
    if (read.list().changes() >= last.list().changes()) {
      last = read;
    }
    return last.list();
  }

  /** As they were last read, however long ago. */
  public StoredSubscriptions known() {
    return last.list();
  }

  /** As the store had them a moment ago. */
  StoredSubscriptions lately() {
    Reading known = last;
    return known.trusted().nanosLeft() > 0 ? known.list() : now();
  }

  /** The entries, each with who is owed it. A dry run has done nothing, so it tells nobody. */
  List<Entry> mark(RunSummary run, RunMode mode, List<Entry> entries) {
    if (mode == RunMode.DRY_RUN || OwnRuns.includes(run) || !isKept) {
      return entries;
    }
    StoredSubscriptions list = lately();
    return list.types().isEmpty()
        ? entries
        : entries.stream().map(entry -> entry.owedTo(list.askingFor(entry.type()))).toList();
  }
}
