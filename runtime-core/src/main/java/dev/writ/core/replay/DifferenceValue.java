package dev.writ.core.replay;

import dev.writ.core.json.Change;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One difference between a recording and its replay, or the run that is compared with it.
 *
 * @param stepId the empty string for the run as a whole
 * @param verb what was done to get the second value
 */
record DifferenceValue(String stepId, Change change, String verb) implements Difference {
  static Difference replayed(String step, Change change) {
    return new DifferenceValue(step, change, "replayed");
  }

  static Difference compared(String step, Change change) {
    return new DifferenceValue(step, change, "compared");
  }

  /** Where a replayed value first differs from the recorded one. Null stands for no value. */
  static Optional<Difference> between(
      String step, String path, @Nullable Object then, @Nullable Object now) {
    return change(path, then, now).map(change -> replayed(step, change));
  }

  static Optional<Change> change(String path, @Nullable Object then, @Nullable Object now) {
    return Change.between(
        path, then == null ? null : Json.from(then), now == null ? null : Json.from(now));
  }

  @Override
  public Optional<String> step() {
    return stepId.isEmpty() ? Optional.empty() : Optional.of(stepId);
  }

  @Override
  public String path() {
    return change.path();
  }

  @Override
  public Optional<JsonValue> recorded() {
    return Optional.ofNullable(change.before());
  }

  @Override
  public Optional<JsonValue> replayed() {
    return Optional.ofNullable(change.after());
  }

  @Override
  public String toString() {
    String place = stepId.isEmpty() ? "the run" : "step " + stepId;
    String values = "\n  recorded: " + change.beforeExcerpt() + "\n  " + verb + ": ";
    return place + ", at " + path() + values + change.afterExcerpt();
  }
}
