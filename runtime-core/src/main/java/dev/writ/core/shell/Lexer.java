package dev.writ.core.shell;

import dev.writ.core.shell.Word.Form;

/** The words of shell text: quotes, escapes and expansions. It never goes back over the text. */
abstract class Lexer {
  private static final String ENDS_WORD = " \t\n;&|<>()";

  final String text;
  final ParseBudget budget;
  int at;

  Lexer(String text, ParseBudget budget) {
    budget.read(text.length());
    if (text.indexOf('\0') >= 0) {
      throw new Unreadable("it holds a NUL character");
    }
    this.text = text;
    this.budget = budget;
  }

  /** Reads the commands of a substitution, and its closing parenthesis. */
  abstract void substitution();

  /** Reads the commands that stood between backquotes. */
  abstract void backquoted(String commands);

  /** The next character, or 0 at the end. */
  final char peek() {
    return at < text.length() ? text.charAt(at) : 0;
  }

  final boolean sees(String token) {
    return text.startsWith(token, at);
  }

  final boolean take(String token) {
    boolean there = sees(token);
    at += there ? token.length() : 0;
    return there;
  }

  final boolean seesKeyword(String word) {
    return sees(word) && endsWord(at + word.length());
  }

  final boolean seesWord() {
    return !endsWord(at) || sees("<(") || sees(">(");
  }

  private boolean endsWord(int index) {
    return index >= text.length() || ENDS_WORD.indexOf(text.charAt(index)) >= 0;
  }

  /** Skips to the next token of this line. */
  final void blanks() {
    while (true) {
      if (peek() == ' ' || peek() == '\t') {
        at++;
      } else if (peek() == '#') {
        at = lineEnd();
      } else if (!take("\\\n")) {
        return;
      }
    }
  }

  final int lineEnd() {
    int end = text.indexOf('\n', at);
    return end < 0 ? text.length() : end;
  }

  final Unreadable expected(String what) {
    return new Unreadable("expected " + what + " at character " + (at + 1));
  }

  final Word word() {
    if (!seesWord()) {
      throw expected("a word");
    }
    Draft word = new Draft();
    int bracket = -1;
    int brace = -1;
    boolean several = false;
    while (seesWord()) {
      char c = text.charAt(at++);
      if (c == '<' || c == '>') {
        at++;
        substitution();
        word.expansion(Form.COMPUTED);
      } else if (!special(c, word, false)) {
        int here = word.text.length();
        if (c == '*' || c == '?') {
          word.loosen(here, Form.GLOB);
        } else if (c == '[' && bracket < 0) {
          bracket = here;
        } else if (c == ']' && bracket >= 0) {
          word.loosen(bracket, Form.GLOB);
        } else if (c == '{' && brace < 0) {
          brace = here;
        } else if (brace >= 0 && (c == ',' || (c == '.' && peek() == '.'))) {
          several = true;
        } else if (c == '}' && several) {
          word.loosen(brace, Form.SPLIT);
        }
        word.text.append(c);
      }
    }
    return word.done();
  }

  /** All of the text, as the body of a here-document whose delimiter has no quotes. */
  final Word document() {
    Draft word = new Draft();
    quoted(word, '\0');
    return word.done();
  }

  /** Reads what a quote, an escape or an expansion begins, or is false for any other character. */
  private boolean special(char c, Draft word, boolean quoted) {
    if (c == '$') {
      dollar(word, quoted);
    } else if (c == '`') {
      backquotes();
      word.expansion(quoted ? Form.COMPUTED : Form.SPLIT);
    } else if (c == '\\' && (!quoted || "$`\"\\\n".indexOf(peek()) >= 0)) {
      if (!take("\n")) {
        word.text.append(at < text.length() ? text.charAt(at++) : c);
      }
    } else if (c == '"' && !quoted) {
      quoted(word, '"');
    } else if (c == '\'' && !quoted) {
      int end = text.indexOf('\'', at);
      if (end < 0) {
        throw new Unreadable("a quote is not closed");
      }
      word.text.append(text, at, end);
      at = end + 1;
    } else {
      return false;
    }
    return true;
  }

  private void quoted(Draft word, char close) {
    while (peek() != close) {
      char c = next("a quote");
      if (close == 0 && c == '\\' && peek() == '"') {
        word.text.append(c);
      } else if (!special(c, word, true)) {
        word.text.append(c);
      }
    }
    at++;
  }

  private char next(String open) {
    if (at >= text.length()) {
      throw new Unreadable(open + " is not closed");
    }
    return text.charAt(at++);
  }

  private void dollar(Draft word, boolean quoted) {
    while (sees("\\\n")) {
      at += 2;
    }
    char c = peek();
    if (take("((")) {
      budget.nested(this::arithmetic);
    } else if (take("(")) {
      substitution();
    } else if (take("{")) {
      budget.nested(() -> parameter(quoted));
    } else if (!quoted && take("'")) {
      escapes(word);
      return;
    } else if (!quoted && c == '"') {
      return;
    } else if (c == '_' || Character.isLetter(c)) {
      while (peek() == '_' || Character.isLetterOrDigit(peek())) {
        at++;
      }
    } else if ("@*#?-$![0123456789".indexOf(c) >= 0) {
      at++;
    } else {
      word.text.append('$');
      return;
    }
    word.expansion(quoted && c != '@' ? Form.COMPUTED : Form.SPLIT);
  }

  private void parameter(boolean quoted) {
    if (Character.isWhitespace(peek()) || peek() == '|') {
      throw expected("the name of a variable");
    }
    Draft unused = new Draft();
    while (!take("}")) {
      char c = next("a ${");
      if (quoted && c == '\'') {
        throw new Unreadable("shells differ on a single quote in a quoted ${");
      } else if (!quoted && (c == '<' || c == '>') && take("(")) {
        substitution();
      } else {
        special(c, unused, quoted && c != '"');
      }
    }
  }

  private void arithmetic() {
    Draft unused = new Draft();
    int open = 0;
    while (open > 0 || peek() != ')') {
      char c = next("a $((");
      open += c == '(' ? 1 : c == ')' ? -1 : 0;
      special(c, unused, true);
    }
    if (!take("))")) {
      throw expected("'))'");
    }
  }

  /** The inside of {@code $'…'}. An escape by number could spell anything. */
  private void escapes(Draft word) {
    while (!take("'")) {
      char c = next("a quote");
      int escape = c == '\\' ? "nt\\'\"".indexOf(next("a quote")) : 0;
      if (escape < 0) {
        word.expansion(Form.COMPUTED);
      } else {
        word.text.append(c == '\\' ? "\n\t\\'\"".charAt(escape) : c);
      }
    }
  }

  private void backquotes() {
    StringBuilder commands = new StringBuilder();
    while (!take("`")) {
      char c = next("a backquote");
      commands.append(c == '\\' && "$`\\".indexOf(peek()) >= 0 ? next("a backquote") : c);
    }
    backquoted(commands.toString());
  }

  private static final class Draft {
    final StringBuilder text = new StringBuilder();
    int known = Integer.MAX_VALUE;
    Form form = Form.FIXED;

    void loosen(int from, Form to) {
      known = Math.min(known, from);
      form = to.compareTo(form) > 0 ? to : form;
    }

    void expansion(Form to) {
      loosen(text.length(), to);
      text.append('$');
    }

    Word done() {
      return new Word(text.toString(), Math.min(known, text.length()), form);
    }
  }
}
