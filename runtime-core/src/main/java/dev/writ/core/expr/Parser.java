package dev.writ.core.expr;

import dev.writ.core.document.Names;
import dev.writ.core.expr.Reference.Source;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses one expression by recursive descent. From loosest to tightest: {@code or}, {@code and},
 * {@code not}, comparisons, {@code ??}.
 */
final class Parser {
  static final String OPEN = "${{";

  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_-]*+");
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d{0,999})(\\.\\d{1,1000})?([eE][-+]?\\d{1,4})?(?![\\w.])");
  private static final List<String> COMPARISONS = List.of("==", "!=", "<=", ">=", "<", ">", "in");
  private static final Set<String> OPERATOR_WORDS = Set.of("and", "or", "not", "in");
  private static final Map<String, JsonValue> CONSTANTS =
      Map.of("true", new JsonBoolean(true), "false", new JsonBoolean(false), "null", JsonNull.NULL);
  private static final Map<String, Source> OF_STEPS =
      Map.of("output", Source.OUTPUT, "status", Source.STATUS, "error", Source.ERROR);

  private final String text;
  private final int maxNesting;
  private final List<Term.Lookup> lookups = new ArrayList<>();
  private final int origin;
  private int at;
  private int depth;
  private boolean inPolicy;

  Parser(String text, int origin, int maxNesting) {
    this.text = text;
    this.origin = origin;
    this.at = origin;
    this.maxNesting = Math.min(maxNesting, Expression.MAX_NESTING);
  }

  /** Reads to the end of the text: a bare expression, or one whole template. */
  Expression whole() {
    Expression expression = text.startsWith(OPEN, skipSpace()) ? template() : expression();
    if (skipSpace() < text.length()) {
      throw expected("an operator or the end");
    }
    return expression;
  }

  /** Like {@link #whole}, for a policy, whose expressions can use its trust sets. */
  Expression ofPolicy() {
    inPolicy = true;
    return whole();
  }

  /** Reads one template, and stops just after its closing braces. */
  Expression template() {
    expect(OPEN);
    Expression expression = expression();
    expect("}}");
    return expression;
  }

  int position() {
    return at;
  }

  private Expression expression() {
    return new Expression(or(), lookups);
  }

  private Term or() {
    descend();
    Term term = chain("or");
    depth--;
    return term;
  }

  /** Calls the next level directly: lambdas would double the stack that each bracket takes. */
  private Term chain(String operator) {
    int start = skipSpace();
    List<Term> operands = new ArrayList<>();
    do {
      operands.add(
          switch (operator) {
            case "or" -> chain("and");
            case "and" -> not();
            default -> operand();
          });
    } while (accept(operator));
    return operands.size() == 1
        ? operands.get(0)
        : new Term.Chain(since(start), operator, List.copyOf(operands));
  }

  private Term not() {
    int start = skipSpace();
    if (!accept("not")) {
      return comparison();
    }
    descend();
    Term operand = not();
    depth--;
    return new Term.Not(since(start), operand);
  }

  private Term comparison() {
    int start = skipSpace();
    Term left = chain("??");
    for (String operator : COMPARISONS) {
      if (accept(operator)) {
        Term right = chain("??");
        return new Term.Comparison(since(start), operator, left, right);
      }
    }
    return left;
  }

  private Term operand() {
    int start = skipSpace();
    if (accept("(")) {
      Term inner = or();
      expect(")");
      return inner;
    } else if (accept("[")) {
      List<Term> items = listUntil("]");
      return new Term.ListOf(since(start), items);
    } else if (accept("'")) {
      return literal(start, new JsonString(restOfString()));
    }
    String number = match(NUMBER);
    if (number != null) {
      return literal(start, number(number));
    }
    String name = match(NAME);
    if (name == null || OPERATOR_WORDS.contains(name) || Character.isDigit(name.charAt(0))) {
      at = start;
      throw expected("a value");
    }
    JsonValue constant = CONSTANTS.get(name);
    if (constant != null) {
      return literal(start, constant);
    }
    return accept("(") ? call(start, name) : lookup(start, name);
  }

  private JsonNumber number(String digits) {
    try {
      return new JsonNumber(new BigDecimal(digits));
    } catch (WritException e) {
      throw error(e.failure().message());
    }
  }

  private Term call(int start, String name) {
    Builtin function = Builtin.BY_NAME.get(name);
    if (function == null) {
      Set<String> known = new TreeSet<>(Builtin.BY_NAME.keySet());
      throw error(
          "Unknown function '%s'.%s The functions are %s."
              .formatted(Names.brief(name), Names.hint(name, known), String.join(", ", known)));
    }
    List<Term> arguments = listUntil(")");
    if (arguments.size() != function.arity) {
      String count = function.arity == 1 ? "1 argument" : function.arity + " arguments";
      throw error(name + "() takes " + count + ", not " + arguments.size() + ".");
    }
    if (function == Builtin.HAS && !(arguments.get(0) instanceof Term.Lookup)) {
      throw error("has() takes a path, as in has(a.b).");
    } else if (function == Builtin.TRUSTED && !inPolicy) {
      throw error("trusted() can be used only in a policy's rules and limits.");
    } else if (function == Builtin.TRUSTED
        && !(arguments.get(1) instanceof Term.Literal set && set.value() instanceof JsonString)) {
      throw error(
          "trusted() takes the name of a set in quotes, as in trusted(input.to, 'recipients').");
    }
    return new Term.Call(since(start), function, arguments);
  }

  private Term lookup(int start, String name) {
    Term.Root root = new Term.Root(since(start), Source.VARIABLE, name);
    List<Term.Key> keys = new ArrayList<>();
    for (Term key = key(); key != null; key = key()) {
      keys.add(new Term.Key(since(start), key));
    }
    if (name.equals("steps")) {
      String id = literalName(keys, 0);
      Source source = OF_STEPS.get(literalName(keys, 1));
      if (id.isEmpty() || source == null) {
        throw error(
            "A step is read as steps.ID.output, .status or .error, with its id written out.");
      }
      root = new Term.Root(keys.get(1).span(), source, id);
      keys = keys.subList(2, keys.size());
    }
    Term.Lookup lookup = new Term.Lookup(since(start), root, List.copyOf(keys));
    lookups.add(lookup);
    return lookup;
  }

  private @Nullable Term key() {
    if (accept("[")) {
      Term index = or();
      expect("]");
      return index;
    } else if (!accept(".")) {
      return null;
    }
    int start = at;
    String name = match(NAME);
    if (name == null) {
      throw expected("a name after the dot");
    }
    return literal(start, new JsonString(name));
  }

  private static String literalName(List<Term.Key> keys, int index) {
    return index < keys.size()
            && keys.get(index).term() instanceof Term.Literal literal
            && literal.value() instanceof JsonString name
        ? name.value()
        : "";
  }

  /** A quote inside a string is written twice, as in YAML. There is no other escape. */
  private String restOfString() {
    int end = text.indexOf('\'', at);
    while (end >= 0 && text.startsWith("''", end)) {
      end = text.indexOf('\'', end + 2);
    }
    if (end < 0) {
      throw error("A string has no closing quote.");
    }
    String content = text.substring(at, end).replace("''", "'");
    at = end + 1;
    return content;
  }

  private List<Term> listUntil(String close) {
    if (accept(close)) {
      return List.of();
    }
    List<Term> items = new ArrayList<>();
    do {
      items.add(or());
    } while (accept(","));
    expect(close);
    return List.copyOf(items);
  }

  private void descend() {
    if (++depth > maxNesting) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "The expression is nested more than " + maxNesting + " deep. Simplify it.");
    }
  }

  private Term literal(int start, JsonValue value) {
    return new Term.Literal(since(start), value);
  }

  private Term.Span since(int start) {
    return new Term.Span(text, start, at);
  }

  private int skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private @Nullable String match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher.group();
  }

  private boolean accept(String token) {
    int start = skipSpace();
    boolean found =
        text.startsWith(token, start)
            && (!OPERATOR_WORDS.contains(token) || token.equals(match(NAME)));
    at = found ? start + token.length() : start;
    return found;
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw expected("'" + token + "'");
    }
  }

  private WritException expected(String what) {
    if (at == text.length()) {
      return error("Expected " + what + ", found the end.");
    }
    String advice =
        switch (text.charAt(at)) {
          case '&', '|', '!' -> " Write 'and', 'or' and 'not' as words.";
          case '=' -> " Compare with ==.";
          case '"' -> " Strings take single quotes.";
          case '+', '-', '*', '/', '%' -> " Expressions have no arithmetic.";
          case '$' -> " Write one expression, with no ${{ }} inside it.";
          default -> "";
        };
    return error(
        "Expected " + what + ", found `" + Names.brief(text.substring(at)) + "`." + advice);
  }

  private WritException error(String message) {
    return new WritException(
        ErrorCode.EXPRESSION_FAILED,
        "In `" + Names.brief(text.substring(origin).strip()) + "`: " + message);
  }
}
