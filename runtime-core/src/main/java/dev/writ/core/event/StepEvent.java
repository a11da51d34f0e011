package dev.writ.core.event;

import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An event about one step. */
public sealed interface StepEvent extends JournalEvent {
  /** The step's path. */
  String step();

  default Notes notes() {
    return Notes.NONE;
  }

  /**
   * What was found on the way to an event.
   *
   * @param text a sentence for people, or the empty string
   * @param conditions what {@code when}, {@code while} or {@code route} read and gave, by that key
   */
  record Notes(
      Simulated simulated, String text, Map<String, JsonValue> conditions, @Nullable Reuse reuse) {
    public static final Notes NONE = new Notes(Simulated.NONE, "", Map.of(), null);
  }

  /** What a step takes over from a source run in place of being executed. */
  record Reuse(JsonValue input, List<ArtifactValue> artifacts) {}

  /** Why a step ended as it did. */
  enum Cause {
    /** Its own work, or its conditions. */
    OWN,
    /** Another step had failed before it began. */
    HALTED,
    /** A timeout or a cancel cut it short. */
    STOPPED
  }

  /** The step has begun with that input. */
  record Started(String step, String uses, @Nullable JsonValue input, Notes notes)
      implements StepEvent {}

  /** A loop's next pass, or a retry's next attempt with its back-off. */
  record Repeating(String step, @Nullable Duration backoff, Notes notes) implements StepEvent {}

  /** An answer to any of the waits wakes the step. */
  record Waiting(String step, List<String> waits) implements StepEvent {}

  /** A step that was waiting is entered again. */
  record Resumed(String step) implements StepEvent {}

  /** The remembered values go into its flow's working memory. */
  record Succeeded(String step, JsonValue output, JsonObject remembered, Notes notes)
      implements StepEvent {}

  /** The step failed, was cancelled, or was skipped. Only a skipped one has no failure. */
  record Ended(String step, RunStatus status, @Nullable Failure failure, Cause cause, Notes notes)
      implements StepEvent {}
}
