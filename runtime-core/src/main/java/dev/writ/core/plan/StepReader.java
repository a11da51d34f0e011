package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.plan.Targets.Target;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks one flow's steps, one at a time and then as a graph, and gives their normal form. */
final class StepReader {

  private static final int MAX_ATTEMPTS = 100;
  private static final List<String> ONLY_FOR_CALLS = List.of("timeout", "retry", "compensate");
  private static final List<String> NOT_FOR_ROUTES =
      Stream.of(List.of("uses", "with", "output", "verify"), Repetition.KEYS, ONLY_FOR_CALLS)
          .flatMap(List::stream)
          .toList();
  static final List<String> KEYS =
      Compiler.concat(
          NOT_FOR_ROUTES, List.of("id", "needs", "join", "when", "onFailure", "remember", "route"));

  private final Targets targets;
  private final Reads reads;
  private final Memory memory;
  private final SchemaChecker schemas;
  private final VerificationReader verification;
  private final Map<String, Field> byId = new LinkedHashMap<>();
  private final Map<String, Set<String>> needsById = new LinkedHashMap<>();
  private long expanded;

  /**
   * What other steps can know of a step.
   *
   * @param id null if it is missing, malformed or taken
   * @param pass the shapes that the output of one pass fits
   */
  private record Outline(
      Field step, @Nullable String id, Set<String> needs, Target target, List<Shape> pass) {
    List<Shape> output() {
      return Repetition.givesList(step) ? pass.stream().map(Shape::list).toList() : pass;
    }
  }

  StepReader(
      Targets targets,
      Reads reads,
      Memory memory,
      SchemaChecker schemas,
      VerificationReader verification) {
    this.verification = verification;
    this.targets = targets;
    this.reads = reads;
    this.memory = memory;
    this.schemas = schemas;
  }

  /** The steps in normal form, in the order of declaration. */
  List<JsonObject> read(List<Field> steps) {
    List<Optional<String>> ids = steps.stream().map(this::declare).toList();
    List<Outline> outlines =
        IntStream.range(0, steps.size())
            .mapToObj(i -> outline(steps.get(i), ids.get(i).orElse(null)))
            .toList();
    List<JsonObject> normal = outlines.stream().map(this::step).toList();
    Graph graph = graph();
    graph.check(reads.ofSteps());
    graph.check(memory.orders(graph));
    return normal;
  }

  /** How many steps those that were read can expand to. */
  long expanded() {
    return expanded;
  }

  private Graph graph() {
    Graph graph = new Graph(needsById);
    for (List<String> cycle : graph.cycles()) {
      Field needs = requireNonNull(byId.get(cycle.get(0))).at("needs");
      needs.report(
          "These steps need each other in a cycle: %s -> %s. Remove one of the needs."
              .formatted(Names.brief(String.join(" -> ", cycle)), cycle.get(0)));
    }
    return graph;
  }

  /** The step's id, unless it is missing, malformed or taken. */
  private Optional<String> declare(Field step) {
    step.allow(KEYS);
    Optional<String> id = step.require("id").flatMap(Compiler::identifier);
    if (id.isPresent() && byId.putIfAbsent(id.get(), step) != null) {
      step.reportOn("id", "An earlier step has the id '" + id.get() + "'. Give each step its own.");
      return Optional.empty();
    }
    return id;
  }

  private Outline outline(Field step, @Nullable String id) {
    Set<String> needs =
        new LinkedHashSet<>(step.items("needs", need -> need.oneOf("step", byId.keySet())));
    boolean routes = step.has("route");
    Target target = routes ? Target.untyped(StepSpec.ROUTE) : targets.of(step);
    Shape declared = Shape.of(step.section("output").value());
    List<Shape> pass = routes ? List.of(RouteReader.OUTPUT) : List.of(declared, target.output());
    Outline outline = new Outline(step, id, needs, target, pass);
    if (id != null) {
      needsById.put(id, needs);
      reads.declareStep(id, outline.output());
    }
    return outline;
  }

  private JsonObject step(Outline outline) {
    Field step = outline.step();
    Reads.Site site = Reads.Site.of(outline.id());
    Field remember = step.section("remember");
    memory.remember(remember, outline.id());
    Reads.Site afterwards = site.with("output", outline.output());
    remember.members().values().forEach(value -> reads.templates(value, afterwards));
    NormalForm normal = new NormalForm(step).put("id", outline.id());
    if (step.has("route")) {
      refuse(
          step,
          NOT_FOR_ROUTES,
          "A route only chooses among steps, so it takes no '%s'. Put that on another step.");
      expanded = Tally.plus(expanded, 1);
      normal.optional("route", route -> new RouteReader(reads, needsById).read(route, site));
    } else {
      work(outline, site, normal);
    }
    JsonValue none = JsonArray.of(List.of());
    if (normal.choice("join", StepSpec.Join.ALL) != StepSpec.Join.ALL
        && step.get("needs", none).value().equals(none)) {
      step.reportOn(
          "join",
          "This step has no needs, so it has nothing to join. List the steps that it follows.");
    }
    normal.optional("when", when -> reads.condition(when, site));
    normal.choice("onFailure", StepSpec.OnFailure.STOP);
    return normal
        .unlessEmpty("needs", List.copyOf(outline.needs()))
        .unlessEmpty("remember", remember.value())
        .toJson();
  }

  /** Adds the keys of a step that uses something. */
  private void work(Outline outline, Reads.Site whole, NormalForm normal) {
    Field step = outline.step();
    Target target = outline.target();
    Repetition repetition = Repetition.read(step, reads, whole, outline.pass());
    step.find("output").ifPresent(schemas::check);
    normal
        .putAll(repetition.normal())
        .put("uses", target.name())
        .unlessEmpty("with", input(step, target, repetition.site()))
        .unlessEmpty("output", step.section("output").value());
    if (target.isInternal() && !Set.of(StepSpec.VALUE, StepSpec.SIGNAL).contains(target.name())) {
      refuse(
          step,
          List.of("verify"),
          "This step takes no '%s'. Put it on a step that calls something, or on a 'value' step that reads this one.");
    } else {
      normal.unlessEmpty("verify", verification.ofStep(step));
    }
    if (target.isInternal()) {
      refuse(
          step,
          ONLY_FOR_CALLS,
          "Only a step that uses a tool, a Java step or an agent takes '%s'. Remove it, or move it to such a step.");
    } else {
      normal
          .optional("timeout", BuiltIns::duration)
          .optional("retry", StepReader::retry)
          .optional("compensate", inverse -> inverse(inverse, outline, repetition.site()));
    }
    int attempts = new Stored(normal.toJson()).section("retry").findCount("attempts").orElse(1);
    expanded = Tally.plus(expanded, Tally.times(repetition.passes(), attempts + target.steps()));
  }

  private JsonValue input(Field user, Target target, Reads.Site site) {
    Field with = user.section("with");
    return switch (target.name()) {
      case StepSpec.ASSERT -> BuiltIns.assertion(with, reads, site);
      case StepSpec.SLEEP -> BuiltIns.sleep(with, reads, site);
      case StepSpec.SIGNAL -> BuiltIns.signal(with, reads, site);
      default -> {
        reads.templates(with, site);
        target.checkInput(with);
        yield with.value();
      }
    };
  }

  private JsonObject inverse(Field field, Outline outline, Reads.Site pass) {
    NormalForm normal = NormalForm.of(field, "uses", "with");
    Target target = targets.of(field);
    if (target.isInternal()) {
      field.at("uses").expected("a tool, a Java step or an agent that undoes the step");
      target = Target.UNKNOWN;
    }
    Reads.Site site =
        pass.withoutMemory()
            .with("input", List.of(outline.target().input()))
            .with("output", outline.pass());
    return normal
        .put("uses", target.name())
        .unlessEmpty("with", input(field, target, site))
        .toJson();
  }

  private static JsonObject retry(Field field) {
    field.allow("attempts", "backoff", "maxBackoff");
    int attempts = field.require("attempts").flatMap(f -> f.whole(2, MAX_ATTEMPTS)).orElse(1);
    Duration backoff = field.find("backoff", Durations::read).orElse(StepSpec.Retry.BACKOFF);
    Duration preset = StepSpec.Retry.presetMax(backoff);
    Duration most = field.find("maxBackoff", Durations::read).orElse(preset);
    if (most.compareTo(backoff) < 0) {
      field.at("maxBackoff").expected("at least the backoff of " + Durations.format(backoff));
    }
    return Json.object()
        .with("attempts", attempts)
        .with("backoff", backoff.equals(StepSpec.Retry.BACKOFF) ? null : Durations.format(backoff))
        .with("maxBackoff", most.equals(preset) ? null : Durations.format(most));
  }

  private static void refuse(Field step, List<String> keys, String message) {
    keys.stream().filter(step::has).forEach(key -> step.key(key).report(message.formatted(key)));
  }
}
