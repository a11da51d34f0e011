package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.nio.file.Path;

/**
 * What a task is for, what an agent may do for it, and what must be shown before it counts as done.
 * Immutable.
 */
@ImplementedByWrit
public interface Contract extends Json.Convertible {
  /**
   * Reads a YAML or JSON file.
   *
   * @throws WritException {@code invalid_policy}, with every problem
   */
  static Contract read(Path file) {
    return Core.get(Core.Manifests.class).readContract(file);
  }

  /** Like {@link #read}, from text. */
  static Contract parse(String text) {
    return Core.get(Core.Manifests.class).parseContract(text);
  }

  /** What the task is to achieve, in its author's words. */
  String objective();

  /** The digest of {@link #toJson}. Layout, comments and the order of keys do not change it. */
  String fingerprint();

  /** The contract as a document in normal form. */
  @Override
  JsonObject toJson();
}
