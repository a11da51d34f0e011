package dev.writ.temporal.internal;

import io.temporal.workflow.Workflow;
import java.time.Duration;

/** The workflow's code. Temporal replays it, so a change to what it does needs a version marker. */
public final class TurnLoop implements RunWorkflow {
  private final TurnActivity turns = Workflow.newActivityStub(TurnActivity.class);
  private boolean woken;

  /** For the SDK. */
  public TurnLoop() {}

  @Override
  public void run(String tenant, String run) {
    do {
      woken = false;
      long next = turns.take(tenant, run);
      if (next == TurnActivity.FINISHED && !woken) {
        return;
      } else if (next == TurnActivity.IDLE) {
        Workflow.await(() -> woken);
      } else if (next > 0 && !woken) {
        Workflow.await(Duration.ofMillis(next), () -> woken);
      }
    } while (!Workflow.getInfo().isContinueAsNewSuggested());
    // The successor begins with the turn that is due.
    Workflow.continueAsNew(tenant, run);
  }

  @Override
  public void wake() {
    woken = true;
  }
}
