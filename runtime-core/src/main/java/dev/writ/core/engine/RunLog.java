package dev.writ.core.engine;

import dev.writ.core.journal.Link;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.store.StoredRuns;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run's history in memory, and how much of it the journal has. After any failure the memory is
 * dropped and read again, because only the journal knows whether an append happened.
 */
final class RunLog {
  private final Journal journal;
  private final RunKey key;
  private final Plans plans;
  private @Nullable History history;
  private @Nullable History offered;
  private int committed;

  RunLog(Journal journal, RunKey key, Plans plans) {
    this.journal = journal;
    this.key = key;
    this.plans = plans;
  }

  boolean isLoaded() {
    return history != null;
  }

  /** The history, which is empty if there is no such run. */
  History history() {
    if (history == null && offered != null) {
      history = offered;
      committed = offered.links().size();
      offered = null;
    } else if (history == null) {
      List<Entry> entries = call(() -> journal.read(key.tenant(), key.id()));
      history = StoredRuns.restore(key.tenant(), key.id(), entries, plans::restore);
      committed = entries.size();
    }
    return history;
  }

  /** What other writers have appended since the history was read or committed. */
  List<Entry> news() {
    return call(() -> journal.readAfter(key.tenant(), key.id(), committed));
  }

  /**
   * Adds the news to a history that has nothing uncommitted. If this throws, forget the history.
   */
  void adopt(List<Entry> news) {
    news.forEach(entry -> StoredRuns.extend(history(), key.tenant(), key.id(), entry));
    committed += news.size();
  }

  boolean hasUncommitted() {
    return history != null && history.links().size() > committed;
  }

  /** Makes every event durable, and returns those that were not. */
  List<Link> commit() {
    if (!hasUncommitted()) {
      return List.of();
    }
    List<Link> links = history().links();
    List<Link> fresh = List.copyOf(links.subList(committed, links.size()));
    RunState state = history().state();
    RunSummary summary =
        RunSummary.of(
            key.tenant(),
            key.id(),
            state.setup().plan().name(),
            state.status(),
            links.get(0).event().time(),
            links.get(links.size() - 1).event().time());
    List<Entry> entries = fresh.stream().map(Link::entry).toList();
    committed +=
        call(
            () -> {
              journal.append(summary, entries);
              return entries.size();
            });
    return fresh;
  }

  /** Takes a history that is known to equal the journal's, in place of reading it. */
  void offer(History kept) {
    offered = kept;
  }

  Optional<History> giveUpIfWaiting() {
    Optional<History> kept =
        Optional.ofNullable(history)
            .filter(
                loaded ->
                    committed > 0
                        && !hasUncommitted()
                        && loaded.state().status() == RunStatus.WAITING);
    forget();
    return kept;
  }

  void forget() {
    history = null;
  }

  /** A pending interrupt is held back, since it would close a store's file channel. */
  private static <T> T call(Supplier<T> store) {
    boolean interrupted = Thread.interrupted();
    try {
      return store.get();
    } catch (RuntimeException e) {
      throw storeError(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Always a new exception, so that a store which throws one object twice has failed twice. */
  static WritException storeError(Exception e) {
    return e instanceof WritException known
        ? new WritException(known.code(), known.failure().message(), e)
        : new WritException(ErrorCode.STORE_FAILED, "The store failed: " + Thrown.describe(e), e);
  }
}
