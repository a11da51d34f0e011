package dev.writ.run;

import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** One step of a run at one moment. */
public interface StepRun {
  /** The step's id. */
  String id();

  /** Its status. */
  RunStatus status();

  /** Its output, if it succeeded. */
  Optional<JsonValue> output();

  /** Why it failed. */
  Optional<Failure> failure();

  /** Whether its output, or its being run or skipped, rests on a simulated result. */
  boolean simulated();

  /** Why it was skipped, or what a dry run had to assume. */
  Optional<String> note();
}
