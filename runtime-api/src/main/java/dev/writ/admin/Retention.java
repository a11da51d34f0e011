package dev.writ.admin;

import static java.util.Objects.requireNonNull;

import dev.writ.run.RunId;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the runs to purge, within the tenant of an {@link Admin} if it has one. Immutable. */
public final class Retention {
  private final @Nullable Instant before;
  private final Set<RunId> ids;

  private Retention(@Nullable Instant before, Set<RunId> ids) {
    this.before = before;
    this.ids = ids;
  }

  /** The finished runs whose last event came before this time. */
  public static Retention finishedBefore(Instant time) {
    return new Retention(requireNonNull(time, "time"), Set.of());
  }

  /** These runs. Unless the admin has a tenant, they are the default tenant's. */
  public static Retention runs(RunId first, RunId... others) {
    return new Retention(
        null,
        Stream.concat(Stream.of(first), Stream.of(others)).collect(Collectors.toUnmodifiableSet()));
  }

  /** All runs of one tenant. An admin that has no tenant refuses this. */
  public static Retention wholeTenant() {
    return new Retention(null, Set.of());
  }

  /** The time, if runs are selected by age. */
  public Optional<Instant> before() {
    return Optional.ofNullable(before);
  }

  /** The ids, if runs are selected by id. */
  public Set<RunId> ids() {
    return ids;
  }
}
