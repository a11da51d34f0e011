package dev.writ.core.expr;

import dev.writ.core.document.Field;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A parsed expression. Immutable. Parsing and evaluation throw a {@link WritException} with {@code
 * expression_failed} or {@code limit_exceeded}.
 */
public final class Expression {
  /** No limit allows more: each level takes many frames of a stack that belongs to the host. */
  public static final int MAX_NESTING = 64;

  private final Term term;
  private final List<Term.Lookup> lookups;

  Expression(Term term, List<Term.Lookup> lookups) {
    this.term = term;
    this.lookups = List.copyOf(lookups);
  }

  /** Parses a bare expression, or one that is wrapped whole in a template's braces. */
  public static Expression parse(String text, int maxNesting) {
    return new Parser(text, 0, maxNesting).whole();
  }

  /** Parses an expression of a policy, which may use {@code trusted()}. */
  public static Expression parseRule(String text, int maxNesting) {
    return new Parser(text, 0, maxNesting).ofPolicy();
  }

  /** The condition that a field holds as text or as a boolean; empty, and reported, if invalid. */
  public static Optional<Expression> read(Field field, Function<String, Expression> parser) {
    if (field.value() instanceof JsonBoolean flag) {
      return Optional.of(parser.apply(flag.toString()));
    } else if (field.value() instanceof JsonString) {
      return field.parse(parser);
    }
    field.expected("a condition");
    return Optional.empty();
  }

  /** The value. What it builds with lists and {@code json()} is bounded like a default payload. */
  public JsonValue evaluate(Scope scope) {
    return evaluator(scope).value(term);
  }

  JsonValue evaluate(Scope scope, ByteBudget built) {
    return new Evaluator(term, scope, built).value(term);
  }

  /** The value, as it is inserted into surrounding text. */
  String insert(Scope scope, ByteBudget built) {
    Evaluator evaluator = new Evaluator(term, scope, built);
    JsonValue value = evaluator.value(term);
    if (value instanceof JsonNull || value.depth() > 0) {
      throw evaluator.failure(
          "it is " + Evaluator.kind(value) + ", which cannot be part of text. Wrap it in json().");
    }
    return value instanceof JsonString string ? string.value() : value.toString();
  }

  /** The value, which must be a boolean. */
  public boolean test(Scope scope) {
    return evaluator(scope).test(term);
  }

  /** The expression as written, without braces or surrounding space. */
  public String text() {
    return term.span().text();
  }

  /** Every path that it mentions. */
  public List<Reference> references() {
    return lookups.stream().map(Term.Lookup::reference).toList();
  }

  /** The ids of the steps that it reads. */
  public Set<String> steps() {
    return Reference.steps(references());
  }

  /** The variables that it reads, such as {@code inputs}. */
  public Set<String> variables() {
    return Reference.variables(references());
  }

  /** What can be told of it without evaluating it. */
  public Analysis analysis() {
    return new Analysis(term);
  }

  /** The path, if the whole expression is one path with no computed key. */
  public Optional<Reference> path() {
    return term instanceof Term.Lookup lookup
        ? Optional.of(lookup.reference()).filter(path -> path.keys().size() == lookup.keys().size())
        : Optional.empty();
  }

  /** Each path that it mentions, as written, with its value. Those that have none are left out. */
  public JsonObject reads(Scope scope) {
    Map<String, JsonValue> values = new HashMap<>();
    for (Term.Lookup lookup : lookups) {
      peek(lookup, scope).ifPresent(value -> values.put(lookup.span().text(), value));
    }
    return JsonObject.of(values);
  }

  private Optional<JsonValue> peek(Term.Lookup lookup, Scope scope) {
    try {
      return evaluator(scope).find(lookup);
    } catch (WritException e) {
      // A path behind a guard that was false may well not fit the data.
      return Optional.empty();
    }
  }

  private Evaluator evaluator(Scope scope) {
    return new Evaluator(term, scope, new ByteBudget(Limits.defaults().payloadBytes()));
  }

  @Override
  public String toString() {
    return text();
  }
}
