package dev.writ.core.policy;

import dev.writ.core.document.Field;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Match;
import dev.writ.core.shell.Prefix;
import dev.writ.core.shell.Wildcard;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a rule is about: {@code tool:GLOB}, {@code action:TAG} or {@code
 * command-prefix:TEXT}.
 *
 * @param prefix the parsed name, if it selects by a prefix
 */
public record Selector(Kind kind, String name, @Nullable Prefix prefix) {
  /** What a rule selects by. */
  public enum Kind {
    TOOL("tool"),
    ACTION("action"),
    PREFIX("command-prefix");

    private final String key;

    Kind(String key) {
      this.key = key;
    }

    /** The kind of a rule that is written as {@code KIND:NAME}. Empty for any other text. */
    public static Optional<Kind> of(String rule) {
      return Stream.of(values()).filter(kind -> rule.startsWith(kind.key + ":")).findFirst();
    }

    /** How a policy writes it. */
    public String key() {
      return key;
    }

    /** What follows the colon in a rule of this kind. */
    public String nameIn(String rule) {
      return rule.substring(key.length() + 1);
    }
  }

  public static final List<String> KINDS = Stream.of(Kind.values()).map(Kind::key).toList();

  private static final Pattern GLOB = Pattern.compile("[A-Za-z0-9_.:/*-]{1,256}");
  static final Pattern TAG = Pattern.compile("[A-Za-z0-9_.:/-]{1,256}");

  /** Pasted text can hold these. They would be part of a word, and the rule would never match. */
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}&&[^ ]]");

  private static final Pattern LINE = Pattern.compile("[^\\p{Cc} ]\\P{Cc}{0,255}");

  /** From parts that have passed {@link #check}. */
  static Selector of(Kind kind, String name) {
    return new Selector(kind, name, kind == Kind.PREFIX ? Prefix.parse(name).orElseThrow() : null);
  }

  /** The selector of a rule or a limit in normal form. */
  static Optional<Selector> in(JsonObject json) {
    return Stream.of(Kind.values())
        .flatMap(kind -> json.find(kind.key()).map(name -> of(kind, name.asText())).stream())
        .findFirst();
  }

  /** The rule that a checked text is, unless it is prose. */
  public static Optional<Selector> parse(String text) {
    return Kind.of(text).map(kind -> of(kind, kind.nameIn(text)));
  }

  /** Reports what is wrong with a rule's name, and returns true if nothing is. */
  public static boolean check(Field field, Kind kind, String name) {
    Matcher invisible = INVISIBLE.matcher(name);
    if (invisible.find()) {
      field.expected(
          "a rule without the invisible character U+%04X"
              .formatted(invisible.group().codePointAt(0)));
    } else if (kind == Kind.ACTION && !TAG.matcher(name).matches()) {
      field.expected("one action tag of ASCII letters, digits and _ . : / -");
    } else if (kind == Kind.TOOL && !GLOB.matcher(name).matches()) {
      field.expected("one tool name, without spaces, in which * stands for any characters");
    } else if (kind == Kind.PREFIX
        && (!LINE.matcher(name).matches() || Prefix.parse(name).isEmpty())) {
      field.expected(
          "the first words of one command, such as 'git push', with no leading space, wildcard,"
              + " variable or operator");
    } else {
      Optional<String> fault = pasteFault(kind, name);
      fault.ifPresent(what -> field.expected("a rule without " + what));
      return fault.isEmpty();
    }
    return false;
  }

  private static Optional<String> pasteFault(Kind kind, String name) {
    if (kind == Kind.PREFIX) {
      return PastedText.faultIn(Prefix.parse(name).orElseThrow().words());
    }
    return Optional.of("punctuation at its end")
        .filter(unused -> PastedText.endsInPunctuation(name));
  }

  /** Whether the tool's name or its own tags decide that the call is selected. */
  public boolean selects(String tool, List<String> actions) {
    return kind == Kind.TOOL
        ? Wildcard.matches(name, tool)
        : kind == Kind.ACTION && actions.contains(name);
  }

  public Match match(Classification call) {
    if (prefix != null) {
      return call.runs(prefix);
    }
    return kind == Kind.TOOL ? Match.of(Wildcard.matches(name, call.tool())) : call.has(name);
  }

  /** Whether this is a prefix that the act, or a wrapper around it, surely starts with. */
  public boolean covers(Act act, Behaviour behaviour) {
    return prefix != null && prefix.covers(act, behaviour);
  }

  /** What a blocking rule says about a call that it may or may not select: ask, and why. */
  public static Ruling inDoubt(Ruling ruling, Classification call) {
    String why = call.unclear().orElse("its words do not show what it does");
    return new Ruling(
        Ruling.Decision.ASK,
        ruling.rule() + " (it may apply to this command: " + why + ")",
        ruling.expires(),
        ruling.demands(),
        "");
  }

  @Override
  public String toString() {
    return kind.key + ":" + name;
  }
}
