package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Checks the members of one mapping, and collects its normal form. A member that is absent or at
 * fault is left out.
 */
final class NormalForm {
  private final Field mapping;
  private final Map<String, JsonValue> members = new HashMap<>();

  NormalForm(Field mapping) {
    this.mapping = mapping;
  }

  /** Begins by checking that the mapping has no other keys than these. */
  static NormalForm of(Field mapping, String... keys) {
    mapping.allow(keys);
    return new NormalForm(mapping);
  }

  /** Sets a member to a value, or to what an {@link Optional} holds. Null sets nothing. */
  NormalForm put(String key, @Nullable Object value) {
    Object held = value instanceof Optional<?> optional ? optional.orElse(null) : value;
    if (held != null) {
      members.put(key, Json.from(held));
    }
    return this;
  }

  /** Sets a member, unless it is an empty mapping or an empty Java collection. */
  NormalForm unlessEmpty(String key, Object value) {
    boolean empty =
        value instanceof Collection<?> items
            ? items.isEmpty()
            : Json.from(value).equals(JsonObject.EMPTY);
    return empty ? this : put(key, value);
  }

  /** Sets a member to what the reader makes of it, if the mapping has it. */
  NormalForm optional(String key, Function<Field, ?> reader) {
    return put(key, mapping.find(key).map(reader).orElse(null));
  }

  /** The same for a member that the mapping must have. */
  NormalForm required(String key, Function<Field, ?> reader) {
    return put(key, mapping.require(key).map(reader).orElse(null));
  }

  /** Reads a member that names a constant of the default's type. */
  <E extends Enum<E>> E choice(String key, E preset) {
    return choice(key, preset, EnumSet.allOf(preset.getDeclaringClass()));
  }

  /** Reads a member that names one of these constants. The default is left out. */
  <E extends Enum<E>> E choice(String key, E preset, Set<E> choices) {
    E chosen = mapping.find(key, word -> word.choice("choice", choices)).orElse(preset);
    put(key, chosen == preset ? null : Names.word(chosen));
    return chosen;
  }

  /** Leaves out each member that has its default. */
  NormalForm without(JsonObject presets) {
    members.entrySet().removeAll(presets.members().entrySet());
    return this;
  }

  NormalForm putAll(JsonObject others) {
    members.putAll(others.members());
    return this;
  }

  JsonObject toJson() {
    return JsonObject.of(members);
  }
}
