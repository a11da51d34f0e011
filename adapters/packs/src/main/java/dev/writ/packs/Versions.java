package dev.writ.packs;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Semantic versions, and what may be asked of one. The rules are those for a sub-flow's file. */
final class Versions {
  private static final String RELEASE = "(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})";
  private static final Pattern VERSION =
      Pattern.compile(RELEASE + "(-[0-9A-Za-z.-]{1,64})?(\\+[0-9A-Za-z.-]{1,64})?");
  private static final Pattern RANGE = Pattern.compile("\\^" + RELEASE);

  private Versions() {}

  static boolean isVersion(String text) {
    return VERSION.matcher(text).matches();
  }

  static boolean isRequirement(String text) {
    return isVersion(text) || RANGE.matcher(text).matches();
  }

  static boolean meets(String version, String requirement) {
    String bare = version.replaceFirst("\\+.*", "");
    if (!requirement.startsWith("^") || bare.contains("-")) {
      return bare.equals(requirement.replaceFirst("\\+.*", ""));
    }
    int[] least = numbers(requirement.substring(1));
    int[] actual = numbers(bare);
    int fixed = least[0] > 0 ? 1 : least[1] > 0 ? 2 : 3;
    return Arrays.equals(actual, 0, fixed, least, 0, fixed) && Arrays.compare(actual, least) >= 0;
  }

  private static int[] numbers(String release) {
    return Arrays.stream(release.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
  }
}
