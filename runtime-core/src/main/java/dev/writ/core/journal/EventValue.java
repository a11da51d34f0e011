package dev.writ.core.journal;

import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Instant;
import java.util.Optional;

/** An event in a run's history. */
public record EventValue(Tenant tenant, RunId run, long sequence, Instant time, Draft draft)
    implements Event {
  @Override
  public String type() {
    return draft.type();
  }

  @Override
  public Optional<String> step() {
    return draft.step().isEmpty() ? Optional.empty() : Optional.of(draft.step());
  }

  @Override
  public JsonObject data() {
    return draft.data();
  }

  @Override
  public String toString() {
    return (run + " " + sequence + " " + type() + " " + draft.step()).strip();
  }
}
