package dev.writ.core.document;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Writes names for documents and messages, and suggests the one that somebody meant. */
public final class Names {
  private static final int MAX_EDITS = 3;
  private static final int MAX_LENGTH = 128;
  private static final int MAX_CANDIDATES = 20_000;

  private Names() {}

  /** A sentence to append, with its leading space, or nothing if no valid name is near. */
  public static String hint(String given, Collection<String> valid) {
    if (given.length() > MAX_LENGTH) {
      return "";
    }
    String typed = given.toLowerCase(Locale.ROOT);
    int allowed = Math.min(MAX_EDITS, (typed.length() + 2) / 3);
    return IntStream.rangeClosed(0, allowed)
        .mapToObj(
            edits ->
                valid.stream()
                    .limit(MAX_CANDIDATES)
                    .filter(name -> Math.abs(name.length() - typed.length()) <= edits)
                    .filter(name -> within(edits, typed, 0, name.toLowerCase(Locale.ROOT), 0))
                    .min(Comparator.naturalOrder()))
        .flatMap(Optional::stream)
        .findFirst()
        .map(name -> " Did you mean '" + name + "'?")
        .orElse("");
  }

  /** A constant as documents write it. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Text short enough to quote in a message. */
  public static String brief(String text) {
    return text.codePointCount(0, text.length()) <= MAX_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_LENGTH)) + "...";
  }

  /** Whether that many replacements, insertions, deletions and swaps make the two tails equal. */
  private static boolean within(int edits, String a, int fromA, String b, int fromB) {
    int i = fromA;
    int j = fromB;
    while (i < a.length() && j < b.length() && a.charAt(i) == b.charAt(j)) {
      i++;
      j++;
    }
    if (i == a.length() || j == b.length()) {
      return a.length() - i + b.length() - j <= edits;
    }
    boolean swapped = a.regionMatches(i, b, j + 1, 1) && a.regionMatches(i + 1, b, j, 1);
    return edits > 0
        && (within(edits - 1, a, i + 1, b, j + 1)
            || within(edits - 1, a, i + 1, b, j)
            || within(edits - 1, a, i, b, j + 1)
            || (swapped && within(edits - 1, a, i + 2, b, j + 2)));
  }
}
