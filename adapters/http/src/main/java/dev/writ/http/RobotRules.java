package dev.writ.http;

import static java.util.Objects.requireNonNull;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one robots.txt says to this client, by RFC 9309. It is parsed here because crawler-commons
 * has no module name, and would keep every host of this library from using jlink.
 */
final class RobotRules {
  private static final Pattern RECORD =
      Pattern.compile("(?i)(?:\u00EF\u00BB\u00BF)?\\s*(user-agent|allow|disallow)\\s*:([^#]*)");
  private static final Pattern OUR_NAME = Pattern.compile("(?i)" + Http.USER_AGENT + "(?![a-z_-])");
  private static final Pattern NOT_ASCII = Pattern.compile("[^!-~]");

  private final List<Rule> rules;

  private RobotRules(List<Rule> rules) {
    this.rules = rules;
  }

  static RobotRules parse(byte[] file) {
    Map<String, List<Rule>> byAgent = new HashMap<>();
    Set<String> group = new HashSet<>();
    boolean hasRules = false;
    // One character for each byte, since paths are compared as percent-encoded bytes.
    for (String line : new String(file, StandardCharsets.ISO_8859_1).lines().toList()) {
      Matcher record = RECORD.matcher(line);
      if (!record.lookingAt()) {
        continue;
      }
      String value = record.group(2).strip();
      if (record.group(1).equalsIgnoreCase("user-agent")) {
        if (hasRules) {
          group.clear();
        }
        hasRules = false;
        if (value.equals("*") || OUR_NAME.matcher(value).lookingAt()) {
          String agent = value.equals("*") ? "*" : Http.USER_AGENT;
          group.add(agent);
          byAgent.putIfAbsent(agent, new ArrayList<>());
        }
      } else {
        hasRules = true;
        Rule rule = new Rule(record.group(1).equalsIgnoreCase("allow"), encode(value));
        group.forEach(agent -> requireNonNull(byAgent.get(agent)).add(rule));
      }
    }
    return new RobotRules(
        byAgent.getOrDefault(Http.USER_AGENT, byAgent.getOrDefault("*", List.of())));
  }

  /** The longest matching rule decides, and Allow wins a tie. */
  boolean allows(Target target) {
    String path = target.resource().replace("*", "%2A").replace("$", "%24");
    return path.equals("/robots.txt")
        || rules.stream()
            .filter(rule -> rule.matches(path))
            .max(
                Comparator.comparing((Rule rule) -> rule.pattern().length())
                    .thenComparing(Rule::allow))
            .map(Rule::allow)
            .orElse(true);
  }

  private static String encode(String pattern) {
    String ascii =
        NOT_ASCII
            .matcher(pattern)
            .replaceAll(raw -> "%%%02X".formatted((int) raw.group().charAt(0)));
    return Target.normaliseEscapes(ascii).replaceAll("\\$(?=.)", "%24");
  }

  private record Rule(boolean allow, String pattern) {
    /** No regular expression, which a site could make backtrack for ever. */
    boolean matches(String path) {
      // With the end marked in the path too, the pattern's $ is a character like any other.
      String text = path + "$";
      String[] pieces = pattern.split("\\*", -1);
      if (pattern.isEmpty() || !text.startsWith(pieces[0])) {
        return false;
      }
      int from = 0;
      for (String piece : pieces) {
        int at = text.indexOf(piece, from);
        if (at < 0) {
          return false;
        }
        from = at + piece.length();
      }
      return true;
    }
  }
}
