package dev.writ.core.json;

import com.google.re2j.Pattern;
import java.util.function.UnaryOperator;

/**
 * Compiles a schema's patterns. They have RE2's syntax, but white space is what JSON Schema says.
 */
final class Patterns {
  /** ECMA-262's white space. RE2's own has only five ASCII characters. */
  private static final String SPACE =
      "\\x09-\\x0D\\x20\\xA0\\x{1680}\\x{2000}-\\x{200A}\\x{2028}\\x{2029}\\x{202F}\\x{205F}\\x{3000}\\x{FEFF}-\\x{FEFF}";

  private static final String NOT_SPACE =
      "\\x00-\\x08\\x0E-\\x1F\\x21-\\x9F\\xA1-\\x{167F}\\x{1681}-\\x{1FFF}\\x{200B}-\\x{2027}\\x{202A}-\\x{202E}"
          + "\\x{2030}-\\x{205E}\\x{2060}-\\x{2FFF}\\x{3001}-\\x{FEFE}\\x{FF00}-\\x{10FFFF}";

  /** A quotation, a class or an escape. Nothing else can hold or hide an escape for white space. */
  private static final Pattern PART =
      Pattern.compile(
          "(?s)\\\\Q.*?(?:\\\\E|$)|\\[\\^?\\]?(?:\\[:\\^?[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]|\\\\.");

  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\.");

  private Patterns() {}

  static Pattern compile(String regex) {
    Pattern written = Pattern.compile(regex); // An error must quote what its author wrote.
    return regex.contains("\\s") || regex.contains("\\S")
        ? Pattern.compile(replace(PART, regex, Patterns::part))
        : written;
  }

  private static String part(String part) {
    if (part.startsWith("[")) {
      return replace(ESCAPE, part, Patterns::members);
    }
    return members(part).equals(part) ? part : "[" + members(part) + "]";
  }

  /** Each list ends with a range, so that a dash after it stays a dash. */
  private static String members(String escape) {
    return switch (escape) {
      case "\\s" -> SPACE;
      case "\\S" -> NOT_SPACE;
      default -> escape;
    };
  }

  private static String replace(Pattern parts, String text, UnaryOperator<String> replacement) {
    StringBuilder replaced = new StringBuilder();
    int done = 0;
    for (var part = parts.matcher(text); part.find(); done = part.end()) {
      replaced.append(text, done, part.start()).append(replacement.apply(part.group()));
    }
    return replaced.append(text, done, text.length()).toString();
  }
}
