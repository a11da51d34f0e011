package dev.writ.core.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One way to read the characters at some place in a text. {@code %20} is a percent sign, and it is
 * also a space. A line break is itself, and it is also nothing, as in Base64 that was wrapped.
 *
 * @param width how many characters it takes
 * @param bytes what they stand for, in UTF-8
 */
@SuppressWarnings("ArrayRecordComponent") // Decodings are never compared or handed out.
record Decoding(int width, byte[] bytes) {
  /** An escape of JSON, or one of a URI that may have been put inside other URIs. */
  static final Pattern ESCAPE =
      Pattern.compile(
          "%(?:25){0,2}\\p{XDigit}{2}"
              + "|\\\\u[dD][89abAB]\\p{XDigit}{2}\\\\u[dD][c-fC-F]\\p{XDigit}{2}"
              + "|\\\\u(?![dD][89a-fA-F])\\p{XDigit}{4}"
              + "|\\\\[\"\\\\/bfnrt]");

  static boolean isAmbiguous(char first) {
    return first == '%' || first == '\\' || first == '+' || first == '\n' || first == '\r';
  }

  /**
   * Every decoding of text that begins with an ambiguous character.
   *
   * @param escape the match of {@link #ESCAPE} there, if {@code escaped}
   */
  static List<Decoding> all(char first, boolean escaped, Matcher escape) {
    List<Decoding> all = new ArrayList<>(List.of(of(1, first)));
    if (escaped && first == '%') {
      String text = escape.group();
      for (int end = 3; end <= text.length(); end += 2) {
        all.add(of(end, HexFormat.fromHexDigits(text, end - 2, end)));
      }
    } else if (escaped) {
      all.add(new Decoding(escape.group().length(), unescaped(escape.group()).getBytes(UTF_8)));
    }
    for (int i = all.size() - 1; i >= 0; i--) {
      Decoding decoding = all.get(i);
      if (decoding.bytes[0] == '\n' || decoding.bytes[0] == '\r') {
        all.add(new Decoding(decoding.width, new byte[0]));
      } else if (decoding.bytes[0] == '+') {
        all.add(of(decoding.width, ' '));
      }
    }
    return all;
  }

  static Decoding of(int width, int onlyByte) {
    return new Decoding(width, new byte[] {(byte) onlyByte});
  }

  private static String unescaped(String escape) {
    if (escape.charAt(1) != 'u') {
      return String.valueOf("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(escape.charAt(1))));
    }
    StringBuilder text = new StringBuilder();
    for (int end = 6; end <= escape.length(); end += 6) {
      text.append((char) HexFormat.fromHexDigits(escape, end - 4, end));
    }
    return text.toString();
  }
}
