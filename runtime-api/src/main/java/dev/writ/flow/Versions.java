package dev.writ.flow;

import java.util.Arrays;
import java.util.regex.Pattern;

/** The semantic versions of flows and packs, and what a manifest may require of one. */
public final class Versions {
  /** The patterns recurse once for each label, so the length bounds the stack. */
  private static final int MAX_LENGTH = 256;

  private static final String NUMBER = "(0|[1-9]\\d{0,8})";
  private static final String RELEASE = NUMBER + "\\." + NUMBER + "\\." + NUMBER;
  private static final String LABEL = "(0|[1-9]\\d*+|\\d*+[A-Za-z-][0-9A-Za-z-]*+)";
  private static final Pattern VERSION =
      Pattern.compile(
          RELEASE + "(-" + LABEL + "(\\." + LABEL + ")*)?(\\+[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*)?");
  private static final Pattern RANGE = Pattern.compile("\\^" + RELEASE);

  private Versions() {}

  /** Whether the text is a semantic version of up to 256 characters, such as {@code 1.2.0}. */
  public static boolean isVersion(String text) {
    return text.length() <= MAX_LENGTH && VERSION.matcher(text).matches();
  }

  /** Whether the text is a version, or a range such as {@code ^1.2.0}. */
  public static boolean isRequirement(String text) {
    return isVersion(text) || RANGE.matcher(text).matches();
  }

  /**
   * Whether a version is the required one, apart from build metadata, or is in the required range.
   * A range takes later releases that keep its first number other than 0, and no pre-release. The
   * answer is false if either text is malformed.
   */
  public static boolean meets(String version, String requirement) {
    if (!isVersion(version) || !isRequirement(requirement)) {
      return false;
    }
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
}
