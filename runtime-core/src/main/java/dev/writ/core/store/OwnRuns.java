package dev.writ.core.store;

import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The runs in which Writ records what holds for a whole tenant or store. No purge takes one that is
 * needed.
 */
public final class OwnRuns {

  /** The flow of a run that records the first use of a frozen version. */
  public static final String FREEZE = "writ.freeze";

  /** The flow of a run that records a pause or an unpause. */
  public static final String PAUSE = "writ.pause";

  /** The tenant of the runs that hold for the whole store, so that no host's listing has them. */
  public static final Tenant TENANT = Tenant.of("writ.own");

  /** The store's subscriptions. */
  public static final NumberedRuns SUBSCRIPTIONS =
      new NumberedRuns(TENANT, "writ.subscriptions", "subscriptions");

  private static final Pattern PAUSE_ID = Pattern.compile(Pattern.quote(PAUSE) + "-[0-9]+");

  /** The flow of a run that records what a schedule decided. */
  public static final String SCHEDULE = "writ.schedule";

  private static final Pattern SCHEDULE_ID =
      Pattern.compile(Pattern.quote(SCHEDULE) + "-(.{1,64})-([0-9]{1,18})");

  private static final Set<String> FLOWS = Set.of(FREEZE, PAUSE, SCHEDULE);

  private OwnRuns() {}

  /** The query without these runs, unless it names a flow. None of them ever waits. */
  public static RunQuery leftOutOf(RunQuery query) {
    if (query.flow().isPresent() || !query.waitingFor().isEmpty()) {
      return query;
    }
    Set<String> flows = new HashSet<>(FLOWS);
    flows.addAll(query.exceptFlows());
    return query.exceptFlows(flows);
  }

  /** The id of the schedule's record with that number. */
  public static RunId scheduleRecord(String schedule, long number) {
    return RunId.of(SCHEDULE + "-" + schedule + "-" + number);
  }

  /** If this is the id of a schedule's record, the id of the record that follows it. */
  public static Optional<RunId> nextScheduleRecord(RunId id) {
    return Optional.of(SCHEDULE_ID.matcher(id.value()))
        .filter(Matcher::matches)
        .map(parts -> scheduleRecord(parts.group(1), Long.parseLong(parts.group(2)) + 1));
  }

  /** A tenant's pauses. */
  public static NumberedRuns pauses(Tenant tenant) {
    return new NumberedRuns(tenant, PAUSE, "paused");
  }

  /** Whether Writ started the run as a record, and not for the host. */
  public static boolean includes(RunSummary run) {
    return run.tenant().equals(TENANT) || FLOWS.contains(run.flow());
  }

  public static boolean isPause(RunId id) {
    return PAUSE_ID.matcher(id.value()).matches();
  }
}
