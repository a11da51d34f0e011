package dev.writ.core.engine;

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
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A store whose journal fails on request. Once it has crashed, it fails for good. */
final class FaultyStore implements Store, Journal {
  private final Store store;
  final AtomicInteger faults = new AtomicInteger();
  volatile Predicate<List<Entry>> failsBefore = entries -> false;
  volatile Predicate<List<Entry>> failsAfter = entries -> false;
  volatile Predicate<RunId> failsToRead = run -> false;
  volatile BooleanSupplier artifactsFail = () -> false;
  volatile Runnable afterMeasuring = () -> {};
  volatile boolean crashed;
  volatile boolean exclusive;
  volatile long generation;

  FaultyStore(Store store) {
    this.store = store;
  }

  /** Matches the first append that holds an event of this type. */
  static Predicate<List<Entry>> first(String type) {
    AtomicBoolean seen = new AtomicBoolean();
    return entries ->
        entries.stream().anyMatch(entry -> entry.type().equals(type)) && !seen.getAndSet(true);
  }

  boolean crash() {
    crashed = true;
    return true;
  }

  private void failIf(boolean fault) {
    if (fault) {
      faults.incrementAndGet();
      throw new WritException(ErrorCode.STORE_FAILED, "The disk is gone.");
    }
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    failIf(crashed || failsBefore.test(entries));
    store.journal().append(run, entries);
    failIf(failsAfter.test(entries));
  }

  @Override
  public void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    failIf(crashed || failsBefore.test(entries));
    store.journal().append(run, entries, bounds);
    failIf(failsAfter.test(entries));
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    failIf(crashed);
    Meter.Reading reading = store.journal().measure(meter, after);
    afterMeasuring.run();
    return reading;
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return store.journal().reaches(meter, after, amount);
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    failIf(crashed || failsToRead.test(run));
    return store.journal().read(tenant, run);
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return store.journal().find(query);
  }

  @Override
  public Journal journal() {
    return this;
  }

  @Override
  public ArtifactStore artifacts() {
    failIf(artifactsFail.getAsBoolean());
    return store.artifacts();
  }

  @Override
  public long generation() {
    return generation + store.generation();
  }

  @Override
  public boolean isExclusive() {
    return exclusive;
  }

  @Override
  public void close() {
    store.close();
  }
}
