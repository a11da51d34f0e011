package dev.writ.json;

import java.math.BigDecimal;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Writes canonical JSON. Digests of this text are stored, so it can never change. */
final class Canonical {
  private Canonical() {}

  static String text(JsonValue value) {
    StringBuilder out = new StringBuilder((int) Math.min(value.byteSize(), 1 << 20));
    write(value, out);
    return out.toString();
  }

  private static void write(JsonValue value, StringBuilder out) {
    String comma = "";
    if (value instanceof JsonString string) {
      quote(string.value(), out);
    } else if (value instanceof JsonArray array) {
      out.append('[');
      for (JsonValue item : array.items()) {
        write(item, out.append(comma));
        comma = ",";
      }
      out.append(']');
    } else if (value instanceof JsonObject object) {
      out.append('{');
      Members members = object.sorted();
      for (int i = 0; i < members.size(); i++) {
        quote(members.name(i), out.append(comma));
        write(members.value(i), out.append(':'));
        comma = ",";
      }
      out.append('}');
    } else {
      out.append(value);
    }
  }

  /**
   * Lays out the number's own digits as ECMAScript would. Where a double holds the value, those are
   * the shortest digits that RFC 8785 asks for, so no double is needed.
   */
  static String number(BigDecimal value) {
    int point = value.precision() - value.scale();
    if (point > -6 && point <= 21) {
      return value.toPlainString();
    }
    String digits = value.stripTrailingZeros().unscaledValue().abs().toString();
    String fraction = digits.length() > 1 ? "." + digits.substring(1) : "";
    return (value.signum() < 0 ? "-" : "")
        + digits.charAt(0)
        + fraction
        + (point > 0 ? "e+" : "e")
        + (point - 1);
  }

  static long byteSize(String text) {
    long bytes = 2L + text.length();
    for (int i = plainUntil(text, 0); i < text.length(); i = plainUntil(text, i + 1)) {
      char c = text.charAt(i);
      bytes--;
      String escape = escape(text, i);
      bytes +=
          escape != null
              ? escape.length()
              : c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
    }
    return bytes;
  }

  private static void quote(String text, StringBuilder out) {
    out.append('"');
    int written = 0;
    for (int i = plainUntil(text, 0); i < text.length(); i = plainUntil(text, i + 1)) {
      String escape = escape(text, i);
      if (escape != null) {
        out.append(text.substring(written, i)).append(escape);
        written = i + 1;
      }
    }
    // Only a whole string is appended in bulk.
    out.append(text.substring(written)).append('"');
  }

  /** Where the ASCII that needs no escape ends, which is usually at the text's end. */
  private static int plainUntil(String text, int from) {
    for (int i = from; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c >= 0x80 || c == '"' || c == '\\') {
        return i;
      }
    }
    return text.length();
  }

  private static @Nullable String escape(String text, int index) {
    char c = text.charAt(index);
    return switch (c) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\b' -> "\\b";
      case '\f' -> "\\f";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> c < ' ' || isHalfAPair(text, index) ? "\\u" + HexFormat.of().toHexDigits(c) : null;
    };
  }

  /** UTF-8 would turn every unpaired surrogate into '?', and two texts would share a digest. */
  private static boolean isHalfAPair(String text, int index) {
    char c = text.charAt(index);
    if (Character.isHighSurrogate(c)) {
      return index + 1 == text.length() || !Character.isLowSurrogate(text.charAt(index + 1));
    }
    return Character.isLowSurrogate(c)
        && (index == 0 || !Character.isHighSurrogate(text.charAt(index - 1)));
  }
}
