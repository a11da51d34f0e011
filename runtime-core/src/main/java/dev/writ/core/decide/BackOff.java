package dev.writ.core.decide;

import dev.writ.core.state.CallState;
import dev.writ.json.Json;
import java.time.Duration;
import java.util.List;

/** How long a call waits before it is sent again. */
final class BackOff {
  /** After an outage of this length, the run is blocked. */
  static final Duration LONGEST_OUTAGE = Duration.ofHours(24);

  /** A call whose dispatches are bounded gives up if its receiver asks for a longer wait. */
  static final Duration LONGEST_FOR_BOUNDED = Duration.ofMinutes(1);

  private static final Duration AFTER_A_LOSS = Duration.ofMillis(50);
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(150);

  /** A model's reply that was lost may have been billed, so such a call is sent less often. */
  private static final Duration LONGEST_IF_BILLED = Duration.ofMinutes(30);

  private static final int MAX_DOUBLINGS = 20;

  private BackOff() {}

  /**
   * The pause of a call whose reply was lost, while it has dispatches left. Its step keeps its
   * thread.
   */
  static Duration afterLoss(CallState call) {
    return AFTER_A_LOSS.multipliedBy((long) call.tries() * call.tries());
  }

  /** Doubles with each back-off, and is never less than what the receiver asked for. */
  static Duration inOutage(CallState call, int earlier, Duration asked, boolean billed) {
    long own =
        Math.min(
            FIRST.toMillis() << Math.min(earlier, MAX_DOUBLINGS),
            (billed ? LONGEST_IF_BILLED : LONGEST).toMillis());
    long least =
        asked.compareTo(LONGEST_OUTAGE) > 0
            ? LONGEST_OUTAGE.toMillis()
            : asked.isNegative() ? 0 : asked.toMillis();
    return Duration.ofMillis(
        Math.max(own, least) + (long) (jitter(call) * Math.max(own, least / 4)));
  }

  /**
   * For a hook that cannot reach the receiver. Waiting as long again as the write has been lost
   * doubles the delay each time.
   */
  static Duration forLookUp(CallState call, Duration lostFor) {
    long own = Math.min(Math.max(FIRST.toMillis(), lostFor.toMillis()), LONGEST.toMillis());
    return Duration.ofMillis(own + (long) (jitter(call) * own));
  }

  /**
   * From 0 to 1. It differs for each run and dispatch, so that runs which meet one outage do not
   * return together.
   */
  private static double jitter(CallState call) {
    String digest = Json.from(List.of(call.idempotencyKey(), call.dispatches())).digest();
    return Integer.parseInt(digest.substring(digest.length() - 4), 16) / 65536.0;
  }
}
