package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a step's {@code route}: its destinations, and its cases against its selector's type.
 *
 * @param needs those of every step of the flow
 */
record RouteReader(Reads reads, Map<String, Set<String>> needs) {
  static final Shape OUTPUT = Shape.object(Map.of("value", Shape.ANY, "to", Shape.ANY), List.of());

  private static final List<String> SELECTABLE = List.of("string", "boolean", "integer", "number");
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d*");

  /** The normal form. */
  JsonObject read(Field route, Reads.Site site) {
    NormalForm normal = NormalForm.of(route, "on", "cases", "default");
    Optional<Field> cases = route.require("cases");
    if (route.at("cases").value().equals(JsonObject.EMPTY)) {
      route.reportOn("cases", "Expected at least one case, such as {small: [ship]}.");
    }
    Map<String, Field> members = cases.map(Field::members).orElse(Map.of());
    Optional<Field> on = route.require("on").filter(field -> field.text().isPresent());
    Optional<Expression> selector = on.flatMap(field -> reads.expression(field, site));
    selector
        .flatMap(Expression::path)
        .filter(path -> !members.isEmpty())
        .ifPresent(path -> checkType(route, reads.follow(on.orElseThrow(), site, path)));
    return normal
        .put("on", selector.map(Expression::text))
        .put("cases", PlanValue.mapValues(members, steps -> destinations(steps, site.step())))
        .optional("default", steps -> destinations(steps, site.step()))
        .toJson();
  }

  private List<String> destinations(Field steps, @Nullable String route) {
    Set<String> ids = new LinkedHashSet<>();
    for (Field step : steps.items()) {
      Optional<String> id = step.oneOf("step", needs.keySet());
      id.ifPresent(ids::add);
      if (route != null && id.map(needs::get).filter(of -> !of.contains(route)).isPresent()) {
        step.report(
            "Step '%s' does not need the route '%s'. Add '%2$s' to its needs."
                .formatted(id.orElseThrow(), route));
      }
    }
    return List.copyOf(ids);
  }

  private static void checkType(Field route, List<Shape> shapes) {
    for (Shape shape : shapes) {
      if (SELECTABLE.stream().noneMatch(shape::admits)) {
        route.reportOn(
            "on",
            "A route selects on text, a boolean or a whole number, but this is declared as %s."
                .formatted(String.join(" or ", shape.types())));
        return;
      }
    }
    Field cases = route.section("cases");
    Optional<List<String>> values =
        shapes.stream()
            .flatMap(shape -> shape.values().stream())
            .map(RouteReader::texts)
            .reduce((some, others) -> some.stream().filter(Set.copyOf(others)::contains).toList());
    if (values.isPresent()) {
      checkValues(cases, new LinkedHashSet<>(values.get()), route.has("default"));
    } else if (shapes.stream()
        .anyMatch(shape -> !shape.admits("string") && !shape.admits("boolean"))) {
      for (String key : cases.members().keySet()) {
        cases.key(key).text(WHOLE, "a whole number, as the selector is");
      }
    }
  }

  private static void checkValues(Field cases, Set<String> values, boolean hasDefault) {
    Set<String> keys = cases.members().keySet();
    // A misspelt case is one mistake, though it also leaves a value uncovered.
    boolean known = cases.passes(() -> keys.forEach(key -> cases.key(key).oneOf("case", values)));
    if (known && !hasDefault && keys.size() < values.size()) {
      Stream<String> missing = values.stream().filter(value -> !keys.contains(value));
      cases.report(
          () ->
              "No case covers %s. Add what is missing, or a default."
                  .formatted(Names.brief(missing.collect(Collectors.joining("', '", "'", "'")))));
    }
  }

  /** The text of each value that a case can name. */
  private static List<String> texts(List<JsonValue> values) {
    return values.stream()
        .filter(
            value ->
                value instanceof JsonString || value instanceof JsonBoolean || Shape.isWhole(value))
        .map(value -> value instanceof JsonString text ? text.value() : value.toString())
        .toList();
  }
}
