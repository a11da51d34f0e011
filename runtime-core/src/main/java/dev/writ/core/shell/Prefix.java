package dev.writ.core.shell;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Behaviour;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The start of a command, in whole words. Its operands must come first and in order, or anywhere
 * for the goals of a build tool. Its options may stand anywhere, alone or in a cluster. Immutable.
 */
public final class Prefix {
  private final List<Word> words;

  /** Filled on demand, so that only the tables in use are read. */
  private final Map<Behaviour, Arguments> parsed = new ConcurrentHashMap<>();

  private Prefix(List<Word> words) {
    this.words = List.copyOf(words);
  }

  /** Empty unless the text is one command of plain words, with no operator or expansion. */
  public static Optional<Prefix> parse(String text) {
    List<SimpleCommand> found = new ArrayList<>();
    try {
      Parser.parse(text, "", new ParseBudget(), found);
    } catch (Unreadable e) {
      return Optional.empty();
    }
    if (found.size() != 1) {
      return Optional.empty();
    }
    SimpleCommand only = found.get(0);
    List<Word> words = only.words;
    boolean plain =
        !words.isEmpty()
            && words.get(0).assignment() < 0
            && words.stream().allMatch(Word::isFixed)
            && only.decisive
            && only.stdin == null
            && only.inputs.isEmpty()
            && only.outputs.isEmpty();
    return plain ? Optional.of(new Prefix(words)) : Optional.empty();
  }

  /** Its words without their quotes, the program first. */
  public List<String> words() {
    return words.stream().map(Word::text).toList();
  }

  /** Whether the act is this very command, with no other option or operand. */
  public boolean isAllOf(Act act, Behaviour behaviour) {
    if (act.command == null) {
      return false;
    }
    TextForm form = behaviour.textForm();
    List<String> given = act.command.words().stream().map(word -> form.of(word.text())).toList();
    return form.of(act.command.program().name()).equals(form.of(wanted(behaviour).program.name()))
        && given.equals(words().stream().skip(1).map(form::of).toList());
  }

  private Arguments wanted(Behaviour behaviour) {
    return parsed.computeIfAbsent(
        behaviour,
        unused -> {
          Program program = CommandTable.of(behaviour).program(words.get(0).text());
          return new Command(program, words.subList(1, words.size()), false, null)
              .arguments(behaviour.textForm());
        });
  }

  /** Whether an act is a command that starts so. One that cannot be read may be any command. */
  Match match(Act act, Behaviour behaviour) {
    Match match = act.command == null ? Match.NO : match(act.command, behaviour);
    return act.unclear == null ? match : match.or(Match.MAYBE);
  }

  /** Whether the act surely starts so, or a wrapper around it does. */
  public boolean covers(Act act, Behaviour behaviour) {
    for (Command command = act.command; command != null; command = command.wrapper()) {
      if (match(command, behaviour) == Match.YES) {
        return true;
      }
    }
    return false;
  }

  private Match match(Command command, Behaviour behaviour) {
    Arguments wanted = wanted(behaviour);
    TextForm form = behaviour.textForm();
    if (!form.of(command.program().name()).equals(form.of(wanted.program.name()))) {
      return Match.NO;
    }
    Arguments given = command.arguments(form);
    Match all = operands(wanted, given, 0);
    if (given.doubtfulStart && !command.recognised()) {
      for (int skip = 1; skip < given.operands.size(); skip++) {
        all = all.or(operands(wanted, given, skip).and(Match.MAYBE));
      }
    }
    for (Arguments.Option option : wanted.options) {
      Word value = option.value();
      all = all.and(given.option(option.name(), value == null ? null : value.text()));
    }
    return all;
  }

  private static Match operands(Arguments wanted, Arguments given, int skip) {
    Match all = Match.YES;
    for (int i = 0; i < wanted.operands.size(); i++) {
      String word = wanted.operands.get(i).text();
      all =
          all.and(
              given.program.has(Trait.GOALS)
                  ? given.anyOperand(word).or(given.anyOperand("*:" + word).and(inProject(given)))
                  : given.operand(i + skip, word));
    }
    return all;
  }

  /** Gradle's {@code :app:publish} is {@code publish}. Maven's {@code deploy:help} is no phase. */
  private static Match inProject(Arguments given) {
    return Match.of(given.program.syntax().values(Trait.GOALS).contains("paths"));
  }
}
