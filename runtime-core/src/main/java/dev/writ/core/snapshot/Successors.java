package dev.writ.core.snapshot;

import dev.writ.Derivation;
import dev.writ.core.state.EventType;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.RunId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells apart the runs that have claimed a run. */
final class Successors {
  private Successors() {}

  static Optional<RunId> superseding(List<Event> events) {
    return first(
        claims(events.stream())
            .filter(
                claim ->
                    !claim.get("kind").asText().equals(Derivation.Kind.COMPENSATE.toString())));
  }

  /** A run claims itself for its own compensation. Any other claim comes after its end. */
  static Optional<RunId> beforeFailure(List<Event> events) {
    return first(claims(events.stream().takeWhile(event -> !EventType.RUN_FAILED.isTypeOf(event))));
  }

  private static Stream<JsonObject> claims(Stream<Event> events) {
    return events.filter(EventType.RUN_CLAIMED::isTypeOf).map(Event::data);
  }

  private static Optional<RunId> first(Stream<JsonObject> claims) {
    return claims.map(claim -> RunId.of(claim.get("successor").asText())).findFirst();
  }
}
