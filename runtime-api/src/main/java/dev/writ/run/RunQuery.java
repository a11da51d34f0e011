package dev.writ.run;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Queries;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Selects a page of runs. They come newest first, then by tenant and id in ascending order. A
 * setting that looks at the {@link RunIndex} matches no summary that lacks one. Immutable: each
 * setting returns a copy.
 */
public final class RunQuery {
  private final Settings settings;

  /** A copy is changed only before a query takes it. */
  private static final class Settings {
    @Nullable Tenant tenant;
    Set<RunStatus> statuses = Set.of(RunStatus.values());
    @Nullable String flow;
    @Nullable Instant from;
    @Nullable Instant before;
    @Nullable Instant dueBy;
    Set<Wait.Kind> waits = Set.of();
    @Nullable RunId parent;
    Set<String> context = Set.of();
    @Nullable String code;
    Set<String> exceptFlows = Set.of();
    String idStart = "";
    @Nullable String role;
    boolean sessions;
    @Nullable ErrorCode blockedBy;
    boolean restored;
    @Nullable Long generation;
    boolean unindexed;
    @Nullable RunSummary after;
    int limit = 100;
  }

  private RunQuery(Settings settings) {
    this.settings = settings;
  }

  private RunQuery with(Consumer<Settings> change) {
    Settings copy = new Settings();
    copy.tenant = settings.tenant;
    copy.statuses = settings.statuses;
    copy.flow = settings.flow;
    copy.from = settings.from;
    copy.before = settings.before;
    copy.dueBy = settings.dueBy;
    copy.waits = settings.waits;
    copy.parent = settings.parent;
    copy.context = settings.context;
    copy.code = settings.code;
    copy.exceptFlows = settings.exceptFlows;
    copy.idStart = settings.idStart;
    copy.role = settings.role;
    copy.sessions = settings.sessions;
    copy.blockedBy = settings.blockedBy;
    copy.restored = settings.restored;
    copy.generation = settings.generation;
    copy.unindexed = settings.unindexed;
    copy.after = settings.after;
    copy.limit = settings.limit;
    change.accept(copy);
    return new RunQuery(copy);
  }

  /** The first 100 runs of any status. */
  public static RunQuery all() {
    return new RunQuery(new Settings());
  }

  /**
   * Only this tenant's runs. A runtime sets this itself, and refuses a query for another tenant.
   */
  public RunQuery tenant(Tenant only) {
    return with(next -> next.tenant = only);
  }

  /** The only tenant to search, if there is one. */
  public Optional<Tenant> tenant() {
    return Optional.ofNullable(settings.tenant);
  }

  /** Only runs with one of these statuses. */
  public RunQuery status(RunStatus first, RunStatus... others) {
    return with(next -> next.statuses = Set.copyOf(EnumSet.of(first, others)));
  }

  /** The statuses that match; never empty. */
  public Set<RunStatus> statuses() {
    return settings.statuses;
  }

  /** Only runs of the flow with exactly this name. */
  public RunQuery flow(String name) {
    return with(next -> next.flow = requireNonNull(name, "flow"));
  }

  /** The only flow to search, if there is one. */
  public Optional<String> flow() {
    return Optional.ofNullable(settings.flow);
  }

  /** No runs of the flows with these names. */
  public RunQuery exceptFlows(Set<String> names) {
    return with(next -> next.exceptFlows = Set.copyOf(names));
  }

  /** The flows that are left out. */
  public Set<String> exceptFlows() {
    return settings.exceptFlows;
  }

  /** Only runs whose id begins with exactly this text. No character in it is a wildcard. */
  public RunQuery idStartsWith(String text) {
    return with(next -> next.idStart = requireNonNull(text, "text"));
  }

  /** What an id must begin with, which may be the empty string. */
  public String idStartsWith() {
    return settings.idStart;
  }

  /** Only runs that started at or after this time, which is kept to the millisecond. */
  public RunQuery startedSince(Instant time) {
    return with(next -> next.from = bound(time));
  }

  /** The earliest start that matches, if there is one. */
  public Optional<Instant> startedSince() {
    return Optional.ofNullable(settings.from);
  }

  /** Only runs that started before this time, which is kept to the millisecond. */
  public RunQuery startedBefore(Instant time) {
    return with(next -> next.before = bound(time));
  }

  /** The earliest start that is too late to match, if there is one. */
  public Optional<Instant> startedBefore() {
    return Optional.ofNullable(settings.before);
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

  /** Only runs whose wake time is this one or earlier. It is kept to the millisecond. */
  public RunQuery dueBy(Instant time) {
    return with(next -> next.dueBy = bound(time));
  }

  /** The latest wake time that matches, if there is one. */
  public Optional<Instant> dueBy() {
    return Optional.ofNullable(settings.dueBy);
  }

  /**
   * Only runs with an open wait of one of these kinds. <b>This changes the order</b>: the run that
   * has {@linkplain RunIndex#waitingSince waited longest} comes first.
   */
  public RunQuery waitingFor(Wait.Kind first, Wait.Kind... others) {
    return with(
        next ->
            next.waits = Set.copyOf(Stream.concat(Stream.of(first), Stream.of(others)).toList()));
  }

  /** The kinds of wait of which a run must have one, unless there are none. */
  public Set<Wait.Kind> waitingFor() {
    return settings.waits;
  }

  /** Only runs with this {@linkplain RunIndex#parent() parent}. */
  public RunQuery parent(RunId run) {
    return with(next -> next.parent = requireNonNull(run, "parent"));
  }

  /** The parent that a run must have, if there is one. */
  public Optional<RunId> parent() {
    return Optional.ofNullable(settings.parent);
  }

  /**
   * Only runs whose context has all of these {@linkplain RunIndex#fingerprint fingerprints}. On an
   * encrypted store the query must name a tenant, since each has its own key.
   */
  public RunQuery context(Set<String> fingerprints) {
    return with(next -> next.context = Set.copyOf(fingerprints));
  }

  /**
   * Only runs whose context has this value too. A number and its text find the same runs.
   *
   * <p>So do two Unicode spellings of one name. A manifest's default is not indexed.
   */
  public RunQuery context(String name, Object value) {
    Set<String> all = new HashSet<>(context());
    all.add(RunIndex.fingerprint(name, value));
    return context(all);
  }

  /** The fingerprints that a run's context must have. */
  public Set<String> context() {
    return settings.context;
  }

  /** Only runs that need this {@linkplain RunIndex#code() code}. */
  public RunQuery needing(String code) {
    return with(next -> next.code = requireNonNull(code, "code"));
  }

  /** The code that a run must need, if there is any. */
  public Optional<String> needing() {
    return Optional.ofNullable(settings.code);
  }

  /**
   * Only runs with an open approval that {@linkplain RunIndex#roles() asks for this role}. One that
   * anybody may answer does not match.
   */
  public RunQuery role(String name) {
    return with(next -> next.role = requireNonNull(name, "role"));
  }

  /** The role that a run must ask for, if there is one. */
  public Optional<String> role() {
    return Optional.ofNullable(settings.role);
  }

  /** Only the newest run of each session. */
  public RunQuery sessions() {
    return with(next -> next.sessions = true);
  }

  /** Whether only the newest run of each session matches. */
  public boolean isSessions() {
    return settings.sessions;
  }

  /** Only runs that are blocked, and whose failure has this code. */
  public RunQuery blockedBy(ErrorCode cause) {
    return with(next -> next.blockedBy = requireNonNull(cause, "cause"));
  }

  /** What a run must be blocked by, if anything. */
  public Optional<ErrorCode> blockedBy() {
    return Optional.ofNullable(settings.blockedBy);
  }

  /** Only runs that a restored store {@linkplain Run#isHeld holds}. */
  public RunQuery restored() {
    return with(next -> next.restored = true);
  }

  /** Whether only held runs match. */
  public boolean isRestored() {
    return settings.restored;
  }

  /**
   * Gives the store's generation, which {@link #restored} needs. A runtime sets this itself, so
   * only code that asks a journal directly has to.
   */
  public RunQuery generation(long ofStore) {
    return with(next -> next.generation = ofStore);
  }

  /** If only held runs match, the generation that a run's own must be before. */
  public Optional<Long> heldIn() {
    if (settings.restored && settings.generation == null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A search for restored runs needs the store's generation. Use Runs.list, or set it on the query.");
    }
    return Optional.ofNullable(settings.restored ? settings.generation : null);
  }

  /** Only runs whose summary has no index. */
  public RunQuery unindexed() {
    return with(next -> next.unindexed = true);
  }

  /** Whether only runs with no index match. */
  public boolean isUnindexed() {
    return settings.unindexed;
  }

  /** Whether a run is among those that are asked for, on whatever page. */
  public boolean matches(RunSummary run) {
    return tenant().map(run.tenant()::equals).orElse(true)
        && statuses().contains(run.status())
        && flow().map(run.flow()::equals).orElse(true)
        && !exceptFlows().contains(run.flow())
        && run.id().value().startsWith(idStartsWith())
        && startedSince().map(from -> !run.started().isBefore(from)).orElse(true)
        && startedBefore().map(run.started()::isBefore).orElse(true)
        && run.index().map(this::matchesIndex).orElse(!Queries.usesIndex(this));
  }

  private boolean matchesIndex(RunIndex index) {
    return !isUnindexed()
        && dueBy()
            .map(time -> index.wake().filter(wake -> !wake.isAfter(time)).isPresent())
            .orElse(true)
        && (waitingFor().isEmpty() || !Collections.disjoint(waitingFor(), index.waits().keySet()))
        && (parent().isEmpty() || parent().equals(index.parent()))
        && index.context().containsAll(context())
        && needing().map(index.code()::contains).orElse(true)
        && role().map(index.roles()::contains).orElse(true)
        && (!isSessions() || (index.isSession() && !index.isContinued()))
        && (blockedBy().isEmpty() || blockedBy().equals(index.blockedBy()))
        && heldIn().map(store -> index.generation().orElse(store) < store).orElse(true);
  }

  /** The order in which the matching runs come. */
  public Comparator<RunSummary> order() {
    Comparator<RunSummary> byTime =
        waitingFor().isEmpty()
            ? Comparator.comparing(RunSummary::started).reversed()
            : Comparator.comparing(RunQuery::waitingSince);
    return byTime.thenComparing(run -> run.tenant().name()).thenComparing(run -> run.id().value());
  }

  private static Instant waitingSince(RunSummary run) {
    return run.index()
        .flatMap(RunIndex::waitingSince)
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_USE,
                    "A page of waiting runs cannot follow run %s, whose summary shows no wait. Give it the last run of the page before."
                        .formatted(run.id())));
  }

  /** The page that follows this run, the last of the page before. */
  public RunQuery after(RunSummary last) {
    return with(next -> next.after = last);
  }

  /** The run that this page follows. */
  public Optional<RunSummary> after() {
    return Optional.ofNullable(settings.after);
  }

  /** The time by which the run that this page follows has its place in the order. */
  public Optional<Instant> afterTime() {
    return after().map(last -> waitingFor().isEmpty() ? last.started() : waitingSince(last));
  }

  /** At most this many runs, from 1 to 10,000. */
  public RunQuery limit(int runs) {
    if (runs < 1 || runs > 10_000) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A page holds 1 to 10,000 runs, not " + runs + ".");
    }
    return with(next -> next.limit = runs);
  }

  /** The size of the page. */
  public int limit() {
    return settings.limit;
  }
}
