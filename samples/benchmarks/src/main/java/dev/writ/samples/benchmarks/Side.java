package dev.writ.samples.benchmarks;

import java.util.concurrent.atomic.AtomicLong;

/** An engine that runs the shared workload: ten durable steps in a row, each adding one. */
abstract class Side implements AutoCloseable {
  static final int STEPS = 10;

  final String name;
  private final AtomicLong runs = new AtomicLong();
  private final AtomicLong steps = new AtomicLong();

  Side(String name) {
    this.name = name;
  }

  /** Runs the ten steps from zero, and returns the last one's output once that is durable. */
  abstract long execute();

  /** How many runs its store has as succeeded. */
  abstract long stored();

  /** All that a step does. */
  final int step(int number) {
    steps.incrementAndGet();
    return number + 1;
  }

  /** One whole run. Thread-safe. */
  final void run() {
    Bench.expect("The output of a run", STEPS, execute());
    runs.incrementAndGet();
  }

  /** Throws unless each run so far executed every step once, and is in the store. */
  final void verify() {
    Bench.expect("Steps executed by " + name, runs.get() * STEPS, steps.get());
    Bench.expect("Runs stored by " + name, runs.get(), stored());
  }

  @Override
  public abstract void close();
}
