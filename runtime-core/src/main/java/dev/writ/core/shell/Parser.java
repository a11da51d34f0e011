package dev.writ.core.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the simple commands of POSIX shell text, with the common extensions of Bash.
 *
 * <p>It builds no tree. Commands are appended in the order in which they start, so each construct
 * is a range of that list. An operator that hides an exit code, or that leaves the current folder
 * in doubt, marks its range. What was found before an error stays in the list, since a shell runs
 * the lines before a malformed one.
 */
final class Parser extends Lexer {
  private static final List<String> CLOSERS =
      List.of("then", "elif", "else", "fi", "do", "done", "esac", "}");
  private static final List<String> REDIRECTIONS =
      List.of("<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">");
  private static final Set<String> MAY_MOVE =
      Set.of("cd", "pushd", "popd", "eval", "source", ".", "builtin", "command", "time");
  private static final Pattern PIPEFAIL =
      Pattern.compile("\\s*+set -[eux]*+o pipefail *+(;|\n|&&)");

  private record HereDocument(
      SimpleCommand owner, String delimiter, boolean expands, boolean tabs) {}

  private final List<SimpleCommand> found;
  private List<HereDocument> pending = new ArrayList<>();
  private @Nullable String folder;
  private boolean pipefail;

  private Parser(
      String text, @Nullable String folder, ParseBudget budget, List<SimpleCommand> found) {
    super(text, budget);
    this.folder = folder;
    this.found = found;
  }

  /**
   * Appends the commands of a script.
   *
   * @throws Unreadable after appending those that come before the fault
   */
  static void parse(
      String text, @Nullable String folder, ParseBudget budget, List<SimpleCommand> found) {
    Parser parser = new Parser(text, folder, budget, found);
    parser.pipefail = text.contains("pipefail") && PIPEFAIL.matcher(text).lookingAt();
    parser.list();
    if (parser.peek() != 0) {
      throw parser.expected("a command");
    } else if (!parser.pending.isEmpty()) {
      throw new Unreadable("a here-document is not closed");
    }
  }

  @Override
  void substitution() {
    int start = found.size();
    List<HereDocument> outer = pending;
    pending = new ArrayList<>();
    subshell();
    outer.addAll(pending);
    pending = outer;
    hideExitCodes(start);
  }

  @Override
  void backquoted(String commands) {
    int start = found.size();
    parse(commands, folder, budget, found);
    hideExitCodes(start);
  }

  private void subshell() {
    String outside = folder;
    list();
    closingParenthesis();
    folder = outside;
  }

  private void list() {
    budget.nested(
        () -> {
          int previous = found.size();
          for (lines(); !endsList(); lines()) {
            hideExitCodes(previous);
            previous = found.size();
            andOr();
            if (take("&")) {
              hideExitCodes(previous);
            } else if (!endsList() && !take(";") && peek() != '\n') {
              throw expected("the end of the command");
            }
          }
        });
  }

  private boolean endsList() {
    for (String closer : CLOSERS) {
      if (seesKeyword(closer)) {
        return true;
      }
    }
    return peek() == 0 || peek() == ')' || sees(";;") || sees(";&");
  }

  private void andOr() {
    int start = found.size();
    String before = folder;
    pipeline();
    while (sees("&&") || sees("||")) {
      boolean or = sees("||");
      at += 2;
      lines();
      if (or) {
        doubtFolder(before);
        pipeline();
        doubtFolder(before);
        hideExitCodes(start);
      } else {
        pipeline();
      }
    }
    // What comes next runs whether or not a cd succeeded.
    doubtFolder(before);
  }

  private void pipeline() {
    int start = found.size();
    String before = folder;
    boolean negated = false;
    while (keyword("!")) {
      negated = true;
    }
    command();
    while (!sees("||") && (take("|&") || take("|"))) {
      if (!pipefail) {
        hideExitCodes(start);
      }
      doubtFolder(before);
      lines();
      command();
      doubtFolder(before);
    }
    if (negated) {
      hideExitCodes(start);
      doubtFolder(before);
    }
  }

  private void command() {
    blanks();
    int start = found.size();
    SimpleCommand simple = new SimpleCommand(folder);
    budget.command();
    if (take("(")) {
      subshell();
    } else if (keyword("{")) {
      listUntil("}");
    } else if (control()) {
      hideExitCodes(start);
    } else {
      simple(simple);
      return;
    }
    blanks();
    while (redirection(simple)) {
      blanks();
    }
    found.add(start, simple);
  }

  private boolean control() {
    int start = found.size();
    String before = folder;
    if (keyword("if")) {
      do {
        listUntil("then");
        list();
      } while (keyword("elif"));
      if (keyword("else")) {
        list();
      }
      require("fi");
    } else if (keyword("while") || keyword("until")) {
      listUntil("do");
      listUntil("done");
    } else if (keyword("for") || keyword("select")) {
      words();
      take(";");
      lines();
      require("do");
      listUntil("done");
    } else if (keyword("case")) {
      cases();
    } else if (keyword("[[")) {
      condition();
    } else if (keyword("function")) {
      blanks();
      word();
      function();
    } else {
      return false;
    }
    if (!Objects.equals(before, folder)) {
      // A loop's second pass starts where its first one ended.
      found.subList(start, found.size()).forEach(simple -> simple.folder = null);
    }
    return true;
  }

  private void cases() {
    blanks();
    word();
    lines();
    require("in");
    for (lines(); !keyword("esac"); lines()) {
      take("(");
      do {
        words();
      } while (take("|"));
      closingParenthesis();
      list();
      if (!take(";;&") && !take(";;") && !take(";&") && !seesKeyword("esac")) {
        throw expected("'esac'");
      }
    }
  }

  private void condition() {
    for (lines(); !keyword("]]"); lines()) {
      if (seesWord()) {
        word();
      } else if (peek() == 0 || peek() == ';') {
        throw expected("']]'");
      } else {
        at++;
      }
    }
  }

  /** A body counts as run. The definition reads as {@code alias}, which also renames a command. */
  private void function() {
    blanks();
    if (take("(")) {
      blanks();
      closingParenthesis();
    }
    SimpleCommand definition = new SimpleCommand(null);
    definition.words.add(Word.of("alias"));
    found.add(definition);
    folder = null;
    lines();
    budget.nested(this::command);
  }

  private void simple(SimpleCommand simple) {
    int start = at;
    if (endsList()) {
      throw expected("a command");
    }
    try {
      for (; ; blanks()) {
        if (redirection(simple)) {
          continue;
        } else if (!seesWord()) {
          break;
        }
        simple.words.add(word());
        if (text.charAt(at - 1) == '=' && take("(")) {
          array();
        }
      }
    } finally {
      found.add(simple);
    }
    if (at == start) {
      throw expected("a command");
    } else if (peek() == '(' && simple.words.size() == 1) {
      simple.words.clear();
      function();
    } else {
      follow(simple.words);
    }
  }

  private void array() {
    for (lines(); !take(")"); lines()) {
      word();
    }
  }

  /** Notes what a command changes for those after it. */
  private void follow(List<Word> words) {
    Word name = words.stream().filter(word -> word.assignment() < 0).findFirst().orElse(null);
    if (name == null) {
      return;
    } else if (words.size() == 2 && words.get(0).is("cd") && !words.get(1).text().startsWith("-")) {
      folder = Target.resolve(folder, words.get(1));
    } else if (!name.isFixed() || MAY_MOVE.contains(name.text())) {
      folder = null;
    }
    pipefail &= !words.contains(Word.of("+o")) && !name.is("shopt");
  }

  private boolean redirection(SimpleCommand simple) {
    int start = at;
    while (peek() >= '0' && peek() <= '9') {
      at++;
    }
    boolean there = peek() == '<' || peek() == '>' || (at == start && sees("&>"));
    if (!there || seesWord()) {
      at = start;
      return false;
    }
    String operator = REDIRECTIONS.stream().filter(this::sees).findFirst().orElseThrow();
    at += operator.length();
    blanks();
    int from = at;
    boolean process = sees("<(") || sees(">(");
    Word target = word();
    switch (operator) {
      case "<<<" -> simple.stdin = target;
      case "<<", "<<-" -> {
        if (target.isComputed()) {
          throw new Unreadable("the delimiter of a here-document holds an expansion");
        }
        boolean expands = text.substring(from, at).replace("\\\n", "").equals(target.text());
        pending.add(new HereDocument(simple, target.text(), expands, operator.equals("<<-")));
      }
      case "<", "<&" -> simple.inputs.add(target);
      default -> {
        boolean descriptor =
            operator.equals(">&")
                && target.text().chars().allMatch(c -> c == '-' || Character.isDigit(c));
        if (!descriptor && !process) {
          simple.outputs.add(target);
        }
      }
    }
    return true;
  }

  /** Skips to the next token, reading the here-documents that begin on the way. */
  private void lines() {
    for (blanks(); take("\n"); blanks()) {
      pending.forEach(this::hereDocument);
      pending.clear();
    }
  }

  private void hereDocument(HereDocument document) {
    StringBuilder body = new StringBuilder();
    for (String line = line(document); !line.equals(document.delimiter()); line = line(document)) {
      body.append(line).append('\n');
    }
    document.owner().stdin =
        document.expands()
            ? new Parser(body.toString(), document.owner().folder, budget, found).document()
            : Word.of(body.toString());
  }

  private String line(HereDocument document) {
    if (at >= text.length()) {
      throw new Unreadable("a here-document is not closed");
    }
    while (document.tabs() && peek() == '\t') {
      at++;
    }
    StringBuilder line = new StringBuilder();
    while (peek() != 0 && !take("\n")) {
      if (document.expands() && take("\\\\")) {
        line.append("\\\\");
      } else if (!document.expands() || !take("\\\n")) {
        line.append(text.charAt(at++));
      }
    }
    return line.toString();
  }

  private void words() {
    for (blanks(); seesWord(); blanks()) {
      word();
    }
  }

  private void listUntil(String closer) {
    list();
    require(closer);
  }

  private void closingParenthesis() {
    if (!take(")")) {
      throw expected("')'");
    }
  }

  private void require(String word) {
    if (!keyword(word)) {
      throw expected("'" + word + "'");
    }
  }

  private boolean keyword(String word) {
    blanks();
    return seesKeyword(word) && take(word);
  }

  private void hideExitCodes(int start) {
    for (int i = start; i < found.size(); i++) {
      found.get(i).decisive = false;
    }
  }

  private void doubtFolder(@Nullable String before) {
    folder = Objects.equals(before, folder) ? folder : null;
  }
}
