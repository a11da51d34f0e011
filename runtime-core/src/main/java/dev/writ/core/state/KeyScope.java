package dev.writ.core.state;

import dev.writ.run.RunId;
import org.jspecify.annotations.Nullable;

/**
 * What sets the idempotency keys of a run, and of its retries and repairs, apart from all others.
 *
 * @param run the first of those runs
 * @param flow the name of that run's flow, or null if it began when keys did not cover that
 */
public record KeyScope(RunId run, @Nullable String flow) {}
