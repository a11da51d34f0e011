package dev.writ.core.document;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The form in which a run compares text. Unicode can spell "René" with an accented letter or with a
 * combining accent, and a rule about one must hold for the other. A form is only for comparing:
 * what is recorded, or given to a tool, keeps its spelling.
 */
public enum TextForm {
  /** Unicode's normal form C. */
  NFC,
  /** Character by character, as the runs that Writ 0.1.0 began were decided. */
  AS_WRITTEN;

  public String of(String text) {
    return this == NFC ? Normalizer.normalize(text, Normalizer.Form.NFC) : text;
  }

  /** Whether two values are equal once every text in them, names included, is in this form. */
  public boolean same(JsonValue first, JsonValue second) {
    return first.equals(second) || key(first).equals(key(second));
  }

  /** An object that is equal for two values if they are the {@link #same}. */
  public Object key(JsonValue value) {
    if (value instanceof JsonString text) {
      return of(text.value());
    } else if (value instanceof JsonArray array) {
      return array.items().stream().map(this::key).toList();
    } else if (value instanceof JsonObject object) {
      // Members are counted, because two of an object's names may have the same form.
      return object.members().entrySet().stream()
          .map(member -> List.of(of(member.getKey()), key(member.getValue())))
          .collect(Collectors.groupingBy(member -> member, Collectors.counting()));
    }
    return value;
  }

  /** The member of that very name, or else the first, by name, whose name has the same form. */
  public <T> Optional<T> find(Map<String, T> members, String name) {
    T exact = members.get(name);
    if (exact != null || this == AS_WRITTEN || hasOneSpelling(name)) {
      return Optional.ofNullable(exact);
    }
    String wanted = of(name);
    return members.entrySet().stream()
        .filter(member -> of(member.getKey()).equals(wanted))
        .min(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue);
  }

  /** Saves most searches. Only three ASCII characters are the normal form of another character. */
  private static boolean hasOneSpelling(String name) {
    return name.chars().allMatch(c -> c < 128 && "K;`".indexOf(c) < 0);
  }
}
