package dev.writ.admin;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the runs to purge, within the tenant of an {@link Admin} if it has one. Immutable. */
public final class Retention {
  private final @Nullable Instant before;
  private final Set<RunId> ids;

  private final Set<String> context;

  private Retention(@Nullable Instant before, Set<RunId> ids, Set<String> context) {
    this.context = context;
    this.before = before;
    this.ids = ids;
  }

  /** The finished runs whose last event came before this time. */
  public static Retention finishedBefore(Instant time) {
    return new Retention(requireNonNull(time, "time"), Set.of(), Set.of());
  }

  /**
   * These runs, and all the runs of these sessions. Unless the admin has a tenant, they are the
   * default tenant's.
   */
  public static Retention runs(RunId first, RunId... others) {
    return new Retention(
        null,
        Stream.concat(Stream.of(first), Stream.of(others)).collect(Collectors.toUnmodifiableSet()),
        Set.of());
  }

  /**
   * The runs whose context has all of these values, such as every run of one customer. Unless the
   * admin has a tenant, they are the default tenant's.
   */
  public static Retention context(Map<String, ?> values) {
    if (values.isEmpty()) {
      throw new WritException(ErrorCode.INVALID_USE, "Name a value of the context to purge by.");
    }
    return new Retention(
        null,
        Set.of(),
        values.entrySet().stream()
            .map(value -> RunIndex.fingerprint(value.getKey(), value.getValue()))
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** All runs of one tenant. An admin that has no tenant refuses this. */
  public static Retention wholeTenant() {
    return new Retention(null, Set.of(), Set.of());
  }

  /** The time, if runs are selected by age. */
  public Optional<Instant> before() {
    return Optional.ofNullable(before);
  }

  /** The ids, if runs are selected by id. */
  public Set<RunId> ids() {
    return ids;
  }

  /** The {@linkplain RunIndex#fingerprint fingerprints}, if runs are selected by context. */
  public Set<String> context() {
    return context;
  }
}
