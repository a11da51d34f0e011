package dev.writ.spi;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Instant;

/**
 * What one run owes one subscriber.
 *
 * @param entries how many of its entries are {@linkplain Entry#owedTo() owed}
 * @param since the time of the first of them
 */
public record Owed(Tenant tenant, RunId run, long entries, Instant since) {}
