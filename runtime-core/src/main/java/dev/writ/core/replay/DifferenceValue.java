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
  static Difference compared(String step, Change change) {
    return new DifferenceValue(step, change, "compared");
  }

  static Optional<Difference> between(
      String step, String path, @Nullable Object recorded, @Nullable Object replayed) {
    return Change.between(
            path,
            recorded == null ? null : Json.from(recorded),
            replayed == null ? null : Json.from(replayed))
        .map(change -> new DifferenceValue(step, change, "replayed"));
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
    return step().map(id -> "step " + id).orElse("the run")
        + ", at "
        + path()
        + "\n  recorded: "
        + change.beforeExcerpt()
        + "\n  "
        + verb
        + ": "
        + change.afterExcerpt();
  }
}
