package dev.writ.local;

import dev.writ.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A pattern over relative paths. The JDK's globs become regular expressions that backtrack without
 * bound and ignore interrupts, which will not do for a pattern that a model wrote.
 */
final class Glob {
  private static final int MAX_ALTERNATIVES = 64;
  private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*+)}");

  private final List<List<String>> alternatives = new ArrayList<>();

  /** A pattern without a slash matches a name at any depth. */
  Glob(String pattern) {
    expand(pattern);
  }

  private void expand(String pattern) {
    Matcher choice = CHOICE.matcher(pattern);
    if (choice.find()) {
      for (String option : choice.group(1).split(",", -1)) {
        expand(pattern.substring(0, choice.start()) + option + pattern.substring(choice.end()));
      }
    } else if (alternatives.size() < MAX_ALTERNATIVES) {
      alternatives.add(pattern.contains("/") ? names(pattern) : List.of("**", pattern));
    } else {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "A glob may have " + MAX_ALTERNATIVES + " alternatives. Use fewer braces.");
    }
  }

  boolean matches(String path) {
    List<String> names = names(path);
    return alternatives.stream().anyMatch(parts -> matches(parts, names, "**", Glob::matchesName));
  }

  private static List<String> names(String path) {
    return Stream.of(path.split("/", -1)).filter(name -> !name.equals(".")).toList();
  }

  private static boolean matchesName(String pattern, String name) {
    return matches(
        pattern.codePoints().boxed().toList(),
        name.codePoints().boxed().toList(),
        (int) '*',
        (wanted, found) -> wanted == '?' || wanted.equals(found));
  }

  /** Only the latest wildcard ever needs to take more, so this is at worst quadratic. */
  private static <T> boolean matches(
      List<T> pattern, List<T> items, T wildcard, BiPredicate<T, T> fits) {
    int next = 0;
    int item = 0;
    int afterWildcard = -1;
    int taken = 0;
    while (item < items.size()) {
      if (next < pattern.size() && pattern.get(next).equals(wildcard)) {
        afterWildcard = ++next;
        taken = item;
      } else if (next < pattern.size() && fits.test(pattern.get(next), items.get(item))) {
        next++;
        item++;
      } else if (afterWildcard >= 0) {
        next = afterWildcard;
        item = ++taken;
      } else {
        return false;
      }
    }
    return pattern.subList(next, pattern.size()).stream().allMatch(wildcard::equals);
  }
}
