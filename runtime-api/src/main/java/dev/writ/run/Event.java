package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import java.time.Instant;
import java.util.Optional;

/**
 * One fact in a run's history. Later versions add types and members; ignore what you don't know.
 */
@ImplementedByWrit
public interface Event {
  /** The tenant that owns the run. */
  Tenant tenant();

  /** The run. */
  RunId run();

  /** Its place in the run, counted from 1 without gaps. */
  long sequence();

  /** When it was recorded, by the host's clock. */
  Instant time();

  /** What happened, such as {@code step.succeeded} or {@code approval.requested}. */
  String type();

  /** The step that it concerns. */
  Optional<String> step();

  /** The details, which depend on the type. */
  JsonObject data();
}
