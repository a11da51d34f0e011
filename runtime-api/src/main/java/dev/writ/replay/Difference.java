package dev.writ.replay;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import java.util.Optional;

/**
 * One place where a replay, or a second run, differs from a recording. {@code toString()} says it
 * in a few lines.
 */
@ImplementedByWrit
public interface Difference {
  /** The step, or empty for the run as a whole. */
  Optional<String> step();

  /** The place within it, such as {@code calls['pay#1'].input.amount} or {@code outputs.total}. */
  String path();

  /** What the recording has there, if anything. */
  Optional<JsonValue> recorded();

  /** What the replay or the second run has there, if anything. */
  Optional<JsonValue> replayed();
}
