package dev.writ.core.shell;

import dev.writ.core.shell.Word.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the command of one call into acts, following wrappers into what they run. */
final class Classifier {
  private static final Set<String> HARMLESS_DEVICES =
      Set.of("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "-");
  private static final Set<String> HELP_OPTIONS = Set.of("--help", "--version");
  private static final Set<String> EXEC = Set.of("-exec", "-execdir", "-ok", "-okdir");
  private static final int MAX_ARGUMENTS = 10_000;

  private final List<Act> acts = new ArrayList<>();
  private final ParseBudget budget = new ParseBudget();
  private final CommandTable table;
  private final Map<String, Word> variables;

  /** How a command is run. */
  private record Setting(
      @Nullable String folder, boolean decisive, @Nullable Word stdin, @Nullable Command wrapper) {
    Setting withHiddenExitCode() {
      return new Setting(folder, false, stdin, wrapper);
    }
  }

  private Classifier(CommandTable table, Map<String, Word> variables) {
    this.table = table;
    this.variables = new HashMap<>(variables);
  }

  static List<Act> ofText(
      CommandTable table, String text, @Nullable String folder, Map<String, Word> variables) {
    Classifier classifier = new Classifier(table, variables);
    classifier.script(Word.of(text), new Setting(folder, true, null, null));
    return classifier.acts;
  }

  static List<Act> ofWords(
      CommandTable table, List<Word> words, @Nullable String folder, Map<String, Word> variables) {
    Classifier classifier = new Classifier(table, variables);
    try {
      classifier.command(words, new Setting(folder, true, null, null));
    } catch (Unreadable e) {
      classifier.acts.add(Act.unclear(String.valueOf(e.getMessage())));
    }
    return classifier.acts;
  }

  private void script(Word text, Setting setting) {
    int start = acts.size();
    List<SimpleCommand> found = new ArrayList<>();
    String fault = text.isComputed() ? "a script in it is computed" : null;
    try {
      Parser.parse(text.text(), setting.folder(), budget, found);
    } catch (Unreadable e) {
      fault = e.getMessage();
    }
    boolean diverted = false;
    for (SimpleCommand simple : found) {
      simple.inputs.forEach(this::input);
      boolean decisive = setting.decisive() && simple.decisive && !diverted;
      // What a redirection or a pipe feeds in is not known, whatever else is on the line.
      Word stdin = simple.inputs.isEmpty() ? simple.stdin : null;
      try {
        budget.paths(simple.outputs.size());
        simple.outputs.forEach(output -> output(output, simple.folder, decisive));
        diverted |=
            command(simple.words, new Setting(simple.folder, decisive, stdin, setting.wrapper()));
      } catch (Unreadable e) {
        fault = e.getMessage();
      }
    }
    if (fault != null) {
      acts.subList(start, acts.size()).forEach(act -> act.decisive = false);
      acts.add(Act.unclear(fault));
    }
  }

  private void input(Word file) {
    if (isSocket(file)) {
      Act act = new Act(null);
      act.tags.add(Tags.NETWORK);
      acts.add(act);
    }
  }

  private void output(Word file, @Nullable String folder, boolean decisive) {
    Act act = new Act(null);
    write(act, file, folder, false);
    if (!act.tags.isEmpty()) {
      act.decisive = decisive;
      acts.add(act);
    }
  }

  private static boolean isSocket(Word file) {
    return file.text().startsWith("/dev/tcp/") || file.text().startsWith("/dev/udp/");
  }

  private static void write(Act act, Word file, @Nullable String folder, boolean tree) {
    if (isSocket(file)) {
      act.tags.addAll(List.of(Tags.NETWORK, Tags.EXTERNAL_SIDE_EFFECT));
    } else if (act.tags.contains(Tags.DELETE) || !HARMLESS_DEVICES.contains(file.text())) {
      act.targets.add(Target.of(folder, file, tree));
      if (!act.tags.contains(Tags.DELETE)) {
        act.tags.add(Tags.WRITE_WORKSPACE);
      }
      if (file.text().startsWith("/dev/") && !file.text().startsWith("/dev/shm/")) {
        act.tags.add(Tags.DESTRUCTIVE);
      }
    }
  }

  /** True if what follows in the script may not run, or may not be what it seems. */
  private boolean command(List<Word> all, Setting setting) {
    int first = 0;
    while (first < all.size() && all.get(first).assignment() >= 0) {
      assign(all.get(first++));
    }
    if (first == all.size()) {
      return false;
    } else if (!isName(all.get(first))) {
      acts.add(Act.unclear("the name of a command is computed"));
      return true;
    }
    Program program = table.program(all.get(first).text());
    List<Word> words = withVariables(program, all.subList(first + 1, all.size()));
    Arguments arguments = new Arguments(program, words, true);
    // Each goal of a build is read with all of the options.
    long readings = program.has(Trait.GOALS) ? Math.max(1, arguments.operands.size()) : 1;
    if (arguments.operands.size() + readings * arguments.options.size() > MAX_ARGUMENTS) {
      throw new Unreadable("a command in it has too many arguments");
    }
    Program.Description description = program.read(arguments);
    Entry entry = description.entry();
    Command command = new Command(program, words, description.recognised(), setting.wrapper());
    Act act = new Act(command);
    act.tags.addAll(entry.tags);
    act.possible.addAll(description.possible());
    act.proves.addAll(entry.proves);
    act.idle = entry.has(Trait.IDLE) || asksForHelp(arguments);
    act.decisive = setting.decisive() && !arguments.openOptions;
    acts.add(act);
    // A project's own script is listed only by its name, and may not know these options.
    boolean isScript = entry.tags.contains(Tags.UNKNOWN) && !entry.proves.isEmpty();
    if (words.size() == 1 && asksForHelp(arguments) && program.isListed() && !isScript) {
      act.tags.clear();
      act.tags.add(Tags.READ);
      return false;
    }
    String folder = folder(entry, arguments, setting.folder());
    act.folder = folder;
    describe(act, entry, arguments, folder, setting.stdin());
    Setting inside = new Setting(folder, act.decisive && !act.idle, setting.stdin(), command);
    int next = acts.size();
    budget.nested(() -> unwrap(act, entry, arguments, words, inside));
    if (act.tags.size() > 1) {
      act.tags.remove(Tags.READ);
    }
    act.diverts =
        (entry.has(Trait.DIVERTS) && (!entry.wraps() || !arguments.inner.isEmpty()))
            || (program.has(Trait.IN_SHELL)
                && acts.subList(next, acts.size()).stream().anyMatch(inner -> inner.diverts));
    return act.diverts;
  }

  /** What looks like an option or an assignment may have the true name after it. */
  private static boolean isName(Word word) {
    String text = word.text();
    return word.isFixed() && !text.startsWith("-") && !text.startsWith("{") && !text.contains("=");
  }

  private static boolean asksForHelp(Arguments arguments) {
    return arguments.options.stream()
        .anyMatch(option -> option.value() == null && HELP_OPTIONS.contains(option.name()));
  }

  private void assign(Word word) {
    int equals = word.assignment();
    if (equals >= 0) {
      variables.put(word.text().substring(0, equals).replace("+", ""), word.from(equals + 1));
    }
  }

  /** Puts the options that a program takes from its environment among its words. */
  private List<Word> withVariables(Program program, List<Word> words) {
    List<Word> all = words;
    for (String name : program.syntax().values(Trait.VARIABLE)) {
      Word value = variables.get(name);
      if (value != null) {
        budget.read(value.text().length());
        Stream<Word> more =
            value.isComputed()
                ? Stream.of(Word.ANY)
                : Arrays.stream(value.text().split("[\\s'\"]+", -1))
                    .filter(word -> !word.isEmpty())
                    .map(Word::of);
        all = Stream.concat(all.stream(), more).toList();
      }
    }
    return all;
  }

  private static @Nullable String folder(Entry entry, Arguments arguments, @Nullable String start) {
    String folder = entry.has(Trait.ELSEWHERE) ? null : start;
    for (Word word : select(entry, Trait.FOLDER, arguments)) {
      folder = Target.resolve(folder, word);
    }
    return folder;
  }

  private static List<Word> select(Entry entry, Trait trait, Arguments arguments) {
    if (!entry.has(trait)) {
      return List.of();
    }
    return entry.values(trait).stream().flatMap(each -> arguments.select(each).stream()).toList();
  }

  private void describe(
      Act act, Entry entry, Arguments arguments, @Nullable String folder, @Nullable Word stdin) {
    List<Word> files = select(entry, Trait.WRITES, arguments);
    budget.paths(files.size());
    files.forEach(file -> write(act, file, folder, entry.has(Trait.TREE)));
    if (entry.has(Trait.PATCH)) {
      Word patch = arguments.operands.isEmpty() ? stdin : arguments.operands.get(0);
      Patches.describe(act, patch == null ? Word.ANY : patch, folder);
    }
    if (entry.has(Trait.ASSIGNS)) {
      arguments.operands.forEach(this::assign);
    }
    if (entry.has(Trait.UNCLEAR)) {
      act.doubt(arguments.program.name() + " is told to run something that cannot be seen");
    }
    select(entry, Trait.REPOSITORY, arguments)
        .forEach(w -> act.details.put("repository", w.text()));
    select(entry, Trait.TAG, arguments).forEach(word -> act.details.put("tag", word.text()));
  }

  private void unwrap(Act act, Entry entry, Arguments arguments, List<Word> words, Setting inside) {
    List<Word> inner = arguments.inner;
    select(entry, Trait.SCRIPT, arguments)
        .forEach(text -> script(text, inside.withHiddenExitCode()));
    if (entry.has(Trait.RUNS_EXEC)) {
      exec(words, inside);
    } else if (inner.isEmpty()) {
      if (entry.has(Trait.RUNS_STDIN) && inside.stdin() != null) {
        script(inside.stdin(), inside);
      } else if (entry.has(Trait.RUNS_STDIN)) {
        act.doubt("a shell in it reads its commands from its input");
      } else if (entry.wraps() && arguments.openFrom != Integer.MAX_VALUE) {
        act.doubt("the name of a command is computed");
      }
    } else if (entry.has(Trait.RUNS_SCRIPT)) {
      script(inner.get(0), inside);
    } else if (entry.has(Trait.RUNS_JOINED)) {
      String text = inner.stream().map(Word::text).collect(Collectors.joining(" "));
      boolean fixed = inner.stream().allMatch(Word::isFixed);
      script(fixed ? Word.of(text) : new Word(text, 0, Form.COMPUTED), inside);
    } else {
      budget.command();
      if (arguments.openFrom != Integer.MAX_VALUE) {
        act.doubt("the name of a command is computed");
      }
      command(entry.has(Trait.APPENDS) ? appended(entry, arguments) : inner, inside);
    }
  }

  /**
   * The command of {@code xargs}, with its input in the place that it names, or else at its end.
   */
  private static List<Word> appended(Entry entry, Arguments arguments) {
    List<Word> places = select(entry, Trait.APPENDS, arguments);
    List<Word> words = filled(arguments.inner, places.isEmpty() ? "{}" : places.get(0).text(), 0);
    return places.isEmpty() ? Stream.concat(words.stream(), Stream.of(Word.ANY)).toList() : words;
  }

  /** Makes each word that holds the placeholder a computed one, whose start may be known. */
  private static List<Word> filled(List<Word> words, String placeholder, int known) {
    List<Word> filled = new ArrayList<>();
    for (Word word : words) {
      int at = word.text().indexOf(placeholder);
      filled.add(
          at < 0 || word.form() == Form.SPLIT
              ? word
              : new Word(word.text(), Math.min(Math.max(at, known), word.known()), Form.COMPUTED));
    }
    return filled;
  }

  /** The commands of {@code find}. A path that it fills in never starts with a dash. */
  private void exec(List<Word> words, Setting inside) {
    for (int i = 0; i < words.size(); i++) {
      if (EXEC.contains(words.get(i).text())) {
        String folder = words.get(i).text().endsWith("dir") ? null : inside.folder();
        int start = ++i;
        while (i < words.size()
            && !words.get(i).is(";")
            && !(words.get(i).is("+") && words.get(i - 1).is("{}"))) {
          i++;
        }
        budget.command();
        command(
            filled(words.subList(start, i), "{}", 1),
            new Setting(folder, false, null, inside.wrapper()));
      }
    }
  }
}
