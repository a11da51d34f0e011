package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A step's {@code foreach}, {@code matrix} or {@code loop}, once checked.
 *
 * @param normal the members that it gives the step's normal form
 * @param passes the most that there can be
 * @param site what each pass can read
 */
record Repetition(JsonObject normal, int passes, Reads.Site site) {
  static final List<String> KEYS = List.of("foreach", "matrix", "loop");

  private static final List<Shape> INDEX = List.of(Shape.ofType("integer"));

  /** Whether the step's output is the list of its passes' outputs. */
  static boolean givesList(Field step) {
    return step.has("foreach") || step.has("matrix");
  }

  /** From a step, what the whole of it can read, and the shapes of one pass's output. */
  static Repetition read(Field step, Reads reads, Reads.Site whole, List<Shape> output) {
    List<String> keys = KEYS.stream().filter(step::has).toList();
    if (keys.isEmpty()) {
      return new Repetition(JsonObject.EMPTY, 1, whole);
    }
    String kind = keys.get(0);
    for (String other : keys.subList(1, keys.size())) {
      Field key = step.key(other);
      key.report(
          "A step cannot have both '%s' and '%s'. To nest them, repeat a sub-flow."
              .formatted(kind, other));
    }
    Field field = step.section(kind);
    return switch (kind) {
      case "foreach" -> foreach(field, reads, whole);
      case "matrix" -> matrix(field, reads, whole);
      default -> loop(field, reads, whole, output);
    };
  }

  private static Repetition foreach(Field field, Reads reads, Reads.Site whole) {
    field.allow("items", "maxItems");
    Optional<Field> items = field.require("items");
    Shape item = items.map(list -> item(list, reads, whole)).orElse(Shape.ANY);
    return each("foreach", field, items.stream().toList(), whole.with("item", List.of(item)));
  }

  private static Repetition matrix(Field field, Reads reads, Reads.Site whole) {
    field.allow("axes", "maxItems");
    Optional<Field> section = field.require("axes");
    if (field.at("axes").value().equals(JsonObject.EMPTY)) {
      field.reportOn("axes", "Expected at least one axis, such as {region: [eu, us]}.");
    }
    Map<String, Field> axes = section.map(Compiler::named).orElse(Map.of());
    Map<String, Shape> members = PlanValue.mapValues(axes, axis -> item(axis, reads, whole));
    Shape item = axes.isEmpty() ? Shape.ANY : Shape.object(members, List.of());
    return each("matrix", field, axes.values(), whole.with("item", List.of(item)));
  }

  private static Repetition each(
      String kind, Field field, Collection<Field> lists, Reads.Site site) {
    Optional<Integer> most = bound(field, "maxItems");
    long written =
        lists.stream()
            .filter(list -> list.value() instanceof JsonArray)
            .mapToLong(list -> list.value().asList().size())
            .reduce(1, Tally::times);
    if (most.isPresent() && written > most.get()) {
      field.reportOn(
          "maxItems",
          "What is written here makes %s items, and maxItems is %s. Raise it: a list is never cut."
              .formatted(written, most.get()));
    }
    return new Repetition(
        Json.object().with(kind, field.value()), most.orElse(1), site.with("index", INDEX));
  }

  /** Checks what should give a list, and returns the shape of its items. */
  private static Shape item(Field list, Reads reads, Reads.Site whole) {
    Shape shape = reads.shapeOf(list, whole);
    if (!(list.value() instanceof JsonArray
        || (list.value() instanceof JsonString text && Shape.mayBeAnything(text)))) {
      list.expected("a list, or one whole template that gives a list");
    } else if (!shape.admits("array")) {
      list.report(
          "Expected a list, but this is declared as " + String.join(" or ", shape.types()) + ".");
    }
    return shape.item();
  }

  private static Repetition loop(Field field, Reads reads, Reads.Site whole, List<Shape> output) {
    NormalForm normal = NormalForm.of(field, "while", "max", "initial");
    Optional<Field> initial = field.find("initial");
    initial.ifPresent(value -> reads.templates(value, whole));
    // An initial value need not look like the output that replaces it.
    Reads.Site site =
        whole.with("index", INDEX).with("previous", initial.isEmpty() ? output : List.of());
    int max = bound(field, "max").orElse(1);
    normal.put("max", max).required("while", test -> reads.condition(test, site));
    normal.optional("initial", Field::value);
    return new Repetition(Json.object().with("loop", normal.toJson()), max, site);
  }

  private static Optional<Integer> bound(Field field, String key) {
    return field.require(key).flatMap(most -> most.whole(1, Integer.MAX_VALUE));
  }
}
