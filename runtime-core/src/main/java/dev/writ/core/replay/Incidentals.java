package dev.writ.core.replay;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The texts that one run has only because of when and under what name it ran: its id and
 * idempotency keys, and the times and UUIDs that its steps drew. They find their way into arguments
 * and results.
 */
final class Incidentals {
  private static final String KEY_UUID_OR_TIME =
      "[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27}|\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,18}Z";

  private final Map<String, String> placeholders = new HashMap<>();
  private final Pattern candidates;

  Incidentals(RunState run) {
    for (CallState effect : run.calls().all()) {
      placeholders.put(effect.idempotencyKey(), "\0key");
      if (effect.tool().equals(Intrinsics.NOW) || effect.tool().equals(Intrinsics.UUID)) {
        effect.output().ifPresent(drawn -> placeholders.put(drawn.asText(), "\0" + effect.tool()));
      }
    }
    String id = run.setup().id().value();
    placeholders.put(id, "\0run");
    candidates =
        Pattern.compile(
            "(?<![\\p{L}\\p{N}])" + Pattern.quote(id) + "(?![\\p{L}\\p{N}])|" + KEY_UUID_OR_TIME);
  }

  /** The value with a placeholder for each such text. */
  JsonValue mask(JsonValue value) {
    if (value instanceof JsonString text) {
      return new JsonString(mask(text.value()));
    } else if (value instanceof JsonArray array) {
      return JsonArray.of(array.items().stream().map(this::mask).toList());
    } else if (value instanceof JsonObject object) {
      Map<String, JsonValue> members = new HashMap<>();
      object.members().forEach((name, member) -> members.put(name, mask(member)));
      return JsonObject.of(members);
    }
    return value;
  }

  private String mask(String text) {
    return candidates
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(placeholders.getOrDefault(found.group(), found.group())));
  }

  /**
   * Another run's value, with this run's text wherever the two differ only incidentally. Masking
   * both would not do: a run's id may also be an ordinary word that both values hold.
   */
  JsonValue align(JsonValue own, JsonValue other, Incidentals others, Respaced respaced) {
    if (own.equals(other)) {
      return own;
    } else if (own instanceof JsonObject left && other instanceof JsonObject right) {
      Map<String, JsonValue> members = new HashMap<>(right.members());
      members.replaceAll(
          (name, member) ->
              left.find(name).map(mine -> align(mine, member, others, respaced)).orElse(member));
      return JsonObject.of(members);
    } else if (own instanceof JsonArray left && other instanceof JsonArray right) {
      return JsonArray.of(
          IntStream.range(0, right.items().size())
              .mapToObj(
                  i ->
                      i < left.items().size()
                          ? align(left.items().get(i), right.items().get(i), others, respaced)
                          : right.items().get(i))
              .toList());
    }
    return own instanceof JsonString left
            && other instanceof JsonString right
            && respaced.areSame(mask(left.value()), others.mask(right.value()))
        ? own
        : other;
  }
}
