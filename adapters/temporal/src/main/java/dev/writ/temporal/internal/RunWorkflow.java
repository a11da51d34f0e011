package dev.writ.temporal.internal;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** The workflow of one run. Its names are stored in Temporal, and must not change. */
@WorkflowInterface
public interface RunWorkflow {
  /** The workflow's type. */
  String TYPE = "WritRun";

  /** The name of its signal. */
  String WAKE = "wake";

  /** Gives the run turns until it has finished. */
  @WorkflowMethod(name = TYPE)
  void run(String tenant, String run);

  /** Asks for a turn. */
  @SignalMethod(name = WAKE)
  void wake();
}
