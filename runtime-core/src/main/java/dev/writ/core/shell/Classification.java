package dev.writ.core.shell;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Behaviour;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one call would do.
 *
 * @param acts those of its command in the order in which they start, and last the tool's own
 * @param command its command as text, or empty if it has none
 * @param behaviour that of its run, which decides the table and the form of text
 */
public record Classification(
    String tool, List<Act> acts, Optional<String> command, Behaviour behaviour) {
  private static final String COMMAND = "command";
  private static final List<String> PATHS =
      List.of("path", "file_path", "filePath", "notebook_path", "target_file");
  private static final List<String> FOLDERS = List.of("cwd", "workdir", "directory");
  private static final List<String> BACKGROUND =
      List.of("run_in_background", "is_background", "background");

  /** Classifies a call by the built-in table. Any input will do, and nothing is thrown. */
  public static Classification of(
      String tool, List<String> actions, JsonValue input, Behaviour behaviour) {
    JsonObject members = input instanceof JsonObject object ? object : JsonObject.EMPTY;
    CommandTable table = CommandTable.of(behaviour);
    Entry entry = table.tool(tool, text(members, List.of(COMMAND)));
    Optional<String> start = text(members, FOLDERS);
    String folder = start.isEmpty() ? "" : Target.resolve("", Word.of(start.get()));
    Optional<String> below = text(members, entry.values(Trait.FOLDER));
    folder = below.isEmpty() ? folder : Target.resolve(folder, Word.of(below.get()));
    JsonValue cmd = entry.has(Trait.SHELL) ? members.members().get("cmd") : null;
    JsonValue command = entry.has(Trait.NO_SHELL) ? null : members.find(COMMAND).orElse(cmd);
    List<Act> acts = new ArrayList<>();
    String shown = null;
    if (command instanceof JsonString text) {
      shown = text.value();
      acts.addAll(Classifier.ofText(table, shown, folder, variables(members)));
    } else if (command instanceof JsonArray list) {
      List<Word> words = list.items().stream().map(Classification::word).toList();
      shown = words.stream().map(Word::text).collect(Collectors.joining(" "));
      acts.addAll(Classifier.ofWords(table, words, folder, variables(members)));
    } else if (entry.has(Trait.SHELL)) {
      acts.add(Act.unclear("the input has no 'command'"));
    }
    acts.add(own(entry, actions, input, members, folder));
    JsonValue yes = Json.from(true);
    if (BACKGROUND.stream().anyMatch(key -> yes.equals(members.members().get(key)))) {
      acts.forEach(act -> act.decisive = false);
    }
    return new Classification(tool, List.copyOf(acts), Optional.ofNullable(shown), behaviour);
  }

  /** Whether the table knows the tool as one that runs commands. */
  public static boolean isShell(String tool) {
    return CommandTable.of(Behaviour.CURRENT).tool(tool, Optional.empty()).has(Trait.SHELL);
  }

  private static Act own(
      Entry entry,
      List<String> actions,
      JsonValue input,
      JsonObject members,
      @Nullable String folder) {
    Act act = new Act(null);
    act.ofTool = true;
    act.decisive = true;
    act.tags.addAll(entry.tags);
    act.proves.addAll(entry.proves);
    act.declare(actions);
    if (entry.has(Trait.UNCLEAR)) {
      act.doubt("it is in another shell's language");
    }
    if (entry.has(Trait.PATCH)) {
      JsonValue patch =
          Stream.of("input", "patch", "patchText", COMMAND)
              .flatMap(key -> members.find(key).stream())
              .findFirst()
              .orElse(input);
      Patches.describe(act, word(patch), folder);
      return act;
    }
    for (String key : PATHS) {
      members.find(key).ifPresent(path -> act.targets.add(Target.of(folder, word(path), false)));
    }
    if (act.targets.isEmpty() && entry.tags.contains(Tags.WRITE_WORKSPACE)) {
      act.targets.add(new Target(null, false));
    }
    for (String key : List.of("repository", "tag")) {
      text(members, List.of(key)).ifPresent(value -> act.details.put(key, value));
    }
    return act;
  }

  private static Word word(JsonValue value) {
    return value instanceof JsonString text ? Word.of(text.value()) : Word.ANY;
  }

  private static Optional<String> text(JsonObject input, List<String> keys) {
    for (String key : keys) {
      if (input.members().get(key) instanceof JsonString text) {
        return Optional.of(text.value());
      }
    }
    return Optional.empty();
  }

  private static Map<String, Word> variables(JsonObject input) {
    Map<String, Word> variables = new HashMap<>();
    if (input.members().get("env") instanceof JsonObject env) {
      env.members().forEach((name, value) -> variables.put(name, word(value)));
    }
    return variables;
  }

  /**
   * The call with a host's tags added.
   *
   * @param explains whether they also take the place of {@code unknown}, which can weaken a rule
   */
  public Classification with(Extension extension, boolean explains) {
    if (extension.isEmpty()) {
      return this;
    }
    List<Act> tagged =
        acts.stream().map(act -> extension.apply(tool, act, explains, behaviour)).toList();
    return new Classification(tool, tagged, command, behaviour);
  }

  /**
   * The form in which rules compare its words. They take that form only after the command is
   * parsed, since a combining stroke would otherwise turn the shell's {@code >} into a letter.
   */
  public TextForm form() {
    return behaviour.textForm();
  }

  /** The tags of all its acts, sorted. */
  public Set<String> tags() {
    Set<String> tags = new TreeSet<>();
    acts.forEach(act -> tags.addAll(act.tags));
    return tags;
  }

  /** Why some part of it may be any command at all. */
  public Optional<String> unclear() {
    return acts.stream().flatMap(act -> act.unclear().stream()).findFirst();
  }

  public Match has(String tag) {
    Match best = Match.NO;
    for (Act act : acts) {
      if (act.tags.contains(tag)) {
        return Match.YES;
      } else if (act.possible.contains(tag) || (act.unclear != null && Tags.ALL.contains(tag))) {
        best = Match.MAYBE;
      }
    }
    return best;
  }

  public Match runs(Prefix prefix) {
    Match best = Match.NO;
    for (Act act : acts) {
      best = best.or(prefix.match(act, behaviour));
    }
    return best;
  }
}
