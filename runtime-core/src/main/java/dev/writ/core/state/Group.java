package dev.writ.core.state;

import dev.writ.error.Failure;
import dev.writ.run.RunStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Steps that end together: those of a flow, the passes of a repetition, or the attempts of a retry.
 */
public final class Group {
  /** Null for the steps of the run's own flow. */
  final @Nullable StepState owner;

  final List<StepState> members = new ArrayList<>();
  int unfinished;

  /** Of the failures that fail the owner, the first in the plan, whichever came first in time. */
  @Nullable StepState failed;

  /** Whether a failure keeps further members from beginning. */
  boolean halted;

  /** Whether a member was halted or cancelled, so that the owner cannot succeed. */
  boolean cutShort;

  Group(@Nullable StepState owner) {
    this.owner = owner;
  }

  void finished(StepState member) {
    unfinished--;
    cutShort |= member.halted || member.status == RunStatus.CANCELLED;
    boolean tolerated =
        member.level == StepState.Level.ATTEMPT
            || (member.level == StepState.Level.WHOLE && member.spec().continues());
    if (member.status == RunStatus.FAILED && !tolerated) {
      failed = failed == null || StepState.PLAN_ORDER.compare(member, failed) < 0 ? member : failed;
      halted |= !member.spec().continues();
    }
  }

  public List<StepState> members() {
    return Collections.unmodifiableList(members);
  }

  public boolean isFinished() {
    return unfinished == 0;
  }

  public boolean wasCutShort() {
    return cutShort;
  }

  public Optional<StepState> last() {
    return members.isEmpty() ? Optional.empty() : Optional.of(members.get(members.size() - 1));
  }

  /** The failure that the owner ends with. It names the innermost step that failed. */
  public Optional<Failure> failure() {
    if (failed == null) {
      return Optional.empty();
    }
    Failure failure = failed.failure().orElseThrow();
    boolean named = failed.children != null && failed.children.failed != null;
    return Optional.of(
        named
            ? failure
            : new Failure(failure.code(), "Step " + failed.id() + ": " + failure.message()));
  }
}
