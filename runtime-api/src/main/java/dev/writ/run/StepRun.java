package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** One step of a run at one moment. Immutable. */
@ImplementedByWrit
public interface StepRun {
  /** The step's path: its id, after that of any step around it, as in {@code ship[2]/book}. */
  String id();

  /** Its status. */
  RunStatus status();

  /** How many attempts it has begun; 0 if it was skipped, reused or computed without executing. */
  int attempts();

  /** Whether its output was taken from the run that this one is derived from. */
  boolean reused();

  /** Its output, if it succeeded. */
  Optional<JsonValue> output();

  /** Why it failed. */
  Optional<Failure> failure();

  /** Whether its output, or its being run or skipped, rests on a simulated result. */
  boolean simulated();

  /** Why it was skipped, or what a dry run had to assume. */
  Optional<String> note();
}
