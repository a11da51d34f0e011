package dev.writ.core.expr;

import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an expression compares and traces, for the checks that are made before anything runs. */
public final class Analysis {
  private final Term whole;

  /**
   * One side of a comparison.
   *
   * @param path if it is a path with no computed key
   * @param constant if it is written out
   * @param type the JSON type that it always has, or the empty string
   */
  public record Operand(
      String text, @Nullable Reference path, @Nullable JsonValue constant, String type) {}

  /** A comparison. One with a written list is given as an {@code ==} with each item. */
  public record Comparison(Operand left, String operator, Operand right) {}

  /** An argument, as written, that is checked against a set. */
  public record Traced(String argument, String set) {}

  Analysis(Term whole) {
    this.whole = whole;
  }

  private static Stream<Term> all(Term term) {
    List<Term> parts = List.of();
    if (term instanceof Term.ListOf list) {
      parts = list.items();
    } else if (term instanceof Term.Lookup lookup) {
      parts = lookup.keys().stream().map(Term.Key::term).toList();
    } else if (term instanceof Term.Not not) {
      parts = List.of(not.operand());
    } else if (term instanceof Term.Chain chain) {
      parts = chain.operands();
    } else if (term instanceof Term.Comparison both) {
      parts = List.of(both.left(), both.right());
    } else if (term instanceof Term.Call call) {
      parts = call.arguments();
    }
    return Stream.concat(Stream.of(term), parts.stream().flatMap(Analysis::all));
  }

  /** The names of the trust sets that it uses. */
  public List<String> sets() {
    return all(whole).flatMap(term -> traced(term).stream()).map(Traced::set).distinct().toList();
  }

  public List<Comparison> comparisons() {
    List<Comparison> found = new ArrayList<>();
    for (Term term : all(whole).toList()) {
      if (term instanceof Term.Comparison both && !both.operator().equals("in")) {
        found.add(new Comparison(operand(both.left()), both.operator(), operand(both.right())));
      } else if (term instanceof Term.Comparison both && both.right() instanceof Term.ListOf list) {
        list.items()
            .forEach(item -> found.add(new Comparison(operand(both.left()), "==", operand(item))));
      }
    }
    return found;
  }

  private static Operand operand(Term term) {
    String text = term.span().text();
    if (term instanceof Term.Literal literal) {
      return new Operand(text, null, literal.value(), literal.value().type());
    } else if (term instanceof Term.Lookup lookup) {
      Reference path = lookup.reference();
      return new Operand(text, path.keys().size() == lookup.keys().size() ? path : null, null, "");
    } else if (term instanceof Term.Call call) {
      return new Operand(text, null, null, call.function().type);
    }
    boolean fallsBack = term instanceof Term.Chain chain && chain.operator().equals("??");
    return new Operand(
        text, null, null, fallsBack ? "" : term instanceof Term.ListOf ? "array" : "boolean");
  }

  /** The arguments of which one that is present and untrusted is enough to make it true. */
  public List<Traced> trueIfUntrusted() {
    return decided(whole, true).stream().distinct().toList();
  }

  /** The arguments of which one that is present and untrusted gives the term that value. */
  private static List<Traced> decided(Term term, boolean value) {
    if (term instanceof Term.Not not) {
      return decided(not.operand(), !value);
    }
    if (!(term instanceof Term.Chain chain) || chain.operator().equals("??")) {
      return value ? List.of() : traced(term).stream().toList();
    }
    if (chain.operator().equals(value ? "or" : "and")) {
      return chain.operands().stream().flatMap(one -> decided(one, value).stream()).toList();
    }
    // Every operand must have that value, which a test for the same argument's presence does.
    List<Traced> candidates =
        chain.operands().stream().flatMap(one -> decided(one, value).stream()).toList();
    return candidates.stream()
        .filter(
            one ->
                chain.operands().stream()
                    .allMatch(
                        other ->
                            testsPresence(other, one, value)
                                || decided(other, value).contains(one)))
        .toList();
  }

  private static boolean testsPresence(Term term, Traced traced, boolean value) {
    Term tested = null;
    if (term instanceof Term.Not not) {
      return testsPresence(not.operand(), traced, !value);
    } else if (term instanceof Term.Call call && call.function() == Builtin.HAS && value) {
      tested = call.arguments().get(0);
    } else if (term instanceof Term.Comparison both
        && both.operator().equals(value ? "!=" : "==")
        && both.right() instanceof Term.Literal literal
        && literal.value() == JsonNull.NULL) {
      tested = both.left();
    }
    String path = tested == null ? "" : tested.span().text();
    return traced.argument().equals(path) || traced.argument().equals("links(" + path + ")");
  }

  private static Optional<Traced> traced(Term term) {
    return term instanceof Term.Call call && call.function() == Builtin.TRUSTED
        ? Optional.of(
            new Traced(
                call.arguments().get(0).span().text(),
                ((Term.Literal) call.arguments().get(1)).value().asText()))
        : Optional.empty();
  }
}
