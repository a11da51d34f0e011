package dev.writ.run;

/** A piece of text that a call is streaming. It is masked, not durable, and never a result. */
public interface Progress {
  /** The tenant that owns the run. */
  Tenant tenant();

  /** The run. */
  RunId run();

  /** The call. When it is sent again, its text starts over and its dispatches count one more. */
  Effect effect();

  /** The text that follows what this dispatch has streamed so far. */
  String text();
}
