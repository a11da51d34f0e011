package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import java.time.Instant;

/** A rule whose calls are held in all of a tenant's runs. Immutable. */
@ImplementedByWrit
public interface Pause {

  /** The rule, such as {@code tool:refund}. */
  String rule();

  /** Who paused it. */
  String actor();

  /** Why, or the empty string. */
  String reason();

  /** When it was paused. */
  Instant since();
}
