package dev.writ.core.expr;

import dev.writ.json.JsonValue;
import java.util.List;

/** A parsed expression. Operator chains are lists, so only brackets and {@code not} add depth. */
sealed interface Term {
  /** Where the term was written, to name it in messages. */
  Span span();

  /** A part of a text, cut only when it is needed. */
  record Span(String source, int start, int end) {
    String text() {
      return source.substring(start, end).strip();
    }
  }

  record Literal(Span span, JsonValue value) implements Term {}

  record ListOf(Span span, List<Term> items) implements Term {}

  /** The start of a path: a variable, or something of the step with that id. */
  record Root(Span span, Reference.Source source, String name) {}

  /** One name or index of a path. Its span runs from the start of the path. */
  record Key(Span span, Term term) {}

  record Lookup(Span span, Root root, List<Key> keys) implements Term {
    Reference reference() {
      return new Reference(
          root.source(),
          root.name(),
          keys.stream()
              .map(Key::term)
              .takeWhile(Literal.class::isInstance)
              .map(term -> ((Literal) term).value())
              .toList());
    }
  }

  record Not(Span span, Term operand) implements Term {}

  /** Two or more operands joined by one of {@code and}, {@code or} and {@code ??}. */
  record Chain(Span span, String operator, List<Term> operands) implements Term {}

  record Comparison(Span span, String operator, Term left, Term right) implements Term {}

  record Call(Span span, Builtin function, List<Term> arguments) implements Term {}
}
