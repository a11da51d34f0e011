package dev.writ.core.plan;

import com.google.re2j.Pattern;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.json.JsonString;
import java.util.Arrays;
import java.util.Optional;

/** Semantic versions, and what an including flow may ask of one. */
final class Versions {
  private static final String NUMBER = "(0|[1-9]\\d{0,8})";
  private static final String RELEASE = NUMBER + "\\." + NUMBER + "\\." + NUMBER;
  private static final String LABEL = "(0|[1-9]\\d*|\\d*[A-Za-z-][0-9A-Za-z-]*)";
  private static final Pattern VERSION =
      Pattern.compile(
          RELEASE + "(-" + LABEL + "(\\." + LABEL + ")*)?(\\+[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*)?");
  private static final Pattern RANGE = Pattern.compile("\\^" + RELEASE);

  private Versions() {}

  static Optional<String> read(Field field) {
    Optional<String> version = matching(field, VERSION);
    if (version.isEmpty()) {
      field.expected("a semantic version, such as 1.2.0");
    }
    return version;
  }

  /**
   * Reports a requirement that is malformed, or that the version which a file has does not meet.
   */
  static void check(Field wanted, Optional<Field> found) {
    Optional<String> requirement = matching(wanted, VERSION).or(() -> matching(wanted, RANGE));
    Optional<String> version = found.flatMap(field -> matching(field, VERSION));
    if (requirement.isEmpty()) {
      wanted.expected("a version such as 1.2.0, or a range such as ^1.2.0");
    } else if (version.isPresent() && !meets(version.get(), requirement.get())) {
      wanted.report(
          "Expected version %s, but the file has %s. Check what changed, then ask for that version."
              .formatted(Names.brief(requirement.get()), Names.brief(version.get())));
    }
  }

  /** A range takes later releases that keep its first number other than 0, and no pre-release. */
  private static boolean meets(String version, String requirement) {
    String bare = withoutBuild(version);
    if (!requirement.startsWith("^") || bare.contains("-")) {
      return bare.equals(withoutBuild(requirement));
    }
    int[] least = numbers(requirement.substring(1));
    int[] actual = numbers(bare);
    int fixed = least[0] > 0 ? 1 : least[1] > 0 ? 2 : 3;
    return Arrays.equals(actual, 0, fixed, least, 0, fixed) && Arrays.compare(actual, least) >= 0;
  }

  private static String withoutBuild(String version) {
    return version.split("\\+", -1)[0];
  }

  private static int[] numbers(String release) {
    return Arrays.stream(release.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
  }

  private static Optional<String> matching(Field field, Pattern form) {
    return field.value() instanceof JsonString text && form.matches(text.value())
        ? Optional.of(text.value())
        : Optional.empty();
  }
}
