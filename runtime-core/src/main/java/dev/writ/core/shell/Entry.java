package dev.writ.core.shell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One line of the table: the commands that it covers, and what it says of them. */
final class Entry {
  /** Whether it adds to the entries before it, and does not replace them. */
  final boolean adds;

  final Set<String> tags = new HashSet<>();
  final Set<String> proves = new HashSet<>();
  final Map<Mark, List<String>> marks = new EnumMap<>(Mark.class);

  private final List<List<String>> operands = new ArrayList<>();
  private final List<List<String>> anywhere = new ArrayList<>();
  private final List<List<Flag>> options = new ArrayList<>();
  private boolean closed;

  private record Flag(String name, @Nullable String value) {
    static Flag of(String text) {
      String[] parts = text.split("=", 2);
      return new Flag(parts[0], parts.length == 2 ? parts[1] : null);
    }
  }

  /** Says nothing, until others are merged into it. */
  Entry() {
    adds = false;
  }

  Entry(List<String> terms, boolean adds, List<String> says) {
    this.adds = adds;
    for (String term : terms) {
      if (term.equals("$")) {
        closed = true;
      } else if (term.startsWith("...")) {
        anywhere.add(choices(term.substring(3)));
      } else if (term.startsWith("-")) {
        options.add(choices(term).stream().map(Flag::of).toList());
      } else {
        operands.add(choices(term));
      }
    }
    for (String word : says) {
      if (Tags.ALL.contains(word)) {
        tags.add(word);
      } else if (Tags.EVIDENCE.contains(word)) {
        proves.add(word);
      } else {
        String[] parts = word.split(":", 2);
        Mark mark = Mark.valueOf(parts[0].toUpperCase(Locale.ROOT).replace('-', '_'));
        marks.put(mark, parts.length == 2 ? choices(parts[1]) : List.of());
      }
    }
  }

  static List<String> choices(String text) {
    return Arrays.stream(text.split("\\|", -1))
        .map(choice -> choice.replace("%20", " ").replace("%7C", "|"))
        .toList();
  }

  boolean has(Mark mark) {
    return marks.containsKey(mark);
  }

  List<String> values(Mark mark) {
    return marks.getOrDefault(mark, List.of());
  }

  boolean wraps() {
    return has(Mark.RUNS) || has(Mark.RUNS_SCRIPT) || has(Mark.RUNS_JOINED);
  }

  /** How many leading operands it names. */
  int length() {
    return operands.size();
  }

  void merge(Entry other) {
    tags.addAll(other.tags);
    proves.addAll(other.proves);
    other.marks.forEach(
        (mark, values) ->
            marks.merge(
                mark, values, (a, b) -> Stream.concat(a.stream(), b.stream()).distinct().toList()));
  }

  Match match(Arguments arguments) {
    Match all = Match.of(!closed || arguments.operands.size() <= operands.size());
    for (int i = 0; i < operands.size() && all != Match.NO; i++) {
      Match any = Match.NO;
      for (String choice : operands.get(i)) {
        any = any.or(arguments.operand(i, choice));
      }
      all = all.and(any);
    }
    for (int i = 0; i < options.size() && all != Match.NO; i++) {
      Match any = Match.NO;
      for (Flag flag : options.get(i)) {
        any = any.or(arguments.option(flag.name(), flag.value()));
      }
      all = all.and(any);
    }
    for (int i = 0; i < anywhere.size() && all != Match.NO; i++) {
      Match any = Match.NO;
      for (String choice : anywhere.get(i)) {
        any = any.or(arguments.anyOperand(choice));
      }
      all = all.and(any);
    }
    return all;
  }
}
