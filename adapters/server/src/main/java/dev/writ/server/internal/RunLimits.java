package dev.writ.server.internal;

import dev.writ.flow.Limits;

/** The limits for reading a run that was within its host's limits, whatever those were. */
public final class RunLimits {
  /** The highest that a host can set. */
  public static final Limits HIGHEST =
      Limits.defaults()
          .manifestBytes(1 << 28)
          .payloadBytes(1 << 28)
          .nesting(200)
          .steps(Integer.MAX_VALUE)
          .concurrency(Integer.MAX_VALUE);

  private RunLimits() {}
}
