package dev.writ.flow;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/** The sizes past which Writ refuses a manifest or a value. Immutable. */
public final class Limits {
  private static final Limits DEFAULTS =
      new Limits(1 << 20, 64, 100_000, 256, 16 << 20, 256L << 20, 10_000);

  private final int manifestBytes;
  private final int nesting;
  private final int steps;
  private final int concurrency;
  private final int payloadBytes;
  private final long runBytes;
  private final int backlog;

  private Limits(
      int manifestBytes,
      int nesting,
      int steps,
      int concurrency,
      int payloadBytes,
      long runBytes,
      int backlog) {
    this.backlog = within("backlog", backlog, Integer.MAX_VALUE);
    this.runBytes = runBytes;
    this.manifestBytes = within("manifestBytes", manifestBytes, 1 << 28);
    this.nesting = within("nesting", nesting, 200);
    this.steps = within("steps", steps, Integer.MAX_VALUE);
    this.concurrency = within("concurrency", concurrency, Integer.MAX_VALUE);
    this.payloadBytes = within("payloadBytes", payloadBytes, 1 << 28);
  }

  /**
   * A manifest of 1 MiB, nesting 64, 100,000 steps, concurrency 256, a payload of 16 MiB, a run of
   * 256 MiB and a backlog of 10,000.
   */
  public static Limits defaults() {
    return DEFAULTS;
  }

  /** The size of a manifest, before and after its aliases are expanded. */
  public int manifestBytes() {
    return manifestBytes;
  }

  /** A copy with that size, up to 256 MiB. */
  public Limits manifestBytes(int value) {
    return new Limits(value, nesting, steps, concurrency, payloadBytes, runBytes, backlog);
  }

  /** The depth of a manifest, an expression or a payload. */
  public int nesting() {
    return nesting;
  }

  /** A copy with that depth, up to 200. */
  public Limits nesting(int value) {
    return new Limits(manifestBytes, value, steps, concurrency, payloadBytes, runBytes, backlog);
  }

  /** The number of steps in a plan, and of calls in one step. */
  public int steps() {
    return steps;
  }

  /** A copy with that number. */
  public Limits steps(int value) {
    return new Limits(manifestBytes, nesting, value, concurrency, payloadBytes, runBytes, backlog);
  }

  /**
   * A manifest's {@code concurrency}, and the steps that a runtime executes at once in all runs.
   *
   * <p>A further sixteenth is kept for tenants that have no step executing. Besides those threads a
   * runtime has at most 64 for look-up hooks and for starting compensations, 32 for its own work, 4
   * for each listener and 8 for each subscription. Each run that has a step executing may use as
   * many for calls as its flow's {@code concurrency}.
   */
  public int concurrency() {
    return concurrency;
  }

  /** A copy with that number. */
  public Limits concurrency(int value) {
    return new Limits(manifestBytes, nesting, steps, value, payloadBytes, runBytes, backlog);
  }

  /** The size of one input or result as canonical JSON. Artifacts may be larger. */
  public int payloadBytes() {
    return payloadBytes;
  }

  /** A copy with that size, up to 256 MiB. */
  public Limits payloadBytes(int value) {
    return new Limits(manifestBytes, nesting, steps, concurrency, value, runBytes, backlog);
  }

  /**
   * The size of one run's history: its events' data as stored, and 512 bytes for each event. A run
   * that grows past it is blocked, and stays readable.
   */
  public long runBytes() {
    return runBytes;
  }

  /** A copy with that size. A run in memory takes a few times as much. */
  public Limits runBytes(long value) {
    if (value < 1) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The limit runBytes must be positive, not " + value + ".");
    }
    return new Limits(manifestBytes, nesting, steps, concurrency, payloadBytes, value, backlog);
  }

  /**
   * How many of one tenant's steps may wait for a thread, or in a cluster how many of its runs may
   * be running. Past that, starting a run throws {@code overloaded}.
   */
  public int backlog() {
    return backlog;
  }

  /** A copy with that number. */
  public Limits backlog(int value) {
    return new Limits(manifestBytes, nesting, steps, concurrency, payloadBytes, runBytes, value);
  }

  private static int within(String name, int value, int max) {
    if (value < 1 || value > max) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The limit " + name + " must be from 1 to " + max + ", not " + value + ".");
    }
    return value;
  }
}
