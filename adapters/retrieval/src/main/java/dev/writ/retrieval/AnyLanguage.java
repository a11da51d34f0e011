package dev.writ.retrieval;

import java.io.IOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.ar.ArabicNormalizationFilter;
import org.apache.lucene.analysis.ar.ArabicStemFilter;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.icu.ICUNormalizer2Filter;
import org.apache.lucene.analysis.icu.segmentation.DefaultICUTokenizerConfig;
import org.apache.lucene.analysis.icu.segmentation.ICUTokenizer;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.miscellaneous.KeywordRepeatFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.KeywordAttribute;
import org.tartarus.snowball.ext.RussianStemmer;

/**
 * Analyses text whose language nobody has named. ICU finds the words of every script, with a
 * dictionary where there are no spaces. Each word gives two terms: itself, and a rough stem that
 * its other forms are likely to share.
 *
 * <p>The stem is the first five letters, after stemming in Cyrillic or Arabic script. Numbers and
 * codes match only as a whole. Chinese, Japanese and Korean are indexed in pairs of characters.
 */
final class AnyLanguage extends Analyzer {
  /** Cutting words to this length stems languages that add endings, such as Turkish and Finnish. */
  private static final int STEM_LETTERS = 5;

  @Override
  protected TokenStreamComponents createComponents(String field) {
    Tokenizer words = new ICUTokenizer(new DefaultICUTokenizerConfig(false, true));
    TokenStream terms = new CJKBigramFilter(new ICUNormalizer2Filter(words));
    terms = new KeywordRepeatFilter(new ArabicNormalizationFilter(terms));
    // Each of these stemmers leaves the words of other scripts as they are.
    terms = new ArabicStemFilter(new SnowballFilter(terms, new RussianStemmer()));
    terms = new RemoveDuplicatesTokenFilter(new Shortener(new ASCIIFoldingFilter(terms)));
    return new TokenStreamComponents(words, terms);
  }

  /** Cuts each stem to its first letters. A number or a code matches only as a whole. */
  private static final class Shortener extends TokenFilter {
    /** Folding the case of Turkish İ leaves a separate dot, which no lower-case i has. */
    private static final String DOTTED_I = "i\u0307";

    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final KeywordAttribute whole = addAttribute(KeywordAttribute.class);

    Shortener(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (!input.incrementToken()) {
        return false;
      }
      String word = term.toString().replace(DOTTED_I, "i");
      if (!whole.isKeyword()
          && word.codePointCount(0, word.length()) > STEM_LETTERS
          && word.codePoints().allMatch(Shortener::isSpelling)) {
        word = word.substring(0, word.offsetByCodePoints(0, STEM_LETTERS));
      }
      term.setEmpty().append(word);
      return true;
    }

    /** Turkish sets off the ending of a name with an apostrophe. */
    private static boolean isSpelling(int character) {
      return Character.isLetter(character) || character == '\'';
    }
  }
}
