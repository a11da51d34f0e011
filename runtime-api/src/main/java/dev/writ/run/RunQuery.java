package dev.writ.run;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Selects a page of runs. They come newest first, then by tenant and id in ascending order.
 * Immutable: each setting returns a copy.
 */
public final class RunQuery {
  private final @Nullable Tenant tenant;
  private final Set<RunStatus> statuses;
  private final @Nullable RunSummary after;
  private final int limit;

  private RunQuery(
      @Nullable Tenant tenant, Set<RunStatus> statuses, @Nullable RunSummary after, int limit) {
    this.tenant = tenant;
    this.statuses = statuses;
    this.after = after;
    this.limit = limit;
  }

  /** The first 100 runs of any status. */
  public static RunQuery all() {
    return new RunQuery(null, Set.of(RunStatus.values()), null, 100);
  }

  /**
   * Only this tenant's runs. A runtime sets this itself, and refuses a query for another tenant.
   */
  public RunQuery tenant(Tenant only) {
    return new RunQuery(only, statuses, after, limit);
  }

  /** The only tenant to search, if there is one. */
  public Optional<Tenant> tenant() {
    return Optional.ofNullable(tenant);
  }

  /** Only runs with one of these statuses. */
  public RunQuery status(RunStatus first, RunStatus... others) {
    return new RunQuery(tenant, Set.copyOf(EnumSet.of(first, others)), after, limit);
  }

  /** The statuses that match; never empty. */
  public Set<RunStatus> statuses() {
    return statuses;
  }

  /** The page that follows this run, the last of the page before. */
  public RunQuery after(RunSummary last) {
    return new RunQuery(tenant, statuses, last, limit);
  }

  /** The run that this page follows. */
  public Optional<RunSummary> after() {
    return Optional.ofNullable(after);
  }

  /** At most this many runs, from 1 to 10,000. */
  public RunQuery limit(int runs) {
    if (runs < 1 || runs > 10_000) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A page holds 1 to 10,000 runs, not " + runs + ".");
    }
    return new RunQuery(tenant, statuses, after, runs);
  }

  /** The size of the page. */
  public int limit() {
    return limit;
  }
}
