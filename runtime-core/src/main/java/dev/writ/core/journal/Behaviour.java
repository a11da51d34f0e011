package dev.writ.core.journal;

import dev.writ.core.document.TextForm;
import java.util.Arrays;
import java.util.Optional;

/**
 * The version of the engine's behaviour that a run began under. The run keeps it for good.
 *
 * <p>A resume and a replay compute some things again, such as idempotency keys and messages to a
 * model, and must get what was recorded. Every change to one of those is a method here, and no
 * other class compares versions. A change whose result is recorded in an event needs no method: it
 * applies to every run from its next event on.
 *
 * <p>A run's first event holds the version as {@code format}. The methods below are all that
 * differs between versions: each that asks "whether" is false for a run that 0.1.0 began, and true
 * for a new one.
 */
public enum Behaviour {
  /** That of Writ 0.1.0. */
  V1(1),
  V2(2);

  /** What new runs begin under. */
  public static final Behaviour CURRENT = V2;

  private final int number;

  Behaviour(int number) {
    this.number = number;
  }

  /** Empty for the number of a later release. */
  public static Optional<Behaviour> of(long number) {
    return Arrays.stream(values()).filter(known -> known.number == number).findAny();
  }

  /** The number that a run's first event holds. */
  public int number() {
    return number;
  }

  /** Whether idempotency keys cover the flow's name. A retry or repair follows its source. */
  public boolean keysCoverTheFlow() {
    return this != V1;
  }

  /**
   * Whether a limit on money blocks a run while its embedding model has no price. Under any version
   * a price that is there is charged.
   */
  public boolean needsEmbeddingPrices() {
    return this != V1;
  }

  /** How expressions compare text: as it is written in version 1, then in normal form C. */
  public TextForm textForm() {
    return this == V1 ? TextForm.AS_WRITTEN : TextForm.NFC;
  }

  /** Whether tests that ran in a folder outside the workspace are no evidence. */
  public boolean wantsTestsInTheWorkspace() {
    return this != V1;
  }

  /** The resource with the built-in table of commands and tools. Version 1 keeps 0.1.0's. */
  public String commandTable() {
    return this == V1 ? "commands-0.1.0.txt" : "commands.txt";
  }

  /**
   * Whether arguments that change each time they are read are refused when the call is examined.
   * Under any version they are refused before the tool's code gets them.
   */
  public boolean refusesUnstableArgumentsEarly() {
    return this != V1;
  }

  /** Whether an agent's answer with no text is sent back to its model. */
  public boolean correctsEmptyAnswers() {
    return this != V1;
  }

  /**
   * Whether a model gets a neutral message for an exception that no event records: that of a Java
   * step which it called, or of the constructor of its answer.
   */
  public boolean hidesExceptions() {
    return this != V1;
  }

  /** Whether a model that was unavailable gets its turn again when its fallbacks fail too. */
  public boolean returnsToUnavailableModels() {
    return this != V1;
  }

  /** Whether the digest of a request to a model is chained from those of its messages. */
  public boolean digestsConversationsByMessage() {
    return this != V1;
  }

  /** Whether the plan records the timeouts of the host's tools, for a replay to compare. */
  public boolean recordsTimeouts() {
    return this != V1;
  }

  /**
   * Whether secrets were masked in escapes, in Base64 and line by line from the run's first event
   * on.
   */
  public boolean masksEveryForm() {
    return this != V1;
  }

  /** Whether a step that a derived run reuses is free, because its source has paid for it. */
  public boolean reusesStepsForFree() {
    return this != V1;
  }

  /** Whether an agent's conversation is summarised when it nears its model's window. */
  public boolean compactsConversations() {
    return this != V1;
  }

  /** Whether an agent's JSON answer is read from inside a code fence. */
  public boolean readsFencedAnswers() {
    return this != V1;
  }
}
