package dev.writ.server;

import dev.writ.run.Run;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the paths of steps. In a session each begins with its turn, as {@code turn[3]/agent} does,
 * and the turn is no step. Elsewhere the same text is a pass of a step that is named "turn".
 */
record StepPaths(boolean inSession) {
  private static final Pattern TURN = Pattern.compile("turn\\[\\d+]/");

  static StepPaths of(Run run) {
    return new StepPaths(run.session().isPresent());
  }

  /** The part that names the turn, with its slash, or the empty string. */
  String turn(String path) {
    Matcher turn = TURN.matcher(path);
    return inSession && turn.lookingAt() ? turn.group() : "";
  }

  /** The path as it would be in a single run of the flow. */
  String withinTurn(String path) {
    return path.substring(turn(path).length());
  }

  /** The path of the plan's own step that this one is, or is inside. */
  String outermost(String path) {
    return turn(path) + withinTurn(path).replaceFirst("[^\\w-].*", "");
  }

  /**
   * Matches a step with its passes, attempts and inner steps: in every turn, unless it names one.
   */
  Predicate<String> inside(String step) {
    Predicate<String> inside =
        Pattern.compile(Pattern.quote(step) + "([^\\w-].*)?").asMatchPredicate();
    return path -> inside.test(path) || inside.test(withinTurn(path));
  }
}
