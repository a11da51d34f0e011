package dev.writ.core.state;

import dev.writ.json.JsonObject;
import java.time.Instant;

/**
 * One sending of an effect.
 *
 * @param process the process that recorded the intent, which is the only one that may send it
 * @param since the time of its intent, or of the moment when its code ended with no known outcome
 * @param reason why its outcome is unknown
 * @param reserved what its intent reserved
 * @param charged what it counts for now
 */
public record Dispatch(
    JsonObject process, Instant since, Fate fate, String reason, Charge reserved, Charge charged) {
  /** What is known of a dispatch. */
  public enum Fate {
    /** Only its intent is recorded. */
    PENDING,
    /** Its outcome is unknown, and it may still be running. */
    UNKNOWN,
    /** Its outcome is unknown, and it has provably ended. */
    ENDED,
    /** A reconciliation spoke for it. Its own outcome may still arrive. */
    RECONCILED,
    /** Its own outcome is recorded. */
    REPORTED
  }

  public boolean isUnresolved() {
    return fate != Fate.RECONCILED && fate != Fate.REPORTED;
  }

  Dispatch with(Fate next, Charge now) {
    return new Dispatch(process, since, next, reason, reserved, now);
  }

  Dispatch lost(JsonObject data, Instant time) {
    Charge now = data.find("charged").isPresent() ? Charge.of(data, "charged") : charged;
    return new Dispatch(
        process,
        Fields.flag(data, "ended") ? time : since,
        Fields.flag(data, "ended") ? Fate.ENDED : Fate.UNKNOWN,
        data.get("reason").asText(),
        reserved,
        now.guessed());
  }
}
