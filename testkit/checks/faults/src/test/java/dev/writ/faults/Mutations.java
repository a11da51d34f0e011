package dev.writ.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** Valid inputs with a few edits each, made at the edges of words so that most still parse. */
final class Mutations {
  private static final Pattern TOKEN =
      Pattern.compile("\"[^\"\n]{0,80}+\"|[\\w.$-]++|.", Pattern.DOTALL);
  private static final List<String> AWKWARD =
      List.of(
          "",
          "0",
          "-1",
          "0.5",
          "2147483648",
          "9223372036854775808",
          "1e999999999",
          "1e-9999",
          "null",
          "true",
          "[]",
          "{}",
          "\"\"",
          "\"#\"",
          "\"${{\"",
          "[",
          "{",
          "(",
          "$(",
          "${",
          "\"",
          "'",
          "`",
          "\\",
          "\n",
          "\r",
          "\0",
          "\uFEFF",
          "\uD83D\uDE00",
          "&a",
          "*a",
          "!!",
          "? ",
          "- ",
          "not ",
          "%s",
          "99999999999d",
          "\"\\ud800\"",
          "\"+1000000000-01-01T00:00:00Z\"");

  private Mutations() {}

  /**
   * Replaces some tokens with a word, repeated.
   *
   * @param at where, as a fraction of the text
   */
  private record Edit(double at, int removed, String word, int times) {
    void apply(List<String> tokens) {
      int from = (int) (at * tokens.size());
      tokens.subList(from, Math.min(tokens.size(), from + removed)).clear();
      tokens.add(from, word.repeat(Math.min(times, 200_000 / (word.length() + 1))));
    }
  }

  static Arbitrary<String> of(List<String> seeds) {
    List<List<String>> texts = seeds.stream().map(Mutations::tokens).toList();
    Set<String> phrases = new TreeSet<>();
    for (List<String> text : texts) {
      for (int i = 0; i < text.size(); i++) {
        phrases.add(String.join("", text.subList(i, Math.min(text.size(), i + 3))));
      }
    }
    Arbitrary<String> words =
        Arbitraries.oneOf(
            Arbitraries.of(AWKWARD),
            Arbitraries.of(texts.stream().flatMap(List::stream).distinct().toList()),
            Arbitraries.of(phrases));
    Arbitrary<Edit> edits =
        Combinators.combine(
                Arbitraries.randomValue(Random::nextDouble),
                Arbitraries.of(1, 1, 0, 2, 4, 12),
                words,
                Arbitraries.frequency(Tuple.of(20, 1), Tuple.of(1, 70), Tuple.of(1, 30_000)))
            .as(Edit::new);
    return Combinators.combine(
            Arbitraries.of(texts),
            Arbitraries.of(1, 1, 1, 2, 5).flatMap(count -> edits.list().ofSize(count)))
        .as(Mutations::apply);
  }

  /** Swaps one name or value for another, which keeps the syntax and tests what it maps to. */
  static Arbitrary<String> ofValues(List<String> seeds) {
    List<List<String>> texts = seeds.stream().map(Mutations::tokens).toList();
    List<String> values =
        Stream.concat(AWKWARD.stream(), texts.stream().flatMap(List::stream))
            .distinct()
            .filter(Mutations::isValue)
            .toList();
    return Combinators.combine(
            Arbitraries.of(texts),
            Arbitraries.randomValue(Random::nextDouble),
            Arbitraries.of(values))
        .as(
            (text, at, value) -> {
              int[] places =
                  IntStream.range(0, text.size()).filter(i -> isValue(text.get(i))).toArray();
              List<String> edited = new ArrayList<>(text);
              edited.set(places[(int) (at * places.length)], value);
              return String.join("", edited);
            });
  }

  private static boolean isValue(String token) {
    return token.matches("\".*\"|[\\w.$-]*\\w|\\[]|\\{}");
  }

  private static List<String> tokens(String text) {
    return TOKEN.matcher(text).results().map(token -> token.group()).toList();
  }

  private static String apply(List<String> text, List<Edit> edits) {
    List<String> edited = new ArrayList<>(text);
    edits.forEach(edit -> edit.apply(edited));
    return String.join("", edited);
  }
}
