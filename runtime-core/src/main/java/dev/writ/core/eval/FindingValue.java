package dev.writ.core.eval;

import dev.writ.core.json.Change;
import dev.writ.core.secret.Masker;
import dev.writ.eval.Finding;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A finding, held as the report's JSON has it. */
record FindingValue(JsonObject toJson) implements Finding, Json.Convertible {
  static FindingValue of(Kind kind, int turn, String subject, String message) {
    return new FindingValue(
        Json.object()
            .with("kind", kind.name())
            .with("turn", turn)
            .with("subject", subject)
            .with("message", message));
  }

  FindingValue showing(@Nullable JsonValue recorded, @Nullable JsonValue evaluated) {
    return new FindingValue(toJson.with("recorded", recorded).with("evaluated", evaluated));
  }

  FindingValue masked(Masker masker) {
    return of(kind(), turn(), masker.mask(subject()), masker.mask(message()))
        .showing(
            recorded().map(masker::mask).orElse(null), evaluated().map(masker::mask).orElse(null));
  }

  @Override
  public Kind kind() {
    return new Kind(toJson.get("kind").asText());
  }

  @Override
  public int turn() {
    return Math.toIntExact(toJson.get("turn").asLong());
  }

  @Override
  public String subject() {
    return toJson.get("subject").asText();
  }

  @Override
  public String message() {
    return toJson.get("message").asText();
  }

  @Override
  public Optional<JsonValue> recorded() {
    return toJson.find("recorded");
  }

  @Override
  public Optional<JsonValue> evaluated() {
    return toJson.find("evaluated");
  }

  @Override
  public String toString() {
    Change values = new Change("", recorded().orElse(null), evaluated().orElse(null));
    return kind()
        + (subject().isEmpty() ? "" : " " + subject())
        + (turn() == 0 ? "" : " in turn " + turn())
        + ": "
        + message().replaceAll("\\s+", " ")
        + (recorded().isEmpty() ? "" : "\n  recorded:  " + values.beforeExcerpt())
        + (evaluated().isEmpty() ? "" : "\n  evaluated: " + values.afterExcerpt());
  }
}
