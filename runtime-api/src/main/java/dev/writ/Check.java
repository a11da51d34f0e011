package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import java.util.Optional;

/** One thing that a run needs before it can start, and whether it is there. */
@ImplementedByWrit
public interface Check {
  /** What was checked, such as {@code secret env:MODEL_KEY} or {@code tool process.run}. */
  String subject();

  /** What is wrong with it. */
  Optional<Failure> failure();
}
