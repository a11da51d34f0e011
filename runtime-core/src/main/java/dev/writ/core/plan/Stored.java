package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Names;
import dev.writ.core.json.JsonValues;
import dev.writ.core.json.Lists;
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

/**
 * Reads typed values from a mapping that Writ stored: a plan in normal form, or an event's data. A
 * member that is absent has its default, which is empty or false unless the caller gives another.
 */
public class Stored {
  private final JsonObject json;

  protected Stored(JsonValue mapping) {
    json = mapping.asObject();
  }

  static WritException damaged(String how) {
    return invalidManifest("The stored plan is damaged: %s.", how);
  }

  public JsonObject json() {
    return json;
  }

  public boolean has(String key) {
    return json.members().containsKey(key);
  }

  /** A member that must be there. */
  public JsonValue get(String key) {
    return json.get(key);
  }

  public <T> @Nullable T orNull(String key, Function<JsonValue, T> reader) {
    return json.find(key).map(reader).orElse(null);
  }

  Optional<Stored> part(String key) {
    return json.find(key).map(Stored::new);
  }

  Stored section(String key) {
    return new Stored(object(key));
  }

  public JsonObject object(String key) {
    return JsonValues.section(json, key);
  }

  /** What the reader makes of each member of a section, by name. */
  public <T> Map<String, T> each(String key, Function<JsonValue, T> reader) {
    return PlanValue.mapValues(object(key).members(), reader);
  }

  /** What the reader makes of each item of a list. */
  public <T> List<T> list(String key, Function<JsonValue, T> reader) {
    return Lists.map(JsonValues.items(json, key), reader);
  }

  /** A text that must be there. */
  public String text(String key) {
    return get(key).asText();
  }

  public Optional<String> findText(String key) {
    return json.find(key).map(JsonValue::asText);
  }

  public String textOrEmpty(String key) {
    return has(key) ? text(key) : "";
  }

  public List<String> texts(String key) {
    return JsonValues.texts(json, key);
  }

  static List<String> textsOf(JsonValue list) {
    return list.asList().stream().map(JsonValue::asText).toList();
  }

  public boolean flag(String key) {
    return has(key) && get(key).asBoolean();
  }

  /** A number that must be there. */
  public int count(String key) {
    return Math.toIntExact(get(key).asLong());
  }

  public Optional<Integer> findCount(String key) {
    return has(key) ? Optional.of(count(key)) : Optional.empty();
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
