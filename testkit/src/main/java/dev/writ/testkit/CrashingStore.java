package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Meter;
import dev.writ.spi.Store;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The store as one process sees it, until it crashes at a chosen event.
 *
 * <p>Threads cannot be killed, so from the crash on every append fails, which lets no further write
 * out. What the process still tries to append is kept apart, as hindsight. That is how the sweep
 * knows what became of the writes that were in flight.
 */
final class CrashingStore implements Store, Journal {
  private final Store durable;
  private final Journal hindsight;
  private final Point point;
  private long events;
  private @Nullable String crash;

  /**
   * Where to crash.
   *
   * @param event counted from 1, over all the runs in the store
   * @param stored whether the commit that holds it survives
   */
  record Point(long event, boolean stored) {
    static final Point NEVER = new Point(Long.MAX_VALUE, false);
  }

  CrashingStore(Store durable, Store hindsight, Point point) {
    this.durable = durable;
    this.hindsight = hindsight.journal();
    this.point = point;
  }

  /** Where it crashed, in words. */
  synchronized Optional<String> crash() {
    return Optional.ofNullable(crash);
  }

  /** The point that follows the commit at which it crashed. */
  synchronized Point next() {
    return new Point(events + 1, point.stored());
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    append(run, entries, List.of());
  }

  @Override
  public synchronized void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    hindsight.append(run, entries, bounds);
    if (crash == null) {
      events += entries.size();
      if (events < point.event() || point.stored()) {
        durable.journal().append(run, entries);
      }
      if (events < point.event()) {
        return;
      }
      crash =
          "just "
              + (point.stored() ? "after" : "before")
              + " the commit of "
              + entries.stream()
                  .map(
                      entry -> entry.type() + (entry.step().isEmpty() ? "" : " in " + entry.step()))
                  .toList();
    }
    throw new WritException(ErrorCode.STORE_FAILED, "The crash sweep has ended this runtime.");
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    return hindsight.measure(meter, after);
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return hindsight.reaches(meter, after, amount);
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return hindsight.read(tenant, run);
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return hindsight.find(query);
  }

  @Override
  public boolean keepsIndex() {
    return true;
  }

  @Override
  public synchronized void reindex(Map<RunSummary, Long> runs) {
    hindsight.reindex(runs);
    if (crash == null) {
      durable.journal().reindex(runs);
    }
  }

  @Override
  public Journal journal() {
    return this;
  }

  @Override
  public ArtifactStore artifacts() {
    return durable.artifacts();
  }

  @Override
  public long generation() {
    return durable.generation();
  }

  @Override
  public void close() {}
}
