package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.util.Optional;
import java.util.stream.Stream;

/** What only a run's events say. */
final class History {
  private History() {}

  /** The compensation that a run started as it failed. Any other claim comes after its end. */
  static Optional<RunId> ownCompensation(Run run) {
    return run.status() == RunStatus.FAILED
        ? claims(run.events().stream().takeWhile(event -> !event.type().equals("run.failed")))
            .map(claim -> RunId.of(claim.get("successor").asText()))
            .findFirst()
        : Optional.empty();
  }

  /** Whether a retry or a repair has taken the run's place. */
  static boolean isSuperseded(Run run) {
    return claims(run.events().stream())
        .anyMatch(
            claim -> !claim.get("kind").asText().equals(Derivation.Kind.COMPENSATE.toString()));
  }

  private static Stream<JsonObject> claims(Stream<Event> events) {
    return events.filter(event -> event.type().equals("run.claimed")).map(Event::data);
  }
}
