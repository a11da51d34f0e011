package dev.writ.core.shell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** One line of the table: the commands that it covers, and what it says of them. */
final class Entry {
  /** Whether it adds to the entries before it, and does not replace them. */
  final boolean adds;

  final Set<String> tags = new HashSet<>();
  final Set<String> proves = new HashSet<>();
  final Map<Trait, List<String>> traits = new EnumMap<>(Trait.class);

  /** For each term, a test for each of its choices. One choice of every term must match. */
  private final List<List<Function<Arguments, Match>>> terms = new ArrayList<>();

  private int length;
  private boolean closed;

  /** Says nothing, until others are merged into it. */
  Entry() {
    adds = false;
  }

  Entry(List<String> written, boolean adds, List<String> says) {
    this.adds = adds;
    for (String term : written) {
      if (term.equals("$")) {
        closed = true;
      } else if (term.startsWith("...")) {
        addTerm(term.substring(3), choice -> given -> given.anyOperand(choice));
      } else if (term.startsWith("-")) {
        addTerm(term, Entry::option);
      } else {
        int index = length++;
        addTerm(term, choice -> operand(index, choice));
      }
    }
    for (String word : says) {
      if (Tags.ALL.contains(word)) {
        tags.add(word);
      } else if (Tags.EVIDENCE.contains(word)) {
        proves.add(word);
      } else {
        String[] parts = word.split(":", 2);
        Trait trait = Trait.valueOf(parts[0].toUpperCase(Locale.ROOT).replace('-', '_'));
        traits.put(trait, parts.length == 2 ? choices(parts[1]) : List.of());
      }
    }
  }

  private void addTerm(String term, Function<String, Function<Arguments, Match>> test) {
    terms.add(choices(term).stream().map(test).toList());
  }

  private static Function<Arguments, Match> operand(int index, String choice) {
    if (!choice.startsWith("<")) {
      return given -> given.operand(index, choice);
    }
    Function<Word, Match> shape = Shapes.named(choice);
    return given ->
        index < given.operands.size() ? shape.apply(given.operands.get(index)) : Match.NO;
  }

  private static Function<Arguments, Match> option(String choice) {
    String[] parts = choice.split("=", 2);
    return given -> given.option(parts[0], parts.length == 2 ? parts[1] : null);
  }

  static List<String> choices(String text) {
    return Arrays.stream(text.split("\\|", -1))
        .map(choice -> choice.replace("%20", " ").replace("%7C", "|"))
        .toList();
  }

  boolean has(Trait trait) {
    return traits.containsKey(trait);
  }

  List<String> values(Trait trait) {
    return traits.getOrDefault(trait, List.of());
  }

  boolean wraps() {
    return has(Trait.RUNS) || has(Trait.RUNS_SCRIPT) || has(Trait.RUNS_JOINED);
  }

  /** How many leading operands it names. */
  int length() {
    return length;
  }

  void merge(Entry other) {
    tags.addAll(other.tags);
    proves.addAll(other.proves);
    other.traits.forEach(
        (trait, values) ->
            traits.merge(
                trait,
                values,
                (a, b) -> Stream.concat(a.stream(), b.stream()).distinct().toList()));
  }

  Match match(Arguments arguments) {
    Match all = Match.of(!closed || arguments.operands.size() <= length);
    for (int i = 0; i < terms.size() && all != Match.NO; i++) {
      Match any = Match.NO;
      for (Function<Arguments, Match> choice : terms.get(i)) {
        any = any.or(choice.apply(arguments));
      }
      all = all.and(any);
    }
    return all;
  }
}
