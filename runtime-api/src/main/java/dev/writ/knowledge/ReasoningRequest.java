package dev.writ.knowledge;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.verify.Evidence;
import java.util.List;

/** What a {@link Reasoner} is asked. */
@ImplementedByWrit
public interface ReasoningRequest {
  /** The question. */
  String question();

  /** What claims may cite, the best match first. */
  List<Evidence> evidence();
}
