package dev.writ.core.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.json.JsonString;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The texts that give a value away: itself, its lines, and their Base64. Escapes are not listed
 * here, because any character may have one. {@link Decoding} undoes them in the text instead.
 */
final class Forms {
  /** A line ends at a line break, at one that JSON has escaped, and at a marker of PEM. */
  private static final Pattern LINE_END =
      Pattern.compile("\\R|\\\\[rn]|-{4,5} ?(?:BEGIN|END) [A-Za-z0-9 ]{1,64}-{4,5}");

  /** A line that only opens or closes a section of YAML, JSON, INI or XML. */
  private static final Pattern HEADING =
      Pattern.compile("[- ]*\"?[A-Za-z_-]+\"?: ?[{\\[|>]?|\\[[A-Za-z_ .-]+]|</?[A-Za-z]+>");

  private static final Pattern WORD_WITH_DIGIT = Pattern.compile("(?=\\p{Alpha}*\\d)\\p{Alnum}{6}");

  /** With this many letters and digits, a line is unlikely to occur in other text. */
  private static final int LONG_LINE = 16;

  /** With fewer than this many, it is likely to, whatever it looks like. */
  private static final int SHORT_LINE = 8;

  private Forms() {}

  static Stream<String> of(String value) {
    String quoted = new JsonString(value).toString();
    List<String> lines =
        LINE_END.splitAsStream(value).map(String::strip).filter(Forms::isDistinctive).toList();
    // With no line breaks a value is found under any line ending, since a decoding may skip them.
    Stream<String> plain = Stream.of(value, value.replaceAll("[\r\n]", ""));
    // OAuth escapes credentials before it encodes them, and a token's claims are encoded JSON.
    Stream<String> encoded =
        Stream.of(value, URLEncoder.encode(value, UTF_8), quoted.substring(1, quoted.length() - 1));
    return Stream.concat(
            Stream.concat(plain, lines.stream()),
            Stream.concat(encoded, lines.stream()).distinct().flatMap(Forms::base64))
        .filter(form -> form.length() >= Masker.MIN_LENGTH);
  }

  /** Masking a line such as a brace or {@code kind: Config} would damage ordinary text. */
  private static boolean isDistinctive(String line) {
    long size = line.codePoints().filter(Character::isLetterOrDigit).count();
    return size >= SHORT_LINE
        && !HEADING.matcher(line).matches()
        && (size >= LONG_LINE || !line.contains(" ") || WORD_WITH_DIGIT.matcher(line).find());
  }

  /** Base64 encodes three bytes at a time, so it has three ways to write the same bytes. */
  private static Stream<String> base64(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return IntStream.range(0, 3)
        .boxed()
        .flatMap(
            before -> {
              byte[] shifted = new byte[before + bytes.length];
              System.arraycopy(bytes, 0, shifted, before, bytes.length);
              String all = Base64.getEncoder().withoutPadding().encodeToString(shifted);
              // A character at either end may share its six bits with a neighbouring byte. The
              // last is known too if nothing follows, as in Basic credentials.
              int from = (before * 8 + 5) / 6;
              return Stream.of(all.substring(from, shifted.length * 8 / 6), all.substring(from));
            })
        .flatMap(form -> Stream.of(form, form.replace('+', '-').replace('/', '_')));
  }
}
