package dev.writ.core.guard;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a runner's output that it executed no test. Most runners exit with 0 when a filter
 * selects nothing, or when every test is skipped.
 */
final class TestSummary {
  private static final List<String> OUTPUTS = List.of("stdout", "stderr", "output");
  private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*+m");

  /** Summaries that count tests, all of which were skipped. They would pass for {@link #SOME}. */
  private static final Pattern ALL_SKIPPED =
      anyOf(
          "Tests run: (?<maven>\\d++), Failures: 0, Errors: 0, Skipped: \\k<maven>\\b",
          "Ran (?<unittest>\\d++) tests? in \\S++\\s++OK \\(skipped=\\k<unittest>\\)",
          "\\b(?<rspec>\\d++) examples?, 0 failures, \\k<rspec> pending",
          "\\b(?<minitest>\\d++) runs, 0 assertions, 0 failures, 0 errors, \\k<minitest> skips",
          "\\b(?<mix>\\d++) tests?, 0 failures, \\k<mix> (?:skipped|excluded)");

  private static final Pattern NONE =
      anyOf(
          "(?i:\\bno tests? (?:ran|to run|found|files|executed|were |is available|matches))",
          "(?i:\\btests run: 0\\b)|Tests are skipped\\.|\\bRan 0 tests|^1\\.\\.0\\b",
          "\\b0 (?:passed|passing|examples,|runs,|tests,|specs,)|^(?:#|ℹ) pass 0\\b|\\bPassed: ++0\\b",
          "^[= ]*+(?:Tests:? ++)?\\d++ (?:skipped|deselected)\\b",
          ":test (?:NO-SOURCE|SKIPPED)|\\bExecuted 0 tests");

  private static final Pattern SOME =
      anyOf(
          "(?i:\\btests run: [1-9])|\\b(?:Ran|Executed) [1-9]\\d*+ tests?\\b",
          "\\b[1-9]\\d*+ (?:passed|passing|(?:examples?|runs|tests?|specs?),)",
          "^(?:#|ℹ) pass [1-9]|\\bPassed: ++[1-9]|^OK \\([1-9]|^100% tests passed",
          "^ok[ \\t]++\\S++[ \\t]++(?:\\(cached\\)|[\\d.]++s)(?!.{0,80}no tests to run)",
          ":test(?: UP-TO-DATE| FROM-CACHE)?$");

  private TestSummary() {}

  private static Pattern anyOf(String... patterns) {
    return Pattern.compile(String.join("|", patterns), Pattern.MULTILINE);
  }

  /**
   * Whether a summary in the result says that no test ran, and none says that one did. A build
   * prints a summary for each of its modules, and some of those may have no tests.
   */
  static boolean ranNone(@Nullable JsonValue result) {
    StringBuilder all = new StringBuilder();
    for (String key : OUTPUTS) {
      if (result instanceof JsonObject object
          && object.members().get(key) instanceof JsonString text) {
        all.append(COLOURS.matcher(text.value()).replaceAll("")).append('\n');
      }
    }
    String output = ALL_SKIPPED.matcher(all).replaceAll("no tests ran");
    return NONE.matcher(output).find() && !SOME.matcher(output).find();
  }
}
