package dev.writ.run;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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
  private final @Nullable String flow;
  private final @Nullable Instant from;
  private final @Nullable Instant before;
  private final @Nullable RunSummary after;
  private final int limit;

  private RunQuery(
      @Nullable Tenant tenant,
      Set<RunStatus> statuses,
      @Nullable String flow,
      @Nullable Instant from,
      @Nullable Instant before,
      @Nullable RunSummary after,
      int limit) {
    this.tenant = tenant;
    this.statuses = statuses;
    this.flow = flow;
    this.from = from;
    this.before = before;
    this.after = after;
    this.limit = limit;
  }

  /** The first 100 runs of any status. */
  public static RunQuery all() {
    return new RunQuery(null, Set.of(RunStatus.values()), null, null, null, null, 100);
  }

  /**
   * Only this tenant's runs. A runtime sets this itself, and refuses a query for another tenant.
   */
  public RunQuery tenant(Tenant only) {
    return new RunQuery(only, statuses, flow, from, before, after, limit);
  }

  /** The only tenant to search, if there is one. */
  public Optional<Tenant> tenant() {
    return Optional.ofNullable(tenant);
  }

  /** Only runs with one of these statuses. */
  public RunQuery status(RunStatus first, RunStatus... others) {
    return new RunQuery(
        tenant, Set.copyOf(EnumSet.of(first, others)), flow, from, before, after, limit);
  }

  /** The statuses that match; never empty. */
  public Set<RunStatus> statuses() {
    return statuses;
  }

  /** Only runs of the flow with exactly this name. */
  public RunQuery flow(String name) {
    return new RunQuery(tenant, statuses, requireNonNull(name, "flow"), from, before, after, limit);
  }

  /** The only flow to search, if there is one. */
  public Optional<String> flow() {
    return Optional.ofNullable(flow);
  }

  /** Only runs that started at or after this time, which is kept to the millisecond. */
  public RunQuery startedSince(Instant time) {
    return new RunQuery(tenant, statuses, flow, bound(time), before, after, limit);
  }

  /** The earliest start that matches, if there is one. */
  public Optional<Instant> startedSince() {
    return Optional.ofNullable(from);
  }

  /** Only runs that started before this time, which is kept to the millisecond. */
  public RunQuery startedBefore(Instant time) {
    return new RunQuery(tenant, statuses, flow, from, bound(time), after, limit);
  }

  /** The earliest start that is too late to match, if there is one. */
  public Optional<Instant> startedBefore() {
    return Optional.ofNullable(before);
  }

  private static Instant bound(Instant time) {
    if (time.isBefore(Instant.parse("0001-01-01T00:00:00Z"))
        || time.isAfter(Instant.parse("9999-12-31T23:59:59.999Z"))) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A time to search by is in the years 1 to 9999, not " + time + ".");
    }
    return time.truncatedTo(ChronoUnit.MILLIS);
  }

  /** Whether a run has the tenant, status, flow and start that are asked for, on whatever page. */
  public boolean matches(RunSummary run) {
    return (tenant == null || tenant.equals(run.tenant()))
        && statuses.contains(run.status())
        && (flow == null || flow.equals(run.flow()))
        && (from == null || !run.started().isBefore(from))
        && (before == null || run.started().isBefore(before));
  }

  /** The page that follows this run, the last of the page before. */
  public RunQuery after(RunSummary last) {
    return new RunQuery(tenant, statuses, flow, from, before, last, limit);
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
    return new RunQuery(tenant, statuses, flow, from, before, after, runs);
  }

  /** The size of the page. */
  public int limit() {
    return limit;
  }
}
