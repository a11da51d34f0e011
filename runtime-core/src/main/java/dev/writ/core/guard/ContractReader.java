package dev.writ.core.guard;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.policy.PastedText;
import dev.writ.core.policy.Selector;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.core.shell.Tags;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a contract as written, and gives its normal form, in which nothing is empty. */
final class ContractReader {
  static final String OBJECTIVE = "objective";
  static final String SCOPE = "scope";
  static final String MUSTS = "must_and_must_not";
  static final String AUTHORIZATION = "authorization";
  static final String EVIDENCE = "completion_evidence";

  private static final String OBJECT = "primary_object";
  private static final String SURFACE = "delivery_surface";

  private static final Pattern HEAD =
      Pattern.compile("\\s*+([A-Za-z][\\w-]*+(?: prefix)?)\\s*+:(.*+)", Pattern.DOTALL);

  /** A rule that has something before it, or in the place of its colon, and so reads as prose. */
  private static final Pattern RULE_WITHIN =
      Pattern.compile(
          "^\\W*+(?:action|tool|command-prefix)\\W*?:|(?<![a-z-])(?:action|tool|command-prefix):\\S");

  /** A permission rule of Claude Code, Gemini CLI or Codex, copied from that harness's settings. */
  private static final Pattern HARNESS_RULE =
      Pattern.compile(
          "^\\W*+(?:mcp__[\\w*-]++\\W*+$|(?:Bash|PowerShell|Read|Write|Edit|MultiEdit|NotebookEdit|Glob|Grep"
              + "|WebFetch|WebSearch|Agent|Task|Skill|run_shell_command|ShellTool|prefix_rule)\\((?!s\\)))");

  private ContractReader() {}

  static JsonObject read(Field contract) {
    contract.allow(OBJECTIVE, OBJECT, SURFACE, SCOPE, MUSTS, AUTHORIZATION, EVIDENCE);
    List<JsonObject> requirements = Requirement.read(contract.items(EVIDENCE));
    return Json.object()
        .with(OBJECTIVE, contract.require(OBJECTIVE).flatMap(ContractReader::text).orElse(null))
        .with(OBJECT, contract.find(OBJECT).flatMap(ContractReader::text).orElse(null))
        .with(SURFACE, lines(contract, SURFACE, (field, line) -> {}))
        .with(SCOPE, group(contract, SCOPE, "exclude", "include"))
        .with(MUSTS, group(contract, MUSTS, "must", "must_not"))
        .with(
            AUTHORIZATION, group(contract, AUTHORIZATION, "allowed", "forbidden", "requires_user"))
        .with(EVIDENCE, requirements.isEmpty() ? null : requirements);
  }

  static Optional<String> text(Field field) {
    Optional<String> text = field.text();
    text.filter(String::isBlank).ifPresent(blank -> field.expected("text that is not blank"));
    return text.filter(written -> !written.isBlank());
  }

  private static void must(Field field, String line) {
    if (PastedText.plain(line).startsWith(Requirement.BY_KIND)
        || (field.passes(() -> clause(field, line)) && Kind.of(line).isPresent())) {
      field.report(
          "'must' takes prose, and enforces nothing. Require it under '" + EVIDENCE + "'.");
    }
  }

  private static @Nullable JsonObject group(Field contract, String key, String... lists) {
    Field group = contract.section(key);
    group.allow(lists);
    JsonObject normal = Json.object();
    for (String list : lists) {
      BiConsumer<Field, String> check =
          list.equals("must") ? ContractReader::must : ContractReader::clause;
      normal = normal.with(list, lines(group, list, key.equals(SCOPE) ? WriteScope::check : check));
    }
    return normal.members().isEmpty() ? null : normal;
  }

  private static @Nullable List<String> lines(
      Field parent, String key, BiConsumer<Field, String> check) {
    List<String> lines = new ArrayList<>();
    for (Field item : parent.items(key)) {
      Optional<String> line = text(item);
      line.ifPresent(written -> check.accept(item, written));
      line.ifPresent(lines::add);
    }
    return lines.isEmpty() ? null : lines;
  }

  /** Reports a faulty rule, and text that was meant as a rule but would pass as prose. */
  private static void clause(Field field, String text) {
    Kind kind = Kind.of(text).orElse(null);
    String seen = PastedText.plain(text);
    Matcher head = HEAD.matcher(seen);
    if (kind != null) {
      String name = kind.nameIn(text);
      if (Selector.check(field, kind, name) && kind == Kind.ACTION && !Tags.ALL.contains(name)) {
        field.unknown("action", name, Tags.ALL);
      }
    } else if (HARNESS_RULE.matcher(seen).find()) {
      field.expected(
          "a rule in Writ's form and not a harness's, such as command-prefix:git push or tool:WebFetch, or a path under 'scope'");
    } else if (RULE_WITHIN.matcher(seen).find()) {
      field.expected(
          "a rule alone in its entry, as in action:publish, with an ASCII colon and no quotes, spaces or other text around it");
    } else if (head.matches()
        && (resemblesAKind(head.group(1)) || (text.contains(":") && isTight(head.group(2))))) {
      field.unknown("kind of rule", head.group(1), Selector.KINDS);
    } else if (lacksItsColon(seen)) {
      field.expected("a sentence, or a rule: action:TAG, tool:GLOB or command-prefix:TEXT");
    }
  }

  private static boolean resemblesAKind(String word) {
    return !Names.hint(word, Selector.KINDS).isEmpty();
  }

  /**
   * Prose has a space after its colon, unless it starts with an address or the colon is a
   * full-width one.
   */
  private static boolean isTight(String rest) {
    return !rest.isEmpty() && !Character.isWhitespace(rest.charAt(0)) && !rest.startsWith("//");
  }

  private static boolean lacksItsColon(String text) {
    String[] words = text.split("[ =;.]", 2);
    return Tags.ALL.contains(text)
        || words[0].equals(Kind.PREFIX.key())
        || (words.length == 2 && Selector.KINDS.contains(words[0]) && !words[1].contains(" "));
  }
}
