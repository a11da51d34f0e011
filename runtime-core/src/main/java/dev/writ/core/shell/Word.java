package dev.writ.core.shell;

import dev.writ.core.document.TextForm;

/**
 * One word of a command, without its quotes.
 *
 * @param text with a {@code $} in the place of each expansion
 * @param known how many of its first characters the shell leaves as they are
 */
record Word(String text, int known, Form form) {
  /** Stands for words that arrive only at run time, as those of {@code xargs} do. */
  static final Word ANY = new Word("$", 0, Form.SPLIT);

  /** From the most to the least that is known. */
  enum Form {
    FIXED,
    /** A pattern of file names. */
    GLOB,
    /** One word, with an expansion in it. */
    COMPUTED,
    /** An unquoted expansion, which may become any number of words. */
    SPLIT
  }

  static Word of(String text) {
    return new Word(text, text.length(), Form.FIXED);
  }

  boolean isFixed() {
    return form == Form.FIXED;
  }

  boolean isComputed() {
    return form == Form.COMPUTED || form == Form.SPLIT;
  }

  boolean is(String other) {
    return isFixed() && text.equals(other);
  }

  /** The word as it is compared. */
  Word in(TextForm textForm) {
    String start = textForm.of(text.substring(0, known));
    return new Word(start + textForm.of(text.substring(known)), start.length(), form);
  }

  /** What follows the first characters. */
  Word from(int index) {
    return new Word(text.substring(index), Math.max(0, known - index), form);
  }

  /** Where the {@code =} of {@code NAME=value} is, or -1 if this is no assignment. */
  int assignment() {
    for (int i = 0; i < known; i++) {
      char c = text.charAt(i);
      if (c == '=' || (c == '+' && text.startsWith("=", i + 1))) {
        return i == 0 ? -1 : text.indexOf('=');
      } else if (c != '_' && !Character.isLetter(c) && (i == 0 || !Character.isDigit(c))) {
        break;
      }
    }
    return -1;
  }

  /** Whether this is, or may become, a word that the pattern covers. */
  Match match(String pattern) {
    if (isFixed() || pattern.equals("*")) {
      return Match.of(Wildcard.matches(pattern, text));
    }
    int star = pattern.indexOf('*');
    if (star == pattern.length() - 1 && star <= known && text.regionMatches(0, pattern, 0, star)) {
      return Match.YES;
    } else if (form == Form.GLOB && text.equals(pattern)) {
      return Match.YES;
    }
    int shared = star < 0 ? known : Math.min(star, known);
    return text.regionMatches(0, pattern, 0, shared) ? Match.MAYBE : Match.NO;
  }
}
