package dev.writ.core.policy;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.document.TextForm;
import dev.writ.core.expr.Analysis;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Reference;
import dev.writ.core.json.JsonValues;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks the expressions of one policy. A rule that reads what is never there, or compares what can
 * never be equal, would not do what its author meant.
 *
 * @param sets the names of the trust sets that it may use
 */
record RuleExpressions(int maxNesting, Declared declared, Set<String> sets) {

  /**
   * Checks an expression about a call.
   *
   * @param tool the tool or wildcard whose arguments {@code input} must fit, or the empty string
   * @param after the tool of the earlier call, where there is one
   */
  Optional<Expression> read(Field field, String tool, @Nullable String after) {
    Optional<Expression> found =
        Expression.read(field, text -> Expression.parseRule(text, maxNesting));
    found.ifPresent(
        expression -> {
          Map<Reference, JsonObject> schemas = new HashMap<>();
          expression
              .references()
              .forEach(
                  path ->
                      schemas.computeIfAbsent(path, unused -> follow(field, path, tool, after)));
          expression.analysis().sets().stream()
              .filter(set -> !sets.contains(set))
              .forEach(set -> field.unknown("trust set", set, sets));
          expression
              .analysis()
              .comparisons()
              .forEach(comparison -> compare(field, comparison, schemas));
        });
    return found;
  }

  /** The same for an expression that must give a number. */
  Optional<Expression> amount(Field field, String tool) {
    Optional<Expression> sum =
        field.passes(() -> read(field, tool, null)) ? read(field, tool, null) : Optional.empty();
    Set<String> types =
        sum.flatMap(Expression::path)
            .map(path -> types(follow(field, path, tool, null)))
            .orElse(Set.of());
    if (!types.isEmpty() && !types.contains("number")) {
      field.report(
          "This is declared as %s, so it cannot be added up. Name a number."
              .formatted(String.join(" or ", types)));
    }
    return sum;
  }

  private JsonObject follow(Field field, Reference path, String tool, @Nullable String after) {
    String variable = path.isStep() ? "steps" : path.root();
    List<JsonValue> keys = path.keys();
    if (variable.equals(Rule.INPUT)) {
      return declared.input(field, tool, keys);
    } else if (variable.equals(Rule.CONTEXT)) {
      return declared.context(field, keys);
    } else if (!variable.equals(Rule.EARLIER) || after == null) {
      field.unknown(
          "variable",
          variable,
          after == null
              ? List.of(Rule.INPUT, Rule.CONTEXT)
              : List.of(Rule.INPUT, Rule.CONTEXT, Rule.EARLIER));
    } else if (keys.indexOf(Json.from("input")) == 0) {
      return declared.input(field, after, keys.subList(1, keys.size()));
    } else if (keys.indexOf(Json.from("output")) == 0) {
      return declared.output(field, after, keys.subList(1, keys.size()));
    } else {
      field.report("The earlier call is read as earlier.input and earlier.output.");
    }
    return JsonObject.EMPTY;
  }

  private static void compare(
      Field field, Analysis.Comparison both, Map<Reference, JsonObject> schemas) {
    Set<String> left = types(both.left(), schemas);
    Set<String> right = types(both.right(), schemas);
    if (!left.isEmpty() && !right.isEmpty() && Collections.disjoint(left, right)) {
      field.report(
          "%s is of type %s and %s is of type %s, so they can never be compared.%s"
              .formatted(
                  Names.brief(both.left().text()),
                  String.join(" or ", left),
                  Names.brief(both.right().text()),
                  String.join(" or ", right),
                  quoting(both.left()) + quoting(both.right())));
    } else if (both.operator().equals("==") || both.operator().equals("!=")) {
      checkListed(field, both.left(), both.right(), schemas);
      checkListed(field, both.right(), both.left(), schemas);
    }
  }

  private static String quoting(Analysis.Operand operand) {
    if (operand.constant() instanceof JsonString text) {
      return text.value().matches("-?[0-9.]{1,40}|true|false")
          ? " Write " + text.value() + " without quotes."
          : "";
    }
    return operand.constant() == null
        ? ""
        : " If it is text, write '" + Names.brief(operand.text()) + "'.";
  }

  private static void checkListed(
      Field field,
      Analysis.Operand path,
      Analysis.Operand other,
      Map<Reference, JsonObject> schemas) {
    if (other.constant() instanceof JsonString constant
        && schemas.getOrDefault(path.path(), JsonObject.EMPTY).members().get("enum")
            instanceof JsonArray listed
        && listed.items().stream().noneMatch(item -> TextForm.NFC.same(item, constant))) {
      field.unknown(
          "value of " + Names.brief(path.text()),
          constant.value(),
          listed.items().stream().flatMap(item -> Texts.of(item).stream()).toList());
    }
  }

  private static Set<String> types(Analysis.Operand operand, Map<Reference, JsonObject> schemas) {
    return types(
        operand.type().isEmpty()
            ? schemas.getOrDefault(operand.path(), JsonObject.EMPTY)
            : Json.object().with("type", operand.type()));
  }

  /**
   * The types that a schema allows, or none if it does not say. Null is left out, since anything
   * can be compared with it.
   */
  static Set<String> types(JsonObject schema) {
    return JsonValues.oneOrMany(schema, "type").stream()
        .flatMap(type -> Texts.of(type).stream())
        .filter(type -> !type.equals("null"))
        .map(type -> type.equals("integer") ? "number" : type)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
