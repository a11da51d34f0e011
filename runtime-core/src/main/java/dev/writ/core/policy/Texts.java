package dev.writ.core.policy;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How trust reads values and free text. A trusted value has exactly the characters that its source
 * gave, since any folding would let a look-alike through.
 */
final class Texts {
  private static final Pattern SPACE = Pattern.compile("[\\s\\p{Z}，。、；：！？]++");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]++");
  private static final String OPENING = "([{<\"'`*“‘„«「（¿¡";
  private static final String CLOSING = ")]}>\"'`*”’“»」）.,;:!?";

  private Texts() {}

  /** The text of a string, a number or a boolean. Nothing else can be trusted. */
  static Optional<String> of(JsonValue value) {
    return value.depth() > 0 || value == JsonNull.NULL
        ? Optional.empty()
        : Optional.of(value instanceof JsonString text ? text.value() : value.toString());
  }

  /** Every text in a value. With the names of its members, if that is asked for. */
  static Stream<String> within(JsonValue value, boolean names) {
    if (value instanceof JsonObject object) {
      return Stream.concat(
          names ? object.members().keySet().stream() : Stream.empty(),
          object.members().values().stream().flatMap(one -> within(one, names)));
    }
    return value instanceof JsonArray list
        ? list.items().stream().flatMap(one -> within(one, names))
        : of(value).stream();
  }

  /**
   * What stands between spaces, with and without the punctuation around it and a leading {@code #}.
   */
  static Stream<String> tokens(String text) {
    return SPACE
        .splitAsStream(text)
        .flatMap(
            token -> {
              int start = 0;
              int end = token.length();
              while (start < end && OPENING.indexOf(token.charAt(start)) >= 0) {
                start++;
              }
              while (end > start && CLOSING.indexOf(token.charAt(end - 1)) >= 0) {
                end--;
              }
              String bare = token.substring(start, end);
              return Stream.of(token, bare, bare.startsWith("#") ? bare.substring(1) : bare);
            })
        .filter(token -> !token.isEmpty());
  }

  /** Its runs of letters and digits. */
  static Stream<String> words(String text) {
    return WORD.matcher(text).results().map(MatchResult::group);
  }

  /** What is left of a text however a tool may have tidied it, to tell an echo by. */
  static String folded(String text) {
    // Accents come apart from their letters, and are no part of a word. Upper case makes ß into SS.
    return words(Normalizer.normalize(text, Normalizer.Form.NFKD).toUpperCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
