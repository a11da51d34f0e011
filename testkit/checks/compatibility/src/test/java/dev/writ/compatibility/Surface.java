package dev.writ.compatibility;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What callers rely on, as facts about subjects such as a type, a command or a route. A promise may
 * be added and never removed. A demand, such as a required flag, may be removed and never added to
 * a subject that exists.
 */
final class Surface {
  private static final String DEMAND = "needs ";
  private static final String INDENT = "  ";

  private final SortedMap<String, SortedSet<String>> facts = new TreeMap<>();

  static Surface parse(String text) {
    Surface surface = new Surface();
    String subject = "";
    for (String line : text.lines().toList()) {
      if (line.startsWith(INDENT)) {
        surface.promise(subject, line.substring(INDENT.length()));
      } else {
        subject = line;
        surface.add(subject);
      }
    }
    return surface;
  }

  SortedSet<String> add(String subject) {
    return facts.computeIfAbsent(subject, absent -> new TreeSet<>());
  }

  void promise(String subject, String fact) {
    add(subject).add(fact);
  }

  void demand(String subject, String what) {
    add(subject).add(DEMAND + what);
  }

  /** How this would break a caller that was written for the earlier one. */
  List<String> breaks(Surface earlier) {
    List<String> breaks = new ArrayList<>();
    earlier.facts.forEach(
        (subject, before) -> {
          Set<String> now = facts.get(subject);
          if (now == null) {
            breaks.add(subject + " is gone");
            return;
          }
          before.stream()
              .filter(fact -> !fact.startsWith(DEMAND) && !now.contains(fact))
              .forEach(fact -> breaks.add(subject + " lost " + fact));
          now.stream()
              .filter(fact -> fact.startsWith(DEMAND) && !before.contains(fact))
              .forEach(fact -> breaks.add(subject + " now " + fact));
        });
    return breaks;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    facts.forEach(
        (subject, lines) -> {
          text.append(subject).append('\n');
          lines.forEach(line -> text.append(INDENT).append(line).append('\n'));
        });
    return text.toString();
  }
}
