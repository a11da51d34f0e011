package dev.writ.core.secret;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Masks text that comes in pieces, with the same result wherever it is split. It holds back the end
 * while that could be the start of a secret. Not thread-safe.
 */
public final class MaskedText {
  private final Supplier<Masker> latest;
  private Masker masker = Masker.NONE;
  private @Nullable FormFilter forms;
  private @Nullable WordFilter words;

  /** The masker is asked for with each piece, since a call may read a new secret as it streams. */
  public MaskedText(Supplier<Masker> latest) {
    this.latest = latest;
  }

  /** Takes more text, and returns what is now certain. */
  public String add(String piece) {
    return filter(piece, false);
  }

  /** Takes the last of the text, and returns all that has not been returned. */
  public String end(String piece) {
    return filter(piece, true);
  }

  private String filter(String piece, boolean last) {
    String text = piece;
    Masker now = latest.get();
    if (!now.equals(masker)) {
      text = (words == null ? "" : words.held()) + (forms == null ? "" : forms.held()) + piece;
      masker = now;
      forms = now.formFilter(false);
      words = now.wordFilter();
    }
    text = forms == null ? text : forms.add(text, last);
    return words == null ? text : words.add(text, last);
  }
}
