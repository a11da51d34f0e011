package dev.writ.core.state;

import java.time.Instant;

/**
 * How long a call has been waiting for its receiver. It starts over when a blocked run is resumed.
 *
 * @param since when the call first backed off
 */
public record Outage(Instant since, int backOffs) {}
