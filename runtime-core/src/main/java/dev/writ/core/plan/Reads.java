package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Reference;
import dev.writ.core.expr.Template;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.json.Schema;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses one flow's expressions and checks what they read. Every step must be declared before the
 * first expression is read.
 */
final class Reads {
  private static final String INPUTS = "inputs";
  private static final String MEMORY = "memory";
  private static final Shape TEXT = Shape.ofType("string");
  private static final Shape ERROR = Shape.object(Map.of("code", TEXT, "message", TEXT), List.of());

  /** Where each variable that is not always there can be read. */
  private static final Map<String, String> WHERE_READABLE =
      Map.of(
          "item", "the 'with' and 'compensate' of a step that has 'foreach' or 'matrix'",
          "index", "the 'with', 'while' and 'compensate' of a step that repeats",
          "previous", "the 'with', 'while' and 'compensate' of a step that has 'loop'",
          "output", "'remember' and 'compensate'");

  private final int maxNesting;
  private final Map<String, Schema> inputs;
  private final Map<String, Schema> context;
  private final Memory memory;
  private final Map<String, List<Shape>> outputs = new HashMap<>();
  private final List<Graph.Order> ofSteps = new ArrayList<>();

  /**
   * Where an expression stands, which decides what it can read.
   *
   * @param step its step, or null where any step may be read
   * @param variables those that are bound here, each with the shapes that its value fits
   */
  record Site(@Nullable String step, Map<String, List<Shape>> variables, boolean hasMemory) {
    static Site of(@Nullable String step) {
      return new Site(step, Map.of(), true);
    }

    Site with(String variable, List<Shape> shapes) {
      Map<String, List<Shape>> more = new HashMap<>(variables);
      more.put(variable, shapes);
      return new Site(step, more, hasMemory);
    }

    Site withoutMemory() {
      return new Site(step, variables, false);
    }
  }

  Reads(int maxNesting, Map<String, Schema> inputs, Map<String, Schema> context, Memory memory) {
    this.context = context;
    this.maxNesting = maxNesting;
    this.inputs = inputs;
    this.memory = memory;
  }

  /** Declares a step whose output fits each of the shapes. */
  void declareStep(String id, List<Shape> shapes) {
    outputs.put(id, shapes);
  }

  Optional<Expression> expression(Field field, Site site) {
    Optional<Expression> expression =
        Expression.read(field, text -> Expression.parse(text, maxNesting));
    expression.ifPresent(parsed -> parsed.references().forEach(path -> follow(field, site, path)));
    return expression;
  }

  /** The bare text of a condition. */
  Optional<String> condition(Field field, Site site) {
    return expression(field, site).map(Expression::text);
  }

  /** Checks every template in a value, and gives the path if the whole value is one. */
  Optional<Reference> templates(Field field, Site site) {
    if (field.value() instanceof JsonString string && Template.appearsIn(string.value())) {
      Optional<Template> template = field.parse(text -> Template.parse(string, maxNesting));
      template.ifPresent(parsed -> parsed.references().forEach(path -> follow(field, site, path)));
      return template.flatMap(Template::path);
    } else if (field.value() instanceof JsonArray) {
      field.items().forEach(item -> templates(item, site));
    } else if (field.value() instanceof JsonObject) {
      for (Map.Entry<String, Field> member : field.members().entrySet()) {
        if (Template.appearsIn(member.getKey())) {
          field.key(member.getKey()).report("A key cannot hold a template. Only values can.");
        }
        templates(member.getValue(), site);
      }
    }
    return Optional.empty();
  }

  /** Checks every template in a value, and gives what is known of the result. */
  Shape shapeOf(Field field, Site site) {
    return templates(field, site).stream()
        .flatMap(path -> follow(field, site, path).stream())
        .filter(shape -> !shape.saysNothing())
        .findFirst()
        .orElse(Shape.ANY);
  }

  /** The shapes that the value at a path fits. A path that names nothing is reported. */
  List<Shape> follow(Field field, Site site, Reference path) {
    String root = path.root();
    List<Shape> bound = site.variables().get(root);
    if (path.isStep()) {
      return step(field, site, path);
    } else if (bound != null) {
      return follow(field, bound, root, path.keys());
    } else if (root.equals(INPUTS)) {
      return path.keys().isEmpty() ? List.of() : member(field, path, "input", inputs);
    } else if (root.equals(RunContext.KEY)) {
      return context(field, path);
    } else if (root.equals(MEMORY)) {
      return memory(field, site, path);
    } else if (WHERE_READABLE.containsKey(root)) {
      field.report(
          "'%s' cannot be read here, only in %s.".formatted(root, WHERE_READABLE.get(root)));
    } else {
      Set<String> known = new HashSet<>(site.variables().keySet());
      known.addAll(site.hasMemory() ? List.of(INPUTS, "steps", MEMORY) : List.of(INPUTS, "steps"));
      known.add(RunContext.KEY);
      field.unknown("variable", root, known);
    }
    return List.of();
  }

  /** The shapes of a path into the context, whose first key the flow must declare. */
  private List<Shape> context(Field field, Reference path) {
    if (!path.keys().isEmpty() && context.isEmpty()) {
      field.report(
          "The flow declares no context. Add '%s' under 'context', with its schema."
              .formatted(Names.brief(firstKey(path))));
      return List.of();
    }
    return path.keys().isEmpty() ? List.of() : member(field, path, "context value", context);
  }

  /** The reads of steps, each of which must have ended by then. */
  List<Graph.Order> ofSteps() {
    return ofSteps;
  }

  private List<Shape> step(Field field, Site site, Reference path) {
    String id = path.root();
    List<Shape> output = outputs.get(id);
    if (output == null) {
      field.unknown("step", id, outputs.keySet());
      return List.of();
    }
    if (site.step() != null) {
      Graph.Read read = new Graph.Read(site.step(), id);
      ofSteps.add(new Graph.Order(read, field, () -> describe(read)));
    }
    return switch (path.source()) {
      case STATUS -> follow(field, List.of(TEXT), "steps." + id + ".status", path.keys());
      case ERROR -> follow(field, List.of(ERROR), "steps." + id + ".error", path.keys());
      default -> follow(field, output, "steps." + id + ".output", path.keys());
    };
  }

  private List<Shape> memory(Field field, Site site, Reference path) {
    if (!site.hasMemory()) {
      field.report(
          "An inverse cannot read memory, which may have changed since its step ran. Read the step's input or output.");
      return List.of();
    } else if (path.keys().isEmpty()) {
      field.report("Memory is read as memory.KEY, with its key written out.");
      return List.of();
    }
    if (site.step() != null) {
      memory.read(firstKey(path), site.step(), field);
    }
    return member(field, path, "memory key", memory.schemas());
  }

  private static List<Shape> member(
      Field field, Reference path, String kind, Map<String, Schema> declared) {
    String name = firstKey(path);
    Schema schema = declared.get(name);
    if (schema == null) {
      field.unknown(kind, name, declared.keySet());
      return List.of();
    }
    List<JsonValue> rest = path.keys().subList(1, path.keys().size());
    return List.of(
        Shape.of(schema.document()).follow(field, JsonPaths.member(path.root(), name), rest));
  }

  private static String firstKey(Reference path) {
    JsonValue key = path.keys().get(0);
    return key instanceof JsonString text ? text.value() : key.toString();
  }

  private static List<Shape> follow(
      Field field, List<Shape> shapes, String root, List<JsonValue> keys) {
    return shapes.stream().map(shape -> shape.follow(field, root, keys)).toList();
  }

  private static String describe(Graph.Read stray) {
    return stray.reader().equals(stray.target())
        ? "Step '%s' cannot read its own output, status or error through 'steps'."
            .formatted(stray.reader())
        : "Step '%s' reads step '%s', which is not among its ancestors. Add '%2$s' to its needs."
            .formatted(stray.reader(), stray.target());
  }
}
