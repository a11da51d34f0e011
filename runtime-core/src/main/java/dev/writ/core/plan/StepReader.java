package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks a manifest's steps, one at a time and then as a graph, and gives their normal form. */
final class StepReader {
  static final List<String> KEYS =
      List.of("id", "needs", "uses", "with", "when", "timeout", "output");
  static final List<String> ASSERT_KEYS = List.of("that", "message");

  private final Map<String, Signature> registered;
  private final Set<String> usable = new HashSet<>(StepSpec.BUILT_IN);
  private final Reads reads;
  private final SchemaChecker schemas;
  private final Map<String, Field> byId = new LinkedHashMap<>();
  private final Map<String, List<String>> needsById = new LinkedHashMap<>();

  StepReader(Map<String, Signature> registered, Reads reads, SchemaChecker schemas) {
    this.registered = registered;
    this.reads = reads;
    this.schemas = schemas;
    usable.addAll(registered.keySet());
  }

  /** The steps in normal form, in the order of declaration. */
  List<JsonObject> read(List<Field> steps) {
    List<Optional<String>> ids = steps.stream().map(this::declare).toList();
    return IntStream.range(0, steps.size())
        .mapToObj(i -> step(steps.get(i), ids.get(i).orElse(null)))
        .toList();
  }

  /** The graph of the steps that were read. Its cycles are reported. */
  Graph graph() {
    Graph graph = new Graph(needsById);
    for (List<String> cycle : graph.cycles()) {
      String first = cycle.get(0);
      requireNonNull(byId.get(first))
          .get("needs", JsonNull.NULL)
          .report(
              "These steps need each other in a cycle: %s -> %s. Remove one of the needs."
                  .formatted(Names.brief(String.join(" -> ", cycle)), first));
    }
    return graph;
  }

  /** The step's id, unless it is missing, malformed or taken. */
  private Optional<String> declare(Field step) {
    step.allow(KEYS);
    Optional<String> id = step.require("id").flatMap(Compiler::identifier);
    if (id.isPresent() && byId.putIfAbsent(id.get(), step) != null) {
      step.get("id", JsonNull.NULL)
          .report("An earlier step has the id '" + id.get() + "'. Give each step its own.");
      return Optional.empty();
    }
    return id;
  }

  private JsonObject step(Field step, @Nullable String id) {
    List<String> needs = needs(step);
    Optional<String> uses =
        step.require("uses").flatMap(field -> field.oneOf("tool or step", usable));
    Optional<Signature> signature =
        uses.filter(name -> !StepSpec.BUILT_IN.contains(name)).map(registered::get);
    Field written = step.get("with", JsonObject.EMPTY);
    JsonValue with = written.value();
    if (uses.equals(Optional.of(StepSpec.ASSERT))) {
      with = assertion(written, id);
    } else {
      reads.templates(written, id);
      signature.ifPresent(tool -> Shape.of(tool.input().document()).checkValue(written));
    }
    step.find("output").ifPresent(schemas::check);
    JsonValue output = step.get("output", JsonObject.EMPTY).value();
    if (id != null) {
      needsById.put(id, needs);
      JsonValue promised = signature.map(tool -> tool.output().document()).orElse(JsonObject.EMPTY);
      reads.declareStep(id, List.of(output, promised));
    }
    return Json.object()
        .with("id", id)
        .with("needs", needs.isEmpty() ? null : needs)
        .with("uses", uses.orElse(null))
        .with("with", Compiler.unlessEmpty(with))
        .with("when", step.find("when").flatMap(when -> reads.condition(when, id)).orElse(null))
        .with(
            "timeout",
            step.find("timeout").flatMap(Durations::read).map(Durations::format).orElse(null))
        .with("output", Compiler.unlessEmpty(output));
  }

  private List<String> needs(Field step) {
    return step.items("needs").stream()
        .flatMap(need -> need.oneOf("step", byId.keySet()).stream())
        .distinct()
        .toList();
  }

  private JsonObject assertion(Field with, @Nullable String id) {
    with.allow(ASSERT_KEYS);
    with.find("message").ifPresent(message -> reads.templates(message, id));
    return Json.object()
        .with("that", with.require("that").flatMap(that -> reads.condition(that, id)).orElse(null))
        .with("message", with.find("message").flatMap(Field::text).orElse(null));
  }
}
