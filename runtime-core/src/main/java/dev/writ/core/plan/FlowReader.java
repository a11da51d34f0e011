package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.json.Schema;
import dev.writ.core.policy.PolicyReader;
import dev.writ.flow.Limits;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Checks the root flow and its sub-flows, each after those that it uses, so that a caller knows
 * their types and sizes and nothing recurses along a chain of uses.
 */
final class FlowReader {
  private final Map<String, Signature> registered;
  private final SchemaChecker schemas;
  private final Limits limits;
  private final VerificationReader verification;

  private final Map<String, Map<String, Field>> callees = new LinkedHashMap<>();
  private final Map<String, CompiledFlow> compiled = new HashMap<>();

  /** The context that the root declares, which every sub-flow may read. */
  private Map<String, Schema> inherited = Map.of();

  FlowReader(
      Map<String, Signature> registered,
      SchemaChecker schemas,
      Limits limits,
      VerificationReader verification) {
    this.verification = verification;
    this.registered = registered;
    this.schemas = schemas;
    this.limits = limits;
  }

  /** The normal form of what every flow has, with the sub-flows inline. */
  JsonObject read(DeclaredFlow root) {
    inherited = schemas.named(root.body().orElseThrow().section(RunContext.KEY));
    Map<String, DeclaredFlow> flows = new LinkedHashMap<>();
    root.all().forEach(flow -> flows.put(flow.path(), flow));
    flows.forEach((path, flow) -> callees.put(path, flow.callees()));
    for (String path : order()) {
      DeclaredFlow flow = requireNonNull(flows.get(path));
      flow.body().ifPresent(body -> compiled.put(path, compile(flow, body)));
    }
    return assemble(root);
  }

  /** The flows that a run can enter. One that is declared and never used needs no authority. */
  List<CompiledFlow> reachedFrom(DeclaredFlow root) {
    List<String> reached = new ArrayList<>(List.of(root.path()));
    Set<String> seen = new HashSet<>(reached);
    for (int i = 0; i < reached.size(); i++) {
      calleesOf(reached.get(i)).keySet().stream().filter(seen::add).forEach(reached::add);
    }
    return reached.stream().map(compiled::get).filter(Objects::nonNull).toList();
  }

  /** Flows that recursion leaves without an order come last, so that they are still checked. */
  private Set<String> order() {
    Graph graph = new Graph(PlanValue.mapValues(callees, Map::keySet));
    for (List<String> cycle : graph.cycles()) {
      requireNonNull(calleesOf(cycle.get(cycle.size() - 1)).get(cycle.get(0)))
          .report(
              "These flows use each other in a cycle: %s -> %s. A flow cannot be recursive: use a loop."
                  .formatted(Names.brief(String.join(" -> ", cycle)), cycle.get(0)));
    }
    Set<String> order = new LinkedHashSet<>(graph.order());
    checkDepth(order);
    order.addAll(callees.keySet());
    return order;
  }

  private void checkDepth(Set<String> order) {
    Map<String, Integer> depths = new HashMap<>();
    for (String path : order) {
      depths.put(path, 1);
      for (Map.Entry<String, Field> callee : calleesOf(path).entrySet()) {
        int below = requireNonNull(depths.get(callee.getKey()));
        depths.merge(path, below + 1, Math::max);
        if (below == limits.nesting()) {
          Field uses = callee.getValue();
          uses.exceeds(
              "Flows use each other more than %s deep. Flatten them, or raise the limit nesting."
                  .formatted(limits.nesting()));
        }
      }
    }
  }

  private Map<String, Field> calleesOf(String path) {
    return requireNonNull(callees.get(path));
  }

  private JsonObject assemble(DeclaredFlow flow) {
    CompiledFlow body = compiled.get(flow.path());
    Map<String, JsonObject> flows = PlanValue.mapValues(flow.flows(), this::assemble);
    return body == null
        ? JsonObject.EMPTY
        : body.normal().with("flows", flows.isEmpty() ? null : flows);
  }

  private CompiledFlow compile(DeclaredFlow flow, Field body) {
    Field inputSection = body.section("inputs");
    Field memorySection = body.section("memory");
    Field outputSection = body.section("outputs");
    Map<String, Schema> inputs = schemas.named(inputSection);
    Memory memory = new Memory(schemas.named(memorySection));
    Map<String, Schema> context = new HashMap<>(inherited);
    if (!flow.path().isEmpty()) {
      context.putAll(schemas.named(body.section(RunContext.KEY)));
    }
    Reads reads = new Reads(limits.nesting(), inputs, context, memory);
    PolicyReader policies =
        new PolicyReader(
            limits.nesting(), new PolicyNames(registered, reads, flow.path().isEmpty()));
    Targets targets = new Targets(registered, flow, compiled);
    StepReader steps = new StepReader(targets, reads, memory, schemas, verification);
    List<JsonObject> normalSteps =
        steps.read(body.require("steps").map(FlowReader::steps).orElse(List.of()));
    Map<String, Shape> outputs =
        PlanValue.mapValues(
            Compiler.named(outputSection), output -> reads.shapeOf(output, Reads.Site.of(null)));
    NormalForm normal =
        new NormalForm(body)
            .optional("version", VersionReader::read)
            .optional("description", text -> text.text().filter(words -> !words.isEmpty()))
            .unlessEmpty("inputs", inputSection.value())
            .unlessEmpty(RunContext.KEY, body.section(RunContext.KEY).value())
            .unlessEmpty("memory", memorySection.value())
            .unlessEmpty("policy", policies.read(body.section("policy")))
            .put("steps", normalSteps)
            .unlessEmpty("outputs", outputSection.value());
    return new CompiledFlow(
        normal.toJson(),
        inputs,
        input(inputs, inputSection),
        Shape.object(outputs, List.of()),
        withinLimit(steps.expanded(), body),
        targets.calls(),
        normalSteps.stream().anyMatch(step -> step.find("compensate").isPresent()));
  }

  private static Shape input(Map<String, Schema> inputs, Field section) {
    return Shape.object(
        PlanValue.mapValues(inputs, schema -> Shape.of(schema.document())),
        inputs.keySet().stream()
            .filter(name -> !section.at(name).has("default"))
            .sorted()
            .toList());
  }

  /** A flow that is too large counts as nothing, so that its callers are not blamed as well. */
  private long withinLimit(long steps, Field body) {
    if (steps <= limits.steps()) {
      return steps;
    }
    body.at("steps")
        .exceeds(
            "With every pass, attempt and sub-flow, the flow can take %s steps, and at most %s are allowed. Lower its bounds, or raise the limit steps."
                .formatted(steps == Long.MAX_VALUE ? "over 10^18" : steps, limits.steps()));
    return 0;
  }

  private static List<Field> steps(Field field) {
    List<Field> steps = field.items();
    if (steps.isEmpty() && field.value() instanceof JsonArray) {
      field.expected("at least one step");
    }
    return steps;
  }
}
