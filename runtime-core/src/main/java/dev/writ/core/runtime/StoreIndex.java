package dev.writ.core.runtime;

import dev.writ.core.state.History;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredRuns;
import dev.writ.core.store.Summaries;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.internal.Queries;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Searches the journal's summaries, and adds the index to those that lack it. A store cannot do
 * that when it migrates, since it cannot fold events. Thread-safe.
 */
public final class StoreIndex {
  private static final Logger LOG = LoggerFactory.getLogger(StoreIndex.class);
  private static final int PAGE = 10_000;
  private static final int RUNS_PER_WRITE = 500;
  private static final int LISTING_ATTEMPTS = 3;

  private final Engine engine;

  /** Held for one page, so that recovery and listings do not each read the same runs. */
  private final Lock indexing = new ReentrantLock(true);

  /** The runs that cannot be indexed. They are read only once. */
  private final Map<RunSummary, Failure> damaged = new ConcurrentHashMap<>();

  StoreIndex(Engine engine) {
    this.engine = engine;
  }

  boolean isKept() {
    return engine.store().journal().keepsIndex();
  }

  Map<RunSummary, Failure> damaged() {
    return Map.copyOf(damaged);
  }

  /** One page for the host. Each run on it has its index, unless it is damaged or none is kept. */
  public List<RunSummary> find(RunQuery asked) {
    RunQuery query = prepare(asked);
    Journal journal = engine.store().journal();
    if (!isKept()) {
      return matchingPage(query);
    }
    List<RunSummary> page = journal.find(query);
    if (lacking(page).isEmpty()) {
      return page;
    }
    indexPage(() -> lacking(journal.find(query)));
    return journal.find(query);
  }

  /** A journal that keeps no index may ignore the id and the flows to leave out. */
  private List<RunSummary> matchingPage(RunQuery query) {
    List<RunSummary> runs = new ArrayList<>();
    for (RunQuery next = query; ; ) {
      List<RunSummary> page = engine.store().journal().find(next);
      page.stream().filter(query::matches).limit(query.limit() - runs.size()).forEach(runs::add);
      if (page.size() < query.limit() || runs.size() == query.limit()) {
        return runs;
      }
      next = next.after(page.get(page.size() - 1));
    }
  }

  /** How many runs the host would find on all pages. */
  public long count(RunQuery asked) {
    return engine.store().journal().count(prepare(asked));
  }

  private List<RunSummary> lacking(List<RunSummary> runs) {
    return runs.stream().filter(run -> run.index().isEmpty() && !damaged.containsKey(run)).toList();
  }

  /** The host's query as the journal needs it. No run will be missed for want of an index. */
  private RunQuery prepare(RunQuery query) {
    Journal journal = engine.store().journal();
    if (Queries.usesIndex(query)) {
      RunStatus[] statuses = query.statuses().toArray(RunStatus[]::new);
      RunQuery candidates =
          RunQuery.all().tenant(query.tenant().orElseThrow()).status(statuses[0], statuses);
      if (isKept()) {
        complete(candidates);
      } else if (journal.find(candidates.unindexed().limit(1)).stream()
          .anyMatch(run -> run.index().isEmpty())) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "This store's journal keeps no index, so it selects runs only by tenant, status, flow and start. Use one that does, or read the runs.");
      }
    }
    return OwnRuns.leftOutOf(query).generation(engine.settings().generation());
  }

  /**
   * Every page of the query. A journal that keeps no index ignores a part of it, so it is checked
   * here.
   */
  public List<RunSummary> list(RunQuery query) {
    List<RunSummary> runs = new ArrayList<>();
    for (RunQuery next = query.limit(PAGE); ; ) {
      List<RunSummary> page = page(next);
      page.stream().filter(query::matches).forEach(runs::add);
      if (page.size() < PAGE) {
        return runs;
      }
      next = next.after(page.get(page.size() - 1));
    }
  }

  /** Indexes those of the selected runs that lack it, and tells recovery what it finds. */
  void complete(RunQuery selection) {
    RunQuery first = selection.unindexed().limit(RUNS_PER_WRITE);
    for (RunQuery query = first; ; ) {
      RunQuery next = query;
      List<RunSummary> page = page(next);
      if (!page.stream().allMatch(damaged::containsKey)) {
        page = indexPage(() -> page(next));
      }
      if (page.size() < RUNS_PER_WRITE) {
        return;
      }
      query = first.after(page.get(page.size() - 1));
    }
  }

  /** The page is read under the lock, since another thread may just have indexed its runs. */
  private List<RunSummary> indexPage(Supplier<List<RunSummary>> unindexed) {
    Map<RunSummary, Long> indexed = new LinkedHashMap<>();
    List<RunSummary> page;
    indexing.lock();
    try {
      page = unindexed.get();
      index(page, indexed);
    } finally {
      indexing.unlock();
    }
    engine.recovery().indexed(indexed.keySet());
    return page;
  }

  private void index(List<RunSummary> page, Map<RunSummary, Long> indexed) {
    engine.call(
        journal -> {
          journal.readEach(
              page.stream().filter(run -> !damaged.containsKey(run)).toList(),
              (run, entries) -> {
                engine.checkOpen();
                DamageCatcher.attempt(
                    found -> note(run, found.failure()),
                    run,
                    () -> fold(run, entries.get(), indexed));
              });
          if (!indexed.isEmpty()) {
            journal.reindex(indexed);
          }
          return indexed;
        });
  }

  private void fold(RunSummary run, List<Entry> entries, Map<RunSummary, Long> indexed) {
    if (!entries.isEmpty() && !StoredRuns.isPurged(entries)) {
      History history =
          StoredRuns.restore(run.tenant(), run.id(), entries, engine.plans()::restore);
      indexed.put(Summaries.of(history), (long) entries.size());
    }
  }

  private void note(RunSummary run, Failure why) {
    damaged.put(run, why);
    LOG.error("Run {} cannot be indexed: {}", run.id(), why.message());
  }

  private List<RunSummary> page(RunQuery query) {
    for (int attempt = 1; ; attempt++) {
      try {
        return engine.call(journal -> journal.find(query));
      } catch (WritException e) {
        if (attempt == LISTING_ATTEMPTS || engine.isClosing()) {
          throw e;
        }
        LOG.warn("Could not list runs; trying again: {}", e.getMessage());
      }
    }
  }
}
