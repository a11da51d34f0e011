package dev.writ.core.decide;

import dev.writ.run.Reconciliation;
import org.jspecify.annotations.Nullable;

/**
 * What a look-up hook came back with.
 *
 * @param remark why there is no finding
 * @param outage whether the hook could not reach the receiver, so that it may know more later
 */
public record HookAnswer(@Nullable Reconciliation finding, String remark, boolean outage) {
  public static final HookAnswer TIMED_OUT = new HookAnswer(null, "did not answer in time.", true);

  public static HookAnswer of(@Nullable Reconciliation finding) {
    return new HookAnswer(finding, "could not tell.", false);
  }
}
