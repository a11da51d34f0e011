package dev.writ.core.decide;

import dev.writ.core.event.Authorization;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What the host's code and the store say about a call just before it could go out. The decider
 * reaches neither, so it asks the step's own thread for this.
 *
 * @param authorization as of now, since a ceiling may have tightened or a link been moved
 * @param standIn the outcome of a call that needs no dispatch: the time, a random value, or
 *     whatever a dry run makes up
 * @param hasFallback whether its step has another way to go on, and should not wait out an outage
 */
public record Terms(
    Authorization authorization,
    Charge reservation,
    @Nullable Outcome standIn,
    boolean hasFallback,
    Standing standing) {

  public Terms(
      Authorization authorization,
      Charge reservation,
      @Nullable Outcome standIn,
      boolean hasFallback) {
    this(authorization, reservation, standIn, hasFallback, Standing.FREE);
  }

  public Terms with(Standing found) {
    return new Terms(authorization, reservation, standIn, hasFallback, found);
  }
}
