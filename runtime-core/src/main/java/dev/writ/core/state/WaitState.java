package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallId;
import dev.writ.run.Wait;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A wait that was opened.
 *
 * @param call null for a budget, which holds up every call that needs more of its counter
 * @param due when something next happens to it, even if nobody answers
 */
public record WaitState(
    String id,
    Wait.Kind kind,
    String step,
    @Nullable CallId call,
    String reason,
    @Nullable Instant expires,
    @Nullable Instant due) {
  /** The call of any wait but a budget's. */
  public CallId about() {
    return requireNonNull(call);
  }
}
