package dev.writ.core.event;

import dev.writ.core.policy.Successes;

/** The names of the calls that Writ answers itself. They need no tool and no authority. */
public final class Intrinsics {
  public static final String PREFIX = "writ.";
  public static final String SLEEP = "writ.sleep";
  public static final String SIGNAL = "writ.signal";
  public static final String NOW = "writ.now";
  public static final String UUID = "writ.uuid";
  public static final String SEED = "writ.seed";

  /** Starts a child run, and waits for one. */
  public static final String START = Successes.CHILD_STARTED;

  public static final String AWAIT = Successes.CHILD_ENDED;

  /** What verification reads from outside its step: the contracts' evidence, and stored files. */
  public static final String EVIDENCE = "writ.evidence";

  public static final String ARTIFACTS = "writ.artifacts";

  /** A decision of verification. */
  public static final String VERIFY = "writ.verify";

  /** Asks a person about a decision, as any call that needs an approval does. */
  public static final String ESCALATE = "writ.escalate";

  /** What the host of an observed run says it spent, and what it says the run gave. */
  public static final String USAGE = "writ.usage";

  public static final String OUTPUT = "writ.output";

  /** What the user of an observed run wrote. */
  public static final String USER = "writ.user";

  private Intrinsics() {}
}
