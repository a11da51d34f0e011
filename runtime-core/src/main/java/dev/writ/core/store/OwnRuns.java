package dev.writ.core.store;

import dev.writ.run.RunId;
import java.util.regex.Pattern;

/** The runs in which Writ records what holds for a whole tenant. No purge takes them. */
public final class OwnRuns {

  /** The flow of a run that records the first use of a frozen version. */
  public static final String FREEZE = "writ.freeze";

  /** The flow of a run that records a pause or an unpause. */
  public static final String PAUSE = "writ.pause";

  /** The input of such a run that lists the pauses which it leaves. */
  public static final String PAUSED = "paused";

  private static final Pattern PAUSE_ID = Pattern.compile(Pattern.quote(PAUSE) + "-[0-9]+");

  private OwnRuns() {}

  /** The id of a tenant's pause or unpause with that number. */
  public static RunId pause(long number) {
    return RunId.of(PAUSE + "-" + number);
  }

  public static boolean isPause(RunId id) {
    return PAUSE_ID.matcher(id.value()).matches();
  }
}
