package dev.writ.core.secret;

import dev.writ.policy.Secret;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Masks short values where they are whole words, in text that comes in pieces. Not thread-safe. */
final class WordFilter {
  private static final String LETTER = "[\\p{L}\\p{N}]";
  private static final String MASK = Pattern.quote(Secret.MASK);

  private final Pattern pattern;

  /** The end of the text that has been returned, which decides whether a word begins next. */
  private String before = "";

  private String held = "";

  WordFilter(Pattern pattern) {
    this.pattern = pattern;
  }

  /** The mask matches too and is replaced by itself, so masking twice changes nothing. */
  static Pattern patternOf(List<String> words) {
    Stream<String> longestFirst =
        words.stream().sorted(Comparator.comparing(String::length).reversed());
    return Pattern.compile(
        MASK + longestFirst.map(WordFilter::alternative).collect(Collectors.joining()));
  }

  private static String alternative(String word) {
    String before = neighbour(word.codePointAt(0));
    String after = neighbour(word.codePointBefore(word.length()));
    return "|(?<!" + before + ")" + Pattern.quote(word) + "(?!" + after + ")";
  }

  /** What may not stand beside a word. A mask beside a sign may have replaced a letter. */
  private static String neighbour(int edge) {
    return Character.isLetterOrDigit(edge) ? LETTER : LETTER + "|" + MASK;
  }

  /** The masked text as far as it is certain, which is all of it after the last piece. */
  String add(String piece, boolean last) {
    String text = before + held + piece;
    Matcher word = pattern.matcher(text).useTransparentBounds(true);
    StringBuilder out = new StringBuilder();
    int at = before.length();
    while (at < text.length()) {
      boolean found = word.region(at, text.length()).lookingAt();
      if (!last && word.hitEnd()) {
        break;
      } else if (found) {
        out.append(Secret.MASK);
        at = word.end();
      } else {
        out.append(text.charAt(at++));
      }
    }
    before = text.substring(Math.max(0, at - Secret.MASK.length()), at);
    held = text.substring(at);
    return out.toString();
  }

  /** The text that has been added and not returned. */
  String held() {
    return held;
  }
}
