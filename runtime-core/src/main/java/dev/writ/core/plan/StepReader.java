package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.plan.Targets.Target;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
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
  static final List<String> KEYS =
      List.of(
          "id",
          "needs",
          "uses",
          "with",
          "when",
          "timeout",
          "output",
          "join",
          "onFailure",
          "foreach",
          "matrix",
          "loop",
          "route",
          "retry",
          "compensate",
          "remember",
          "verify");

  private static final int MAX_ATTEMPTS = 100;
  private static final List<String> ONLY_FOR_CALLS = List.of("timeout", "retry", "compensate");
  private static final List<String> NOT_FOR_ROUTES =
      Stream.of(List.of("uses", "with", "output", "verify"), Repetition.KEYS, ONLY_FOR_CALLS)
          .flatMap(List::stream)
          .toList();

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
  private record Head(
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
    List<Head> heads =
        IntStream.range(0, steps.size())
            .mapToObj(i -> head(steps.get(i), ids.get(i).orElse(null)))
            .toList();
    List<JsonObject> normal = heads.stream().map(this::step).toList();
    Graph graph = graph();
    reads.checkOrder(graph);
    memory.checkOrder(graph);
    return normal;
  }

  /** How many steps those that were read can expand to. */
  long expanded() {
    return expanded;
  }

  private Graph graph() {
    Map<String, List<String>> needs = new LinkedHashMap<>();
    needsById.forEach((id, of) -> needs.put(id, List.copyOf(of)));
    Graph graph = new Graph(needs);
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

  private Head head(Field step, @Nullable String id) {
    Set<String> needs = new LinkedHashSet<>();
    step.items("needs").forEach(need -> need.oneOf("step", byId.keySet()).ifPresent(needs::add));
    boolean routes = step.find("route").isPresent();
    Target target = routes ? Target.untyped(StepSpec.ROUTE) : targets.of(step);
    Shape declared = Shape.of(step.get("output", JsonObject.EMPTY).value());
    Head head =
        new Head(
            step,
            id,
            needs,
            target,
            routes ? List.of(RouteReader.OUTPUT) : List.of(declared, target.output()));
    if (id != null) {
      needsById.put(id, needs);
      reads.declareStep(id, head.output());
    }
    return head;
  }

  private JsonObject step(Head head) {
    Field step = head.step();
    Reads.Site site = Reads.Site.of(head.id());
    Field remember = step.get("remember", JsonObject.EMPTY);
    memory.remember(remember, head.id());
    remember
        .members()
        .values()
        .forEach(value -> reads.templates(value, site.with("output", head.output())));
    return step.find("route")
        .map(route -> route(step, route, site))
        .orElseGet(() -> work(head, site))
        .with("id", head.id())
        .with("needs", head.needs().isEmpty() ? null : List.copyOf(head.needs()))
        .with("join", step.find("join").flatMap(join -> join(join, step)).orElse(null))
        .with("when", step.find("when").flatMap(when -> reads.condition(when, site)).orElse(null))
        .with(
            "onFailure",
            step.find("onFailure")
                .flatMap(f -> Compiler.choice(f, "stop", "continue"))
                .orElse(null))
        .with("remember", Compiler.unlessEmpty(remember.value()));
  }

  private static Optional<String> join(Field field, Field step) {
    Optional<String> join = Compiler.choice(field, "all", "any", "always");
    if (join.isPresent()
        && step.find("needs")
            .filter(needs -> !needs.value().equals(JsonArray.of(List.of())))
            .isEmpty()) {
      field.report(
          "This step has no needs, so it has nothing to join. List the steps that it follows.");
    }
    return join;
  }

  private JsonObject route(Field step, Field route, Reads.Site site) {
    refuse(
        step,
        NOT_FOR_ROUTES,
        "A route only chooses among steps, so it takes no '%s'. Put that on another step.");
    expanded = Tally.plus(expanded, 1);
    return Json.object().with("route", new RouteReader(reads, needsById).read(route, site));
  }

  /** The keys of a step that uses something. */
  private JsonObject work(Head head, Reads.Site whole) {
    Field step = head.step();
    Target target = head.target();
    Repetition repetition = Repetition.read(step, reads, whole, head.pass());
    step.find("output").ifPresent(schemas::check);
    JsonObject normal =
        repetition
            .normal()
            .with("uses", target.name())
            .with("with", Compiler.unlessEmpty(input(step, target, repetition.site())))
            .with("output", Compiler.unlessEmpty(step.get("output", JsonObject.EMPTY).value()));
    if (target.isInternal() && !Set.of(StepSpec.VALUE, StepSpec.SIGNAL).contains(target.name())) {
      refuse(
          step,
          List.of("verify"),
          "This step takes no '%s'. Put it on a step that calls something, or on a 'value' step that reads this one.");
    } else {
      List<String> verify = verification.ofStep(step);
      normal = normal.with("verify", verify.isEmpty() ? null : verify);
    }
    if (target.isInternal()) {
      refuse(
          step,
          ONLY_FOR_CALLS,
          "Only a step that uses a tool, a Java step or an agent takes '%s'. Remove it, or move it to such a step.");
    } else {
      normal =
          normal
              .with("timeout", step.find("timeout").flatMap(BuiltIns::duration).orElse(null))
              .with("retry", step.find("retry").map(StepReader::retry).orElse(null))
              .with(
                  "compensate",
                  step.find("compensate")
                      .map(f -> inverse(f, head, repetition.site()))
                      .orElse(null));
    }
    long attempts =
        normal.find("retry").map(retry -> retry.asObject().get("attempts").asLong()).orElse(1L);
    expanded = Tally.plus(expanded, Tally.times(repetition.passes(), attempts + target.steps()));
    return normal;
  }

  private JsonValue input(Field user, Target target, Reads.Site site) {
    Field with = user.get("with", JsonObject.EMPTY);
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

  private JsonObject inverse(Field field, Head head, Reads.Site pass) {
    field.allow(List.of("uses", "with"));
    Target target = targets.of(field);
    if (target.isInternal()) {
      field
          .get("uses", JsonNull.NULL)
          .expected("a tool, a Java step or an agent that undoes the step");
      target = Target.UNKNOWN;
    }
    Reads.Site site =
        pass.withoutMemory()
            .with("input", List.of(head.target().input()))
            .with("output", head.pass());
    return Json.object()
        .with("uses", target.name())
        .with("with", Compiler.unlessEmpty(input(field, target, site)));
  }

  private static JsonObject retry(Field field) {
    field.allow(List.of("attempts", "backoff", "maxBackoff"));
    int attempts = field.require("attempts").flatMap(f -> f.whole(2, MAX_ATTEMPTS)).orElse(1);
    Duration backoff =
        field.find("backoff").flatMap(Durations::read).orElse(StepSpec.Retry.BACKOFF);
    Duration preset = StepSpec.Retry.presetMax(backoff);
    Duration most = field.find("maxBackoff").flatMap(Durations::read).orElse(preset);
    if (most.compareTo(backoff) < 0) {
      field
          .get("maxBackoff", JsonNull.NULL)
          .expected("at least the backoff of " + Durations.format(backoff));
    }
    return Json.object()
        .with("attempts", attempts)
        .with("backoff", backoff.equals(StepSpec.Retry.BACKOFF) ? null : Durations.format(backoff))
        .with("maxBackoff", most.equals(preset) ? null : Durations.format(most));
  }

  private static void refuse(Field step, List<String> keys, String message) {
    keys.stream()
        .filter(key -> step.find(key).isPresent())
        .forEach(key -> step.key(key).report(message.formatted(key)));
  }
}
