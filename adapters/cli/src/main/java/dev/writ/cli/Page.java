package dev.writ.cli;

import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Text for a terminal. Everything printed passes through here, so that no character from a
 * manifest, a file or a process can move the cursor, forge a line or reverse what an approver
 * reads. The escapes are JSON's, so a JSON document stays the same document.
 */
final class Page {
  private static final Pattern UNSAFE =
      Pattern.compile(
          "[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\x{061c}\\x{200e}\\x{200f}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");
  private static final int MAX_VALUE_CHARS = 2000;

  private final StringBuilder text = new StringBuilder();

  Page line(String line) {
    text.append(escape(line).stripTrailing()).append('\n');
    return this;
  }

  /** Text that may span lines. The indent shows that they belong to it. */
  Page lines(String indent, String lines) {
    lines.lines().forEach(line -> line(indent + line));
    return this;
  }

  /** A heading and its rows, or nothing if there are none. */
  Page section(String heading, List<List<String>> rows) {
    return rows.isEmpty() ? this : line("").line(heading).table("  ", rows);
  }

  /** Rows with their cells in columns. The last cell of a row does not widen its column. */
  Page table(String indent, List<List<String>> rows) {
    Map<Integer, Integer> widths = new HashMap<>();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size() - 1; i++) {
        widths.merge(i, escape(row.get(i)).length(), Math::max);
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int i = 0; i < row.size(); i++) {
        String cell = escape(row.get(i));
        line.append(cell)
            .append(" ".repeat(Math.max(0, widths.getOrDefault(i, 0) - cell.length()) + 2));
      }
      line(line.toString());
    }
    return this;
  }

  /** A value on one line. A long one is cut, and says so. */
  static String value(JsonValue value) {
    String text = value.toString();
    if (text.codePointCount(0, text.length()) <= MAX_VALUE_CHARS) {
      return text;
    }
    return text.substring(0, text.offsetByCodePoints(0, MAX_VALUE_CHARS))
        + "… (cut; --json has all "
        + value.byteSize()
        + " bytes)";
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  static String escape(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
