package dev.writ.policy;

import dev.writ.json.JsonObject;

/**
 * What a task is for, what an agent may do for it, and what must be shown before it counts as done.
 * Immutable.
 */
public interface Contract {
  /** What the task is to achieve, in its author's words. */
  String objective();

  /** The digest of {@link #toJson}. Layout, comments and the order of keys do not change it. */
  String fingerprint();

  /** The contract as a document in normal form. */
  JsonObject toJson();
}
