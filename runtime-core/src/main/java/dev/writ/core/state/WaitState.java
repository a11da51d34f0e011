package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.run.Wait;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A wait that was opened.
 *
 * @param call null for a budget, which holds up every call that needs more of its counter
 */
public record WaitState(
    String id,
    Wait.Kind kind,
    String step,
    @Nullable Call call,
    String reason,
    @Nullable Instant expires) {
  /** The call of an approval or a doubt. */
  public Call about() {
    return requireNonNull(call);
  }
}
