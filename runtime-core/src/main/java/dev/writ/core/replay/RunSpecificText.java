package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.mapLeaves;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.state.RunState;
import dev.writ.json.Json;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The texts that one run has only because of when and under what name it ran: its id and
 * idempotency keys, and the times and UUIDs that its steps drew. They find their way into arguments
 * and results.
 */
public final class RunSpecificText {
  private static final String KEY_UUID_OR_TIME =
      "[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27}|\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,18}Z";

  private final Map<String, String> placeholders = new HashMap<>();
  private final Pattern candidates;

  RunSpecificText(RunState run) {
    this(run.setup().id(), run.calls().all());
  }

  public RunSpecificText(RunId run, Collection<? extends Effect> calls) {
    for (Effect effect : calls) {
      placeholders.put(effect.idempotencyKey(), "\0key");
      if (effect.tool().equals(Intrinsics.NOW) || effect.tool().equals(Intrinsics.UUID)) {
        effect.output().ifPresent(drawn -> placeholders.put(drawn.asText(), "\0" + effect.tool()));
      }
    }
    String id = run.value();
    placeholders.put(id, "\0run");
    candidates =
        Pattern.compile(
            "(?<![\\p{L}\\p{N}])" + Pattern.quote(id) + "(?![\\p{L}\\p{N}])|" + KEY_UUID_OR_TIME);
  }

  /** The value with a placeholder for each such text. */
  public JsonValue mask(JsonValue value) {
    return mapLeaves(
        value,
        name -> name,
        leaf -> leaf instanceof JsonString text ? Json.from(mask(text.value())) : leaf);
  }

  String mask(String text) {
    return candidates
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(placeholders.getOrDefault(found.group(), found.group())));
  }
}
