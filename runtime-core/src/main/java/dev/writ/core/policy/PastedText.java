package dev.writ.core.policy;

import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What chats, word processors and input methods do to a rule on its way into a file. Such a rule
 * would never match, so it is refused with the spelling that would.
 */
public final class PastedText {
  private static final Pattern BULLET = Pattern.compile("^(?:[-*+•–—]|\\d++[.)]) ++");
  private static final Pattern QUOTES = Pattern.compile("[`\"'´\\p{Pi}\\p{Pf}„‚「」『』]");
  private static final Pattern WRAPPED =
      Pattern.compile("^[`\"'\\p{Pi}\\p{Pf}„‚「『]|[`\"\\p{Pi}\\p{Pf}」』]$");

  /** What no shell reads as the quote, the dash or the ASCII letter that it looks like. */
  private static final Pattern LOOK_ALIKE =
      Pattern.compile(
          "^[\\p{Pi}\\p{Pf}„‚´「『]|^-?[\\p{Pd}−&&[^-]]|^[\\uFF01-\\uFF5E]++$|[\\u2010\\u2011…]");

  /** The end of a sentence or of an item in a list, or a mark for words that were left out. */
  private static final Pattern PUNCTUATION =
      Pattern.compile("[\\p{L}\\p{N}](?:[.,。，、]|\\.\\.\\.)$|^\\.\\.\\.$");

  private PastedText() {}

  /** The text in ordinary letters, without quotes, a bullet, invisible marks or space around it. */
  public static String plain(String text) {
    String seen =
        Normalizer.normalize(QUOTES.matcher(text).replaceAll(""), Normalizer.Form.NFKC)
            .replaceAll("\\p{Z}", " ")
            .replaceAll("\\p{Cf}", "")
            .replaceAll("[\\p{Pd}−]", "-")
            .replaceAll("[∶꞉]", ":");
    return BULLET.matcher(seen.strip()).replaceFirst("").strip();
  }

  /** Whether a path has quotes, a bullet, space or punctuation around it, or wide separators. */
  public static boolean spoilsPath(String path) {
    return WRAPPED.matcher(path).find()
        || BULLET.matcher(path).find()
        || endsInPunctuation(path)
        || path.matches("(?s)[\\s\\p{Z}].*|.*[\\s\\p{Z},;]|.*\\*\\.|.*[\\p{Cf}／＊].*|.*\\*[,;].*");
  }

  static boolean endsInPunctuation(String name) {
    return PUNCTUATION.matcher(name).find();
  }

  /** What keeps the words of a command prefix from being those of a real command. */
  static Optional<String> faultIn(List<String> words) {
    String program = words.get(0);
    if (words.stream().anyMatch(word -> LOOK_ALIKE.matcher(word).find())) {
      return Optional.of("typographic quotes, dashes or full-width letters");
    } else if (program.substring(program.lastIndexOf('/') + 1).contains(" ")) {
      return Optional.of("quotes around the whole of it");
    } else if (program.equals("$") || program.equals("%")) {
      return Optional.of("the shell's prompt");
    }
    return endsInPunctuation(words.get(words.size() - 1))
        ? Optional.of("punctuation at its end")
        : Optional.empty();
  }
}
