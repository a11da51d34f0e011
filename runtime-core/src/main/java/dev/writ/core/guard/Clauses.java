package dev.writ.core.guard;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.policy.Selector;
import dev.writ.core.shell.Tags;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a contract's rules from its prose. */
final class Clauses {
  private static final Pattern HEAD =
      Pattern.compile("\\s*+([A-Za-z][\\w-]*+(?: prefix)?)\\s*+:(.*+)", Pattern.DOTALL);

  private Clauses() {}

  static Optional<Selector> rule(String text) {
    String[] parts = text.split(":", 2);
    boolean isRule = parts.length == 2 && Selector.KINDS.contains(parts[0]);
    return isRule ? Optional.of(new Selector(parts[0], parts[1])) : Optional.empty();
  }

  /** Reports a faulty rule, and text that was meant as a rule but would pass as prose. */
  static void check(Field field, String text) {
    String[] parts = text.split(":", 2);
    String seen = text.replaceAll("\\p{Z}", " ").replaceAll("\\p{Cf}", "");
    Matcher head = HEAD.matcher(seen);
    if (parts.length == 2 && Selector.KINDS.contains(parts[0])) {
      if (Selector.check(field, parts[0], parts[1])
          && parts[0].equals(Selector.ACTION)
          && !Tags.ALL.contains(parts[1])) {
        field.unknown("action", parts[1], Tags.ALL);
      }
    } else if (head.matches() && (isKind(head.group(1)) || isTight(head.group(2)))) {
      field.unknown("kind of rule", parts[0], Selector.KINDS);
    } else if (lacksItsColon(seen.strip())) {
      field.expected("a sentence, or a rule: action:TAG, tool:GLOB or command-prefix:TEXT");
    }
  }

  private static boolean isKind(String word) {
    return !Names.hint(word, Selector.KINDS).isEmpty();
  }

  /** Prose has a space after its colon, unless it starts with an address. */
  private static boolean isTight(String rest) {
    return !rest.isEmpty() && !Character.isWhitespace(rest.charAt(0)) && !rest.startsWith("//");
  }

  private static boolean lacksItsColon(String text) {
    String[] words = text.split("[ =;.]", 2);
    return Tags.ALL.contains(text)
        || words[0].equals(Selector.PREFIX)
        || (words.length == 2 && Selector.KINDS.contains(words[0]) && !words[1].contains(" "));
  }
}
