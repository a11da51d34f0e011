package dev.writ.core.shell;

import dev.writ.core.shell.Word.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command's words, sorted into options and operands as its program would sort them. */
final class Arguments {
  record Option(String name, @Nullable Word value) {}

  final Program program;
  final List<Option> options = new ArrayList<>();
  final List<Word> operands = new ArrayList<>();

  /** The words that a wrapper runs. They are not its own options and operands. */
  List<Word> inner = List.of();

  /** From this operand on, an unquoted expansion may have put any words in. */
  int openFrom = Integer.MAX_VALUE;

  /** Whether an expansion may turn out to be an option. */
  boolean openOptions;

  /** Whether the first operand follows an option that, for all the table says, takes a value. */
  boolean doubtfulStart;

  /** Reads the words after the program's name, and stops at a wrapped command if asked to. */
  Arguments(Program program, List<Word> words, boolean unwrap) {
    this.program = program;
    boolean ended = false;
    boolean afterFlag = false;
    for (int i = 0; i < words.size(); i++) {
      Word word = words.get(i);
      if (!ended && word.is("--")) {
        ended = !program.has(Trait.FORWARDS);
        options.add(new Option("--", null));
        afterFlag = false;
      } else if (!ended && word.known() > 1 && program.isOption(word.text())) {
        Option last = option(word);
        if (last.value() == null && program.takesValue(last.name()) && i + 1 < words.size()) {
          last = new Option(last.name(), words.get(++i));
          noteSplit(words.get(i), false);
        }
        options.add(last);
        afterFlag = last.value() == null;
        openOptions |= afterFlag && word.isComputed();
        noteSplit(word, false);
      } else if (unwrap && program.wraps(this)) {
        inner = words.subList(i, words.size());
        return;
      } else {
        doubtfulStart |= afterFlag && operands.isEmpty();
        openOptions |=
            !ended && word.isComputed() && (word.known() == 0 || word.text().startsWith("-"));
        noteSplit(word, ended);
        operands.add(word);
      }
    }
  }

  private void noteSplit(Word word, boolean ended) {
    if (word.form() == Form.SPLIT) {
      openFrom = Math.min(openFrom, operands.size());
      openOptions |= !ended;
    }
  }

  /** The last option in a word. Those before it in a cluster such as {@code -rf} are added. */
  private Option option(Word word) {
    String text = word.text();
    if (text.startsWith("--") || program.has(Trait.LONG_OPTIONS)) {
      int equals = text.indexOf('=');
      String name = equals < 0 ? text : text.substring(0, equals);
      if (text.length() > 2 && program.takesAttachedValue(text.substring(0, 2))) {
        return new Option(text.substring(0, 2), word.from(2));
      }
      return new Option(name, equals < 0 ? null : word.from(equals + 1));
    }
    for (int i = 1; ; i++) {
      String name = "-" + text.charAt(i);
      if (i + 1 == text.length()) {
        return new Option(name, null);
      } else if (program.takesValue(name) || program.takesAttachedValue(name)) {
        return new Option(name, word.from(i + 1));
      }
      options.add(new Option(name, null));
    }
  }

  /** Whether an option is there, with a value that fits the pattern if there is one. */
  Match option(String name, @Nullable String value) {
    Match best = openOptions ? Match.MAYBE : Match.NO;
    for (Option option : options) {
      if (Wildcard.matches(name, option.name())) {
        Word given = option.value();
        best = best.or(value == null ? Match.YES : given == null ? Match.NO : given.match(value));
      }
    }
    return best;
  }

  Match operand(int index, String pattern) {
    Match match = index < operands.size() ? operands.get(index).match(pattern) : Match.NO;
    return index >= openFrom ? match.or(Match.MAYBE) : match;
  }

  Match anyOperand(String pattern) {
    Match best = Match.NO;
    for (int i = 0; i <= operands.size(); i++) {
      best = best.or(operand(i, pattern));
    }
    return best;
  }

  /**
   * The values of an option, the current folder, or operands: {@code 2}, {@code 2+}, {@code last}
   * or {@code of=}.
   */
  List<Word> select(String selector) {
    if (selector.equals(".")) {
      return List.of(Word.of(selector));
    } else if (selector.endsWith("=")) {
      return operands.stream()
          .filter(word -> word.text().startsWith(selector))
          .map(word -> word.from(selector.length()))
          .toList();
    } else if (selector.startsWith("-")) {
      return options.stream()
          .filter(option -> option.name().equals(selector))
          .flatMap(option -> Stream.ofNullable(option.value()))
          .toList();
    }
    int size = operands.size();
    int from = selector.equals("last") ? Math.max(0, size - 1) : selector.charAt(0) - '0';
    return from >= size
        ? List.of()
        : operands.subList(from, selector.endsWith("+") ? size : from + 1);
  }

  /** The same command with only some of its operands. */
  Arguments withOperands(List<Word> some) {
    Arguments one = new Arguments(program, List.of(), false);
    one.options.addAll(options);
    for (Word operand : some) {
      one.noteSplit(operand, true);
      one.operands.add(operand);
    }
    one.openOptions = openOptions;
    return one;
  }
}
