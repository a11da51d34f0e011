package dev.writ.samples.benchmarks;

import java.util.concurrent.atomic.AtomicLong;

/**
 * An engine that runs a workload of durable steps in a row: ten that each add one, or an agent's
 * calls.
 */
abstract class Side implements AutoCloseable {
  static final int STEPS = 10;

  final String name;

  /** The steps of one run. */
  final int length;

  private final AtomicLong runs = new AtomicLong();
  private final AtomicLong steps = new AtomicLong();

  Side(String name, int length) {
    this.name = name;
    this.length = length;
  }

  /** Does one run, and returns how many steps its result shows, once that is durable. */
  abstract long execute();

  /** How many runs its store has as succeeded. */
  abstract long stored();

  /** Counts a step, and adds one to its number. */
  final int step(int number) {
    steps.incrementAndGet();
    return number + 1;
  }

  /** One whole run. Thread-safe. */
  final void run() {
    Bench.expect("The output of a run", length, execute());
    runs.incrementAndGet();
  }

  /** Throws unless each run so far executed every step once, and is in the store. */
  final void verify() {
    Bench.expect("Steps executed by " + name, runs.get() * length, steps.get());
    Bench.expect("Runs stored by " + name, runs.get(), stored());
  }

  @Override
  public abstract void close();
}
