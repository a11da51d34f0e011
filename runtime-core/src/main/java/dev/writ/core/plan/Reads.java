package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Reference;
import dev.writ.core.expr.Template;
import dev.writ.core.json.JsonPaths;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses a manifest's expressions and checks what they read. The paths are judged last, when every
 * input and step is known.
 */
final class Reads {
  private static final String INPUTS = "inputs";

  private final int maxNesting;
  private final List<Use> uses = new ArrayList<>();
  private final Map<String, Shape> inputs = new HashMap<>();
  private final Map<String, List<Shape>> outputs = new HashMap<>();

  /** A path in a field. The reader is its step, or null where any step may be read. */
  private record Use(Field field, @Nullable String reader, Reference path) {
    Optional<Graph.Read> read() {
      return Optional.ofNullable(reader).map(id -> new Graph.Read(id, path.root()));
    }
  }

  Reads(int maxNesting) {
    this.maxNesting = maxNesting;
  }

  void declareInput(String name, JsonValue schema) {
    inputs.put(name, Shape.of(schema));
  }

  /** Declares a step whose output fits each of the schemas. */
  void declareStep(String id, List<JsonValue> schemas) {
    outputs.put(id, schemas.stream().map(Shape::of).toList());
  }

  /** The bare text of a condition. */
  Optional<String> condition(Field field, @Nullable String reader) {
    Optional<Expression> condition = Expression.read(field, maxNesting);
    condition.ifPresent(parsed -> note(field, reader, parsed.references()));
    return condition.map(Expression::text);
  }

  /** Takes in every template in a value. */
  void templates(Field field, @Nullable String reader) {
    if (field.value() instanceof JsonString string && Template.appearsIn(string.value())) {
      field
          .parse(text -> Template.parse(string, maxNesting))
          .ifPresent(parsed -> note(field, reader, parsed.references()));
    } else if (field.value() instanceof JsonArray) {
      field.items().forEach(item -> templates(item, reader));
    } else if (field.value() instanceof JsonObject) {
      for (Map.Entry<String, Field> member : field.members().entrySet()) {
        if (Template.appearsIn(member.getKey())) {
          field.key(member.getKey()).report("A key cannot hold a template. Only values can.");
        }
        templates(member.getValue(), reader);
      }
    }
  }

  /** Reports each path that names nothing, or a step that may not have run yet. */
  void check(Graph graph) {
    List<Use> ofSteps = new ArrayList<>();
    for (Use use : uses) {
      String root = use.path().root();
      List<Shape> shapes = outputs.get(root);
      if (!use.path().isStep()) {
        checkVariable(use.field(), use.path());
      } else if (shapes == null) {
        use.field().unknown("step", root, outputs.keySet());
      } else {
        ofSteps.add(use);
        String path = "steps." + root + ".output";
        shapes.forEach(shape -> shape.checkPath(use.field(), path, use.path().keys()));
      }
    }
    Set<Graph.Read> strays =
        graph.strays(ofSteps.stream().flatMap(use -> use.read().stream()).toList());
    for (Use use : ofSteps) {
      use.read().filter(strays::contains).ifPresent(read -> use.field().report(describe(read)));
    }
  }

  private void checkVariable(Field field, Reference path) {
    List<JsonValue> keys = path.keys();
    if (!path.root().equals(INPUTS)) {
      field.unknown("variable", path.root(), List.of(INPUTS, "steps"));
    } else if (!keys.isEmpty()) {
      String name = keys.get(0) instanceof JsonString text ? text.value() : keys.get(0).toString();
      Shape shape = inputs.get(name);
      if (shape == null) {
        field.unknown("input", name, inputs.keySet());
      } else {
        shape.checkPath(field, JsonPaths.member(INPUTS, name), keys.subList(1, keys.size()));
      }
    }
  }

  private void note(Field field, @Nullable String reader, List<Reference> paths) {
    paths.forEach(path -> uses.add(new Use(field, reader, path)));
  }

  private static String describe(Graph.Read stray) {
    return stray.reader().equals(stray.target())
        ? "Step '" + stray.reader() + "' cannot read its own output."
        : "Step '%s' reads step '%s', which is not among its ancestors. Add '%2$s' to its needs."
            .formatted(stray.reader(), stray.target());
  }
}
