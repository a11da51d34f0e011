package dev.writ.core.json;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first place where two values differ.
 *
 * @param before null if the first value has nothing there
 * @param after null if the second value has nothing there
 */
public record Change(String path, @Nullable JsonValue before, @Nullable JsonValue after) {
  private static final int SHOWN = 160;

  public static Optional<Change> between(
      String path, @Nullable JsonValue before, @Nullable JsonValue after) {
    if (Objects.equals(before, after)) {
      return Optional.empty();
    } else if (before instanceof JsonObject left && after instanceof JsonObject right) {
      Map<String, JsonValue> then = left.members();
      Map<String, JsonValue> now = right.members();
      return JsonValues.keys(left, right).stream()
          .flatMap(
              key -> between(JsonPaths.member(path, key), then.get(key), now.get(key)).stream())
          .findFirst();
    } else if (before instanceof JsonArray left && after instanceof JsonArray right) {
      return IntStream.range(0, Math.max(left.items().size(), right.items().size()))
          .boxed()
          .flatMap(i -> between(JsonPaths.item(path, i), item(left, i), item(right, i)).stream())
          .findFirst();
    }
    return Optional.of(new Change(path, before, after));
  }

  private static @Nullable JsonValue item(JsonArray array, int index) {
    return index < array.items().size() ? array.items().get(index) : null;
  }

  /** The same change, for values that lie at that path. */
  public Change under(String parent) {
    return new Change(parent + "." + path, before, after);
  }

  /** The first value, cut down to the part around the change. */
  public String beforeExcerpt() {
    return excerpt(before, after);
  }

  /** The second value, cut down to the part around the change. */
  public String afterExcerpt() {
    return excerpt(after, before);
  }

  private static String excerpt(@Nullable JsonValue value, @Nullable JsonValue other) {
    if (value == null) {
      return "nothing";
    }
    String text = value.toString();
    int differs =
        other == null ? 0 : Arrays.mismatch(text.toCharArray(), other.toString().toCharArray());
    int from = differs < SHOWN / 2 ? 0 : betweenCharacters(text, differs - SHOWN / 4);
    int to = betweenCharacters(text, Math.min(text.length(), from + SHOWN));
    return (from > 0 ? "…" : "") + text.substring(from, to) + (to < text.length() ? "…" : "");
  }

  /** The index, or the one before it if it lies inside a surrogate pair. */
  private static int betweenCharacters(String text, int index) {
    return Character.isHighSurrogate(text.charAt(index - 1)) ? index - 1 : index;
  }
}
