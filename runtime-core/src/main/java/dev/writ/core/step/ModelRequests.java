package dev.writ.core.step;

import dev.writ.core.secret.Masker;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Masks and digests the requests to models that one entry into a step makes. Each request repeats
 * the conversation so far, so only the messages that it adds are read.
 */
final class ModelRequests {
  private static final String MESSAGES = "messages";

  private final List<Seen> seen = new ArrayList<>();
  private Masker masker = Masker.NONE;

  /** A request as it is recorded. */
  record Masked(JsonValue input, String digest) {
    static Masked of(JsonValue input) {
      return new Masked(input, input.digest());
    }
  }

  /** A message of the last request, with the digest of the conversation up to it. */
  private record Seen(JsonValue given, JsonValue masked, String digest) {}

  /** Empty if the input is no conversation. */
  Optional<Masked> mask(JsonValue input, Masker now) {
    if (!(input instanceof JsonObject request
        && request.members().get(MESSAGES) instanceof JsonArray conversation)) {
      return Optional.empty();
    }
    List<JsonValue> messages = conversation.items();
    int known = 0;
    while (now.equals(masker)
        && known < Math.min(seen.size(), messages.size())
        && seen.get(known).given().equals(messages.get(known))) {
      known++;
    }
    masker = now;
    seen.subList(known, seen.size()).clear();
    for (JsonValue message : messages.subList(known, messages.size())) {
      JsonValue masked = now.mask(message);
      seen.add(new Seen(message, masked, Json.from(List.of(digest(), masked)).digest()));
    }
    JsonObject rest = now.mask(request.with(MESSAGES, null)).asObject();
    JsonValue whole =
        now.equals(Masker.NONE)
            ? request
            : rest.with(MESSAGES, JsonArray.of(seen.stream().map(Seen::masked).toList()));
    return Optional.of(new Masked(whole, rest.with(MESSAGES, digest()).digest()));
  }

  private String digest() {
    return seen.isEmpty() ? "" : seen.get(seen.size() - 1).digest();
  }
}
