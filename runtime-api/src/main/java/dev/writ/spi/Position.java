package dev.writ.spi;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;

/**
 * A place in a run's history.
 *
 * @param sequence that of an entry
 */
public record Position(Tenant tenant, RunId run, long sequence) {}
