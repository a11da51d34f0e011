package dev.writ.core.journal;

import dev.writ.core.json.Lists;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a run's history linear in the unique data that it saw.
 *
 * <p>A large value is written in full where it first occurs. Later events give its address, {@code
 * {"@": "12/output/text"}}: an event's sequence and a JSON Pointer into its data. An array that
 * extends an earlier one, as a conversation does with every turn, adds only its new items under
 * {@code "+"}. An object that has a member called {@code @} of its own is wrapped in {@code {"@":
 * …}}. Addresses never leave the run and are sealed with the event, so there is no table of
 * payloads to keep, encrypt or collect.
 */
final class Sharing {
  /** Smaller values are repeated, which keeps envelopes readable. Readers do not depend on it. */
  private static final int MIN_BYTES = 512;

  private final List<JsonValue> events = new ArrayList<>();

  /** By fingerprint. On a collision the first value stays and the second is merely not shared. */
  private final Map<Long, Place> places = new HashMap<>();

  private record Place(@Nullable Place parent, String name, JsonValue value) {
    String address() {
      return parent == null
          ? name
          : parent.address() + "/" + name.replace("~", "~0").replace("/", "~1");
    }
  }

  /** Makes the next event's data available to later events. */
  void remember(JsonValue data) {
    events.add(data);
    remember(null, String.valueOf(events.size()), data);
  }

  private void remember(@Nullable Place parent, String name, JsonValue value) {
    if (value.byteSize() < MIN_BYTES || find(value) != null) {
      return;
    }
    Place place = new Place(parent, name, value);
    places.putIfAbsent(fingerprint(value), place);
    if (value instanceof JsonObject object) {
      object.members().forEach((member, child) -> remember(place, member, child));
    } else if (value instanceof JsonArray array) {
      // The items of an earlier array that this one extends are known already.
      Place prefix = longestPrefix(array.items());
      for (int i = prefix == null ? 0 : prefix.value().asList().size();
          i < array.items().size();
          i++) {
        remember(place, String.valueOf(i), array.items().get(i));
      }
    }
  }

  JsonValue pack(JsonValue value) {
    boolean large = value.byteSize() >= MIN_BYTES;
    Place earlier = large ? find(value) : null;
    if (earlier != null) {
      return Json.object().with("@", earlier.address());
    } else if (value instanceof JsonObject object) {
      JsonObject packed = map(object, this::pack);
      return object.members().containsKey("@") ? Json.object().with("@", packed) : packed;
    } else if (value instanceof JsonArray array) {
      List<JsonValue> items = array.items();
      Place prefix = large ? longestPrefix(items) : null;
      int known = prefix == null ? 0 : prefix.value().asList().size();
      JsonArray rest = JsonArray.of(Lists.map(items.subList(known, items.size()), this::pack));
      return prefix == null ? rest : Json.object().with("@", prefix.address()).with("+", rest);
    }
    return value;
  }

  JsonValue unpack(JsonValue packed, long maxBytes) {
    return new Unpacker(maxBytes).unpack(packed);
  }

  private @Nullable Place find(JsonValue value) {
    Place place = places.get(fingerprint(value));
    return place != null && place.value().equals(value) ? place : null;
  }

  private @Nullable Place longestPrefix(List<JsonValue> items) {
    int[] hashes = new int[items.size()];
    for (int size = 0, hash = 1; size < hashes.length; size++) {
      hashes[size] = hash;
      hash = 31 * hash + items.get(size).hashCode();
    }
    for (int size = hashes.length - 1; size > 0; size--) {
      Place place = places.get(fingerprint(size, hashes[size]));
      if (place != null && place.value().asList().equals(items.subList(0, size))) {
        return place;
      }
    }
    return null;
  }

  private static long fingerprint(JsonValue value) {
    return value instanceof JsonArray array
        ? fingerprint(array.items().size(), array.hashCode())
        : fingerprint(-1, value.hashCode());
  }

  private static long fingerprint(int items, int hash) {
    return ((long) items << 32) | Integer.toUnsignedLong(hash);
  }

  private static JsonObject map(JsonObject object, UnaryOperator<JsonValue> change) {
    Map<String, JsonValue> members = new HashMap<>();
    object
        .members()
        .forEach(
            (name, member) -> {
              JsonValue changed = change.apply(member);
              if (!changed.equals(member)) {
                members.put(name, changed);
              }
            });
    if (members.isEmpty()) {
      return object;
    }
    object.members().forEach(members::putIfAbsent);
    return JsonObject.of(members);
  }

  /** Follows the addresses in one event, which must not multiply it past a limit. */
  private final class Unpacker {
    private long bytesLeft;

    Unpacker(long maxBytes) {
      bytesLeft = maxBytes;
    }

    JsonValue unpack(JsonValue packed) {
      if (packed instanceof JsonArray array) {
        return JsonArray.of(array.items().stream().map(this::unpack).toList());
      }
      if (!(packed instanceof JsonObject object)) {
        return packed;
      }
      JsonValue marker = object.find("@").orElse(object);
      if (marker instanceof JsonObject literal) {
        return map(literal, this::unpack);
      }
      JsonValue earlier = follow(marker.asText());
      bytesLeft -= earlier.byteSize();
      if (bytesLeft < 0) {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED, "An event is larger than the payload limit allows.");
      }
      return object
          .find("+")
          .<JsonValue>map(
              rest ->
                  JsonArray.of(
                      Stream.concat(earlier.asList().stream(), unpack(rest).asList().stream())
                          .toList()))
          .orElse(earlier);
    }

    private JsonValue follow(String address) {
      String[] names = address.split("/", -1);
      JsonValue value = events.get(Integer.parseInt(names[0]) - 1);
      for (int i = 1; i < names.length; i++) {
        value =
            value instanceof JsonArray array
                ? array.items().get(Integer.parseInt(names[i]))
                : value.asObject().get(names[i].replace("~1", "/").replace("~0", "~"));
      }
      return value;
    }
  }
}
