package dev.writ.core.expr;

import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A JSON value whose strings may hold expressions. Immutable. It is parsed once, from the manifest,
 * so nothing that an expression returns is ever read as a template.
 */
public final class Template {
  private final Part root;
  private final List<Reference> references;

  private sealed interface Part {}

  private record Constant(JsonValue value) implements Part {}

  /** A string that is one expression, and so has that expression's type. */
  private record Whole(Expression expression) implements Part {}

  /** Expressions with a piece of text before, between and after them. */
  private record Mixed(List<String> pieces, List<Expression> expressions) implements Part {}

  private record Items(List<Part> items) implements Part {}

  private record Members(Map<String, Part> members) implements Part {}

  private Template(Part root, List<Reference> references) {
    this.root = root;
    this.references = List.copyOf(references);
  }

  /**
   * Parses every string in the value.
   *
   * @throws WritException {@code expression_failed} or {@code limit_exceeded}
   */
  public static Template parse(JsonValue value, int maxNesting) {
    List<Reference> references = new ArrayList<>();
    return new Template(part(value, maxNesting, references), references);
  }

  /** Whether the text holds the start of an expression. */
  public static boolean appearsIn(String text) {
    return text.contains(Parser.OPEN);
  }

  /** Whether this is a single expression, whose type is not known until it is rendered. */
  public boolean isExpression() {
    return root instanceof Whole;
  }

  /** Every path that it mentions. */
  public List<Reference> references() {
    return references;
  }

  /** The ids of the steps that it reads. */
  public Set<String> steps() {
    return Reference.steps(references);
  }

  /** The variables that it reads, such as {@code inputs}. */
  public Set<String> variables() {
    return Reference.variables(references);
  }

  /** The path, if this is a single expression that is {@linkplain Expression#path one}. */
  public Optional<Reference> path() {
    return root instanceof Whole whole ? whole.expression().path() : Optional.empty();
  }

  /**
   * The value with every expression filled in.
   *
   * @throws WritException {@code expression_failed}, or {@code limit_exceeded} if the result would
   *     be larger than {@code maxBytes} as canonical JSON
   */
  public JsonValue render(Scope scope, long maxBytes) {
    JsonValue result = render(root, scope, new ByteBudget(maxBytes), new ByteBudget(maxBytes));
    return new ByteBudget(maxBytes).spend(result);
  }

  /** Text is charged by its length, which can only be less than its final size. */
  private static JsonValue render(Part part, Scope scope, ByteBudget result, ByteBudget built) {
    if (part instanceof Constant constant) {
      return constant.value();
    } else if (part instanceof Whole whole) {
      return result.spend(whole.expression().evaluate(scope, built));
    } else if (part instanceof Mixed mixed) {
      StringBuilder text = new StringBuilder(mixed.pieces().get(0));
      for (int i = 0; i < mixed.expressions().size(); i++) {
        String inserted = mixed.expressions().get(i).insert(scope, built);
        result.spend(inserted.length());
        text.append(inserted).append(mixed.pieces().get(i + 1));
      }
      return new JsonString(text.toString());
    } else if (part instanceof Items list) {
      return JsonArray.of(
          list.items().stream().map(item -> render(item, scope, result, built)).toList());
    }
    Map<String, JsonValue> members = new HashMap<>();
    for (Map.Entry<String, Part> member : ((Members) part).members().entrySet()) {
      members.put(member.getKey(), render(member.getValue(), scope, result, built));
    }
    return JsonObject.of(members);
  }

  private static Part part(JsonValue value, int maxNesting, List<Reference> references) {
    if (value instanceof JsonString string && appearsIn(string.value())) {
      return text(string.value(), maxNesting, references);
    } else if (value instanceof JsonArray array) {
      List<Part> items = new ArrayList<>();
      array.items().forEach(item -> items.add(part(item, maxNesting, references)));
      return isConstant(items) ? new Constant(value) : new Items(items);
    } else if (value instanceof JsonObject object) {
      Map<String, Part> members = new LinkedHashMap<>();
      object.members().forEach((name, v) -> members.put(name, part(v, maxNesting, references)));
      return isConstant(members.values()) ? new Constant(value) : new Members(members);
    }
    return new Constant(value);
  }

  private static boolean isConstant(Collection<Part> parts) {
    return parts.stream().allMatch(Constant.class::isInstance);
  }

  private static Part text(String text, int maxNesting, List<Reference> references) {
    List<String> pieces = new ArrayList<>();
    List<Expression> expressions = new ArrayList<>();
    int from = 0;
    for (int open = text.indexOf(Parser.OPEN); open >= 0; open = text.indexOf(Parser.OPEN, from)) {
      Parser parser = new Parser(text, open, maxNesting);
      Expression expression = parser.template();
      pieces.add(text.substring(from, open));
      expressions.add(expression);
      references.addAll(expression.references());
      from = parser.position();
    }
    pieces.add(text.substring(from));
    return pieces.equals(List.of("", ""))
        ? new Whole(expressions.get(0))
        : new Mixed(pieces, expressions);
  }
}
