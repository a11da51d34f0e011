package dev.writ.run;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a store can say about a run without reading its history. It holds no payload. Whether two
 * are equal does not depend on their {@link #index}. Immutable.
 */
public final class RunSummary {
  private final Tenant tenant;
  private final RunId id;
  private final String flow;
  private final RunStatus status;
  private final Instant started;
  private final Instant updated;
  private final @Nullable RunIndex index;

  private RunSummary(
      Tenant tenant,
      RunId id,
      String flow,
      RunStatus status,
      Instant started,
      Instant updated,
      @Nullable RunIndex index) {
    this.index = index;
    this.tenant = tenant;
    this.id = id;
    this.flow = flow;
    this.status = status;
    this.started = started.truncatedTo(ChronoUnit.MILLIS);
    this.updated = updated.truncatedTo(ChronoUnit.MILLIS);
  }

  /** A summary with no index. Times are kept to the millisecond. */
  public static RunSummary of(
      Tenant tenant, RunId id, String flow, RunStatus status, Instant started, Instant updated) {
    return new RunSummary(tenant, id, flow, status, started, updated, null);
  }

  /** The tenant that owns the run. */
  public Tenant tenant() {
    return tenant;
  }

  /** The run's id. */
  public RunId id() {
    return id;
  }

  /** The name of its flow. */
  public String flow() {
    return flow;
  }

  /** Its status as of its last event. */
  public RunStatus status() {
    return status;
  }

  /** The time of its first event. */
  public Instant started() {
    return started;
  }

  /** The time of its last event. */
  public Instant updated() {
    return updated;
  }

  /** A copy with this index. */
  public RunSummary index(RunIndex known) {
    return new RunSummary(
        tenant, id, flow, status, started, updated, requireNonNull(known, "index"));
  }

  /**
   * What the run waits for and needs. It is absent if only the events can tell: the journal keeps
   * no index, or an earlier release wrote the run and no runtime has indexed it yet.
   */
  public Optional<RunIndex> index() {
    return Optional.ofNullable(index);
  }

  private List<Object> fields() {
    return List.of(tenant, id, flow, status, started, updated);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RunSummary that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return fields().toString();
  }
}
