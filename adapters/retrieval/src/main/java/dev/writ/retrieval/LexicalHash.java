package dev.writ.retrieval;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Hashes a text's distinct words, and the three-letter pieces of each, into a vector. It sees
 * spelling and no meaning. Stored vectors depend on every detail here, so a change needs a new
 * {@link #MODEL}.
 */
final class LexicalHash {
  static final String MODEL = "lexical-hash-1";

  /** A run of a script that has no spaces, or a word of any other. */
  private static final Pattern WORD =
      Pattern.compile(
          "([\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}]+)"
              + "|[\\p{L}\\p{M}\\p{N}&&[^\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}]]+");

  private LexicalHash() {}

  static float[] embed(String text, int dimensions) {
    Set<String> features = new HashSet<>();
    Matcher words =
        WORD.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT));
    while (words.find()) {
      if (words.group(1) != null) {
        addPieces(words.group(), 1, features);
        addPieces(words.group(), 2, features);
      } else {
        features.add("<" + words.group() + ">");
        addPieces("<" + words.group() + ">", 3, features);
      }
    }
    float[] vector = new float[dimensions];
    for (String feature : features) {
      long hash = hash(feature);
      // With a sign, features that collide cancel out as often as they add up.
      vector[(int) ((hash >>> 33) % dimensions)] += (hash & 1L << 32) == 0 ? 1 : -1;
    }
    return vector;
  }

  private static void addPieces(String word, int length, Set<String> features) {
    int[] letters = word.codePoints().toArray();
    for (int start = 0; start + length <= letters.length; start++) {
      features.add(new String(letters, start, length));
    }
  }

  /** A CRC is linear, so it is multiplied to spread similar pieces over the high bits. */
  private static long hash(String feature) {
    CRC32 crc = new CRC32();
    crc.update(feature.getBytes(StandardCharsets.UTF_8));
    return crc.getValue() * 0x9E3779B97F4A7C15L;
  }
}
