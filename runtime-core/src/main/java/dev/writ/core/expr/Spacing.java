package dev.writ.core.expr;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites valid expressions with standard white space, so that two which differ in nothing else
 * become equal. What stands in quotes, and the text around a template's expressions, stays.
 */
public final class Spacing {
  private static final Pattern TEMPLATE =
      Pattern.compile("\\$\\{\\{((?:[^'}]++|'[^']*+')*+)\\}\\}");
  private static final Pattern TOKEN =
      Pattern.compile("(?:'[^']*+')++|[\\p{L}\\p{N}_+-]++|[=!<>]=|\\?\\?|[^\\p{javaWhitespace}]");
  private static final Set<String> OPENERS = Set.of("", "(", "[", ".");
  private static final Set<String> CLOSERS = Set.of(")", "]", ",", ".");
  private static final Set<String> OPERATORS =
      Set.of("and", "or", "not", "in", "==", "!=", "<=", ">=", "<", ">", "??", ",");

  private Spacing() {}

  /** Of an expression that is bare or wrapped whole in a template's braces. The result is bare. */
  public static String ofExpression(String text) {
    Matcher wrapped = TEMPLATE.matcher(text.strip());
    Matcher tokens = TOKEN.matcher(wrapped.matches() ? wrapped.group(1) : text);
    StringBuilder spaced = new StringBuilder();
    for (String last = ""; tokens.find(); last = tokens.group()) {
      String token = tokens.group();
      boolean continuesOperand =
          (token.equals("(") || token.equals("[")) && !OPERATORS.contains(last);
      boolean tight = OPENERS.contains(last) || CLOSERS.contains(token) || continuesOperand;
      spaced.append(tight ? "" : " ").append(token);
    }
    return spaced.toString();
  }

  /** Of a text that may hold expressions. */
  public static String ofTemplate(String text) {
    return TEMPLATE
        .matcher(text)
        .replaceAll(
            found -> Matcher.quoteReplacement("${{ " + ofExpression(found.group(1)) + " }}"));
  }
}
