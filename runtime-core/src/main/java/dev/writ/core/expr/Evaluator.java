package dev.writ.core.expr;

import dev.writ.core.document.Names;
import dev.writ.core.document.TextForm;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One evaluation of one expression. Its messages quote the expression and name types, never values,
 * because they end up in logs.
 */
final class Evaluator {
  private final Term whole;
  private final Scope scope;
  private final TextForm form;
  private final ByteBudget built;

  /** The latest path that led nowhere, up to the key that was missing. */
  private Term.Span missing;

  Evaluator(Term whole, Scope scope, ByteBudget built) {
    this.whole = whole;
    this.scope = scope;
    this.form = scope.textForm();
    this.built = built;
    this.missing = whole.span();
  }

  JsonValue value(Term term) {
    String advice = " is missing. Test it with has(), or give a fallback with ??.";
    return find(term).orElseThrow(() -> failure(Names.brief(missing.text()) + advice));
  }

  boolean test(Term term) {
    return expect(term.span(), value(term), "boolean").asBoolean();
  }

  /** The value of a term, or empty for a path that leads nowhere. */
  Optional<JsonValue> find(Term term) {
    if (term instanceof Term.Literal literal) {
      return Optional.of(literal.value());
    } else if (term instanceof Term.Lookup lookup) {
      return follow(lookup);
    } else if (term instanceof Term.Chain chain) {
      return chain(chain);
    } else if (term instanceof Term.Not not) {
      return Optional.of(new JsonBoolean(!test(not.operand())));
    } else if (term instanceof Term.Comparison comparison) {
      return Optional.of(new JsonBoolean(compare(comparison)));
    } else if (term instanceof Term.Call call) {
      return Optional.of(call(call.function(), call.arguments()));
    }
    List<JsonValue> items = new ArrayList<>();
    for (Term item : ((Term.ListOf) term).items()) {
      items.add(built.spend(value(item)));
    }
    return Optional.of(JsonArray.of(items));
  }

  private Optional<JsonValue> follow(Term.Lookup lookup) {
    Term.Root root = lookup.root();
    Optional<JsonValue> value =
        root.source() == Reference.Source.VARIABLE
            ? scope.variable(root.name())
            : scope.step(root.name(), root.source());
    Term.Span reached = root.span();
    for (Term.Key key : lookup.keys()) {
      if (value.isEmpty()) {
        break;
      }
      value = select(reached, value.get(), key.term());
      reached = key.span();
    }
    missing = reached;
    return value;
  }

  private Optional<JsonValue> select(Term.Span place, JsonValue parent, Term keyTerm) {
    JsonValue key = value(keyTerm);
    if (parent instanceof JsonNull) {
      return Optional.empty();
    } else if (key instanceof JsonString name) {
      return form.find(expect(place, parent, "object").asObject().members(), name.value());
    } else if (key instanceof JsonNumber number && number.value().scale() == 0) {
      List<JsonValue> items = expect(place, parent, "array").asList();
      BigDecimal index = number.value();
      return index.signum() >= 0 && index.compareTo(BigDecimal.valueOf(items.size())) < 0
          ? Optional.of(items.get(index.intValue()))
          : Optional.empty();
    }
    throw mistyped(keyTerm.span(), key, "a name or a whole number");
  }

  private Optional<JsonValue> chain(Term.Chain chain) {
    if (chain.operator().equals("??")) {
      for (Term operand : chain.operands()) {
        Optional<JsonValue> value = find(operand);
        if (value.isPresent()) {
          return value;
        }
      }
      return Optional.empty();
    }
    boolean decisive = chain.operator().equals("or");
    for (Term operand : chain.operands()) {
      if (test(operand) == decisive) {
        return Optional.of(new JsonBoolean(decisive));
      }
    }
    return Optional.of(new JsonBoolean(!decisive));
  }

  private boolean compare(Term.Comparison term) {
    JsonValue left = value(term.left());
    JsonValue right = value(term.right());
    if (term.operator().equals("in")) {
      return contains(term, left, right);
    }
    // An error, not false: a rule about the number 100 must not let the string '100' through.
    if (!comparable(left, right)) {
      throw failure(
          "%s is %s and %s is %s, so they cannot be compared."
              .formatted(name(term.left()), kind(left), name(term.right()), kind(right)));
    }
    return switch (term.operator()) {
      case "==" -> form.same(left, right);
      case "!=" -> !form.same(left, right);
      case "<" -> order(term, left, right) < 0;
      case "<=" -> order(term, left, right) <= 0;
      case ">" -> order(term, left, right) > 0;
      default -> order(term, left, right) >= 0;
    };
  }

  private int order(Term.Comparison term, JsonValue left, JsonValue right) {
    if (left instanceof JsonNumber number) {
      return number.value().compareTo(expect(term.right().span(), right, "number").asNumber());
    } else if (left instanceof JsonString string) {
      return form.of(string.value()).compareTo(compared(term.right().span(), right));
    }
    throw mistyped(term.left().span(), left, "a number or a string");
  }

  private boolean contains(Term.Comparison term, JsonValue part, JsonValue all) {
    Term.Span place = term.left().span();
    if (all instanceof JsonArray array) {
      List<JsonValue> items = array.items();
      if (!items.isEmpty() && items.stream().noneMatch(item -> comparable(part, item))) {
        throw mistyped(place, part, kind(items.get(0)));
      }
      return items.stream().map(form::key).anyMatch(form.key(part)::equals);
    } else if (all instanceof JsonObject object) {
      return form.find(object.members(), expect(place, part, "string").asText()).isPresent();
    } else if (all instanceof JsonString string) {
      return form.of(string.value()).contains(compared(place, part));
    }
    throw mistyped(term.right().span(), all, "an array, an object or a string");
  }

  private JsonValue call(Builtin function, List<Term> arguments) {
    Term first = arguments.get(0);
    return switch (function) {
      case SIZE -> Json.from(size(first));
      case HAS -> Json.from(find(first).isPresent());
      case STARTS_WITH -> Json.from(compared(first).startsWith(compared(arguments.get(1))));
      case ENDS_WITH -> Json.from(compared(first).endsWith(compared(arguments.get(1))));
      case LINKS ->
          built.spend(Json.from(Links.in(expect(first.span(), value(first), "string").asText())));
      case TRUSTED ->
          Json.from(
              scope.trusts(value(arguments.get(1)).asText(), first.span().text(), value(first)));
      case JSON -> Json.from(built.spend(value(first)).toString());
    };
  }

  private int size(Term term) {
    JsonValue value = value(term);
    if (value instanceof JsonString string) {
      return string.value().codePointCount(0, string.value().length());
    } else if (value instanceof JsonArray array) {
      return array.items().size();
    } else if (value instanceof JsonObject object) {
      return object.members().size();
    }
    throw mistyped(term.span(), value, "an array, an object or a string");
  }

  private String compared(Term term) {
    return compared(term.span(), value(term));
  }

  /** A text in the form in which it is compared. */
  private String compared(Term.Span place, JsonValue text) {
    return form.of(expect(place, text, "string").asText());
  }

  private JsonValue expect(Term.Span place, JsonValue value, String type) {
    if (!value.type().equals(type)) {
      throw mistyped(place, value, withArticle(type));
    }
    return value;
  }

  private WritException mistyped(Term.Span place, JsonValue found, String expected) {
    return failure(Names.brief(place.text()) + " is " + kind(found) + ", not " + expected + ".");
  }

  WritException failure(String message) {
    return new WritException(
        ErrorCode.EXPRESSION_FAILED, "Cannot evaluate `" + name(whole) + "`: " + message);
  }

  private static boolean comparable(JsonValue a, JsonValue b) {
    return a.type().equals(b.type()) || a instanceof JsonNull || b instanceof JsonNull;
  }

  private static String name(Term term) {
    return Names.brief(term.span().text());
  }

  static String kind(JsonValue value) {
    return withArticle(value.type());
  }

  private static String withArticle(String type) {
    return switch (type) {
      case "null" -> type;
      case "array", "object" -> "an " + type;
      default -> "a " + type;
    };
  }
}
