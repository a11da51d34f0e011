package dev.writ.core.policy;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A path of names from a root, such as {@code output.*.email}, in which {@code *} is every item or
 * member.
 */
public record ValuePath(String root, List<String> keys) {
  private static final String EVERY = "*";
  private static final Pattern KEY = Pattern.compile("\\*|[^\\p{C}\\p{Z}.*\\[\\]]{1,256}");
  private static final int MAX_KEYS = 64;

  /** Empty unless the text is such a path from one of these roots. */
  public static Optional<ValuePath> parse(String text, String... roots) {
    List<String> parts = List.of(text.split("\\.", -1));
    return Optional.of(new ValuePath(parts.get(0), parts.subList(1, parts.size())))
        .filter(
            path ->
                List.of(roots).contains(path.root)
                    && parts.size() <= MAX_KEYS
                    && parts.stream().allMatch(KEY.asMatchPredicate()));
  }

  /** Of a text that has been checked. */
  static ValuePath of(String text) {
    List<String> parts = List.of(text.split("\\.", -1));
    return new ValuePath(parts.get(0), parts.subList(1, parts.size()));
  }

  /** Whatever the path leads to. A list at its end stands for its items. */
  List<JsonValue> in(JsonValue value) {
    List<JsonValue> reached = List.of(value);
    for (String key : keys) {
      reached = reached.stream().flatMap(one -> step(one, key)).toList();
    }
    return reached.stream().flatMap(ValuePath::items).toList();
  }

  private static Stream<JsonValue> step(JsonValue parent, String key) {
    if (parent instanceof JsonObject object) {
      return key.equals(EVERY) ? object.members().values().stream() : object.find(key).stream();
    }
    return parent instanceof JsonArray list && key.equals(EVERY)
        ? list.items().stream()
        : Stream.empty();
  }

  static Stream<JsonValue> items(JsonValue value) {
    return value instanceof JsonArray list
        ? list.items().stream().flatMap(ValuePath::items)
        : Stream.of(value);
  }

  /** Its keys as a schema is followed by them, with null for {@code *}. */
  public List<JsonValue> asKeys() {
    return keys.stream().map(key -> key.equals(EVERY) ? JsonNull.NULL : Json.from(key)).toList();
  }

  @Override
  public String toString() {
    return Stream.concat(Stream.of(root), keys.stream()).collect(Collectors.joining("."));
  }
}
