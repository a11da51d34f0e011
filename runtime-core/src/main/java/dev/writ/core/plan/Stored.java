package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Names;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads typed values from a mapping in normal form, where an absent member has its default. */
record Stored(JsonObject json) {
  static Stored of(JsonValue mapping) {
    return new Stored(mapping.asObject());
  }

  static WritException damaged(String how) {
    return invalidManifest("The stored plan is damaged: %s.", how);
  }

  <T> @Nullable T orNull(String key, Function<JsonValue, T> reader) {
    return json.find(key).map(reader).orElse(null);
  }

  Optional<Stored> part(String key) {
    return json.find(key).map(Stored::of);
  }

  Stored section(String key) {
    return of(json.find(key).orElse(JsonObject.EMPTY));
  }

  /** What the reader makes of each member of a section, by name. */
  <T> Map<String, T> each(String key, Function<JsonValue, T> reader) {
    return PlanValue.mapValues(section(key).json.members(), reader);
  }

  String text(String key) {
    return json.get(key).asText();
  }

  Optional<String> findText(String key) {
    return json.find(key).map(JsonValue::asText);
  }

  List<String> texts(String key) {
    return json.find(key).map(Stored::textsOf).orElse(List.of());
  }

  static List<String> textsOf(JsonValue list) {
    return list.asList().stream().map(JsonValue::asText).toList();
  }

  int count(String key) {
    return json.get(key).asNumber().intValue();
  }

  Optional<Integer> findCount(String key) {
    return json.find(key).map(number -> number.asNumber().intValue());
  }

  Optional<Duration> duration(String key) {
    return findText(key).map(Durations::parse);
  }

  /** The constant of the default's type that a member names. */
  <E extends Enum<E>> E choice(String key, E preset) {
    String word = findText(key).orElse(Names.word(preset));
    return EnumSet.allOf(preset.getDeclaringClass()).stream()
        .filter(choice -> Names.word(choice).equals(word))
        .findAny()
        .orElseThrow(() -> damaged("it has the " + key + " " + Json.from(word)));
  }
}
