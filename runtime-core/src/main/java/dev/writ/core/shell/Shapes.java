package dev.writ.core.shell;

import java.util.function.Function;
import java.util.regex.Pattern;

/** The table's tests of an operand that a wildcard cannot express. They read only its text. */
final class Shapes {
  static final String TEST_SCRIPT = "<test-script>";

  private static final String SUITE = "(?:(?:all|unit|integration|e2e)[-_]?)?tests?(?:[-_]all)?";

  /** A bare {@code test.py} is left out, since agents give that name to their experiments. */
  private static final Pattern TEST_SCRIPTS =
      Pattern.compile(
          String.join(
              "|",
              "(?:.*/)?run[-_]?" + SUITE + "(?:\\.(?:sh|bash|py|rb|pl|php|[cm]?js))?",
              "(?:.*/)?" + SUITE + "\\.(?:sh|bash)",
              "(?:.*/)?(?:bin|scripts?|tools|ci)/(?:"
                  + SUITE
                  + "|doctest)(?:\\.(?:py|rb|[cm]?js))?",
              "(?:.*/)?tests?/run(?:\\.(?:sh|py))?"),
          Pattern.CASE_INSENSITIVE);

  private static final Pattern SYSTEM_TEST = Pattern.compile(".*(?:^|usr|local|/)/bin/test");

  /** Git allows none of these in the name of a branch or a tag, or in a way to reach a commit. */
  private static final Pattern NO_REVISION =
      Pattern.compile("^[./:]|/$|/\\.(?!\\.)|[*?\\[]|\\.lock$");

  /** A version such as {@code v1.2.x} or {@code 2.0.Final} has no extension. */
  private static final Pattern LIKELY_PATH =
      Pattern.compile(
          "(?<!\\d)\\.[A-Za-z]\\w*+$|\\.(?!x$)[a-z]{1,4}$|^(?:src|lib|tests)(?:/|$)"
              + "|(?:^|/)(?:[A-Z][a-z]{1,20}file|README|LICENSE|CHANGELOG|gradlew|mvnw)$");

  private static final int MAX_PATH = 4096;

  private Shapes() {}

  static Function<Word, Match> named(String name) {
    return switch (name) {
      case TEST_SCRIPT -> word -> Match.of(word.isFixed() && isTestScript(word.text()));
      case "<pathspec>" -> Shapes::pathspec;
      default -> throw new IllegalStateException("The table has the unknown shape " + name + ".");
    };
  }

  /** Whether a path has one of the names that projects give to the script that runs their tests. */
  static boolean isTestScript(String path) {
    return path.length() <= MAX_PATH
        && TEST_SCRIPTS.matcher(path).matches()
        && !SYSTEM_TEST.matcher(path).matches();
  }

  /** Whether Git would take the word for a path, where it could also name a branch. */
  private static Match pathspec(Word word) {
    if (word.isComputed()) {
      return Match.MAYBE;
    } else if (NO_REVISION.matcher(word.text()).find()) {
      return Match.YES;
    }
    return LIKELY_PATH.matcher(word.text()).find() ? Match.MAYBE : Match.NO;
  }
}
