package dev.writ.core.replay;

import dev.writ.core.plan.PlanValue;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The texts that two plans write with different white space. Writ quotes them in errors and in
 * refusals, which steps and models then read.
 */
final class Respaced {
  private static final Pattern SPACE = Pattern.compile("\\p{javaWhitespace}+");
  private static final Pattern BRACES = Pattern.compile("\\$\\{\\{|\\}\\}");

  /** A message cuts a long expression short, so only this much of one is looked for. */
  private static final int START = 24;

  private final Set<String> starts = new HashSet<>();

  Respaced(PlanValue first, PlanValue second) {
    Map<Spelling.Place, String> others = Spelling.of(second);
    Spelling.of(first)
        .forEach(
            (place, written) -> {
              if (!others.getOrDefault(place, written).equals(written)) {
                add(written);
              }
            });
  }

  /** In a template every other piece is an expression, and the rest is the user's own text. */
  private void add(String written) {
    String[] pieces = BRACES.split(written, -1);
    for (int i = pieces.length == 1 ? 0 : 1; i < pieces.length; i += 2) {
      String tight = tight(pieces[i]);
      starts.add(tight.substring(0, Math.min(START, tight.length())));
    }
  }

  /** Whether two texts are equal, or quote one of these and differ only in white space. */
  boolean areSame(String first, String second) {
    if (first.equals(second) || starts.isEmpty()) {
      return first.equals(second);
    }
    String tight = tight(first);
    return tight.equals(tight(second)) && starts.stream().anyMatch(tight::contains);
  }

  private static String tight(String text) {
    return SPACE.matcher(text).replaceAll("");
  }
}
