package dev.writ.core.verify;

import dev.writ.verify.Claim;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds claims that deny each other. */
public final class Negations {
  private static final Pattern WORD = Pattern.compile("\\p{IsHan}|[\\p{L}\\p{N}&&[^\\p{IsHan}]]+");
  private static final Set<String> NEGATIONS =
      Set.of("not", "never", "no", "nicht", "nie", "niemals", "不", "没", "未");

  /**
   * "It does not float" denies "it does float", and these words are all that may differ besides.
   */
  private static final Set<String> FILLERS = Set.of("do", "does", "did", "a", "an");

  private Negations() {}

  /**
   * Whether one statement is the other with a negation, in English, German or Chinese. <b>This
   * compares words, not meaning</b>: "open" does not contradict "closed".
   */
  public static boolean contradict(Claim one, Claim other) {
    return isNegated(one) != isNegated(other) && subject(one).equals(subject(other));
  }

  /**
   * The words of the statement without case, punctuation and negations. Claims that contradict each
   * other share them.
   */
  public static String subject(Claim claim) {
    return words(claim)
        .filter(word -> !NEGATIONS.contains(word) && !FILLERS.contains(word))
        .collect(Collectors.joining(" "));
  }

  private static boolean isNegated(Claim claim) {
    return words(claim).filter(NEGATIONS::contains).count() % 2 == 1;
  }

  private static Stream<String> words(Claim claim) {
    String plain =
        Normalizer.normalize(claim.statement(), Normalizer.Form.NFKC)
            .toLowerCase(Locale.ROOT)
            .replaceAll("\\bcan(not|['’]t)\\b", "can not")
            .replaceAll("\\bwon['’]t\\b", "will not")
            .replaceAll("n['’]t\\b", " not")
            .replaceAll("\\bkein", "nicht ein");
    return WORD.matcher(plain).results().map(word -> word.group());
  }
}
