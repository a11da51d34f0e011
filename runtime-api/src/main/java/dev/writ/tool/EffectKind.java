package dev.writ.tool;

/** What a tool does to the world, which decides what happens when a call's outcome is unknown. */
public enum EffectKind {
  /** Changes nothing. It is sent again. */
  READ("read"),
  /** The same input gives the same end state. It is sent again. */
  IDEMPOTENT("idempotent"),
  /**
   * The receiver deduplicates on {@link ToolCall#idempotencyKey}. It is sent again with that key.
   */
  KEYED("keyed"),
  /** Anything else. It is in doubt until its look-up hook or a reconciliation settles it. */
  ONCE("once");

  private final String name;

  EffectKind(String name) {
    this.name = name;
  }

  /** The name in plans, events and the command line. */
  @Override
  public String toString() {
    return name;
  }
}
