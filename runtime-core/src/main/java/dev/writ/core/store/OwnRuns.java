package dev.writ.core.store;

import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.util.regex.Pattern;

/** The runs in which Writ records what holds for a whole tenant or store. No purge takes them. */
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

  private OwnRuns() {}

  /** A tenant's pauses. */
  public static NumberedRuns pauses(Tenant tenant) {
    return new NumberedRuns(tenant, PAUSE, "paused");
  }

  /** Whether Writ started the run as a record, and not for the host. */
  public static boolean includes(RunSummary run) {
    return run.tenant().equals(TENANT) || run.flow().equals(FREEZE) || run.flow().equals(PAUSE);
  }

  public static boolean isPause(RunId id) {
    return PAUSE_ID.matcher(id.value()).matches();
  }
}
