package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Template;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Schema;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Plan;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A compiled flow, with what the engine needs to run it. Immutable and thread-safe. A sub-flow is
 * one too: it has the root's signatures, stored form, budget, concurrency, models and agents.
 */
public final class PlanValue implements Plan {
  private final JsonObject manifest;
  private final Map<String, Signature> signatures;
  private final JsonObject json;
  private final String digest;
  private final PolicyValue policy;
  private final List<StepSpec> specs;
  private final Map<String, Schema> inputSchemas;
  private final Map<String, Schema> memory;
  private final Template outputs;
  private final Map<String, Template> outputTemplates;
  private final Optional<ContractValue> contract;
  private volatile @Nullable JsonObject verification;

  /** From a flow in normal form. The function gives the sub-flows that it can use, by name. */
  PlanValue(
      JsonObject manifest, Linker.Root root, String digest, Function<String, PlanValue> flows) {
    this.manifest = manifest;
    this.digest = digest;
    signatures = root.signatures();
    json = root.json();
    policy = PolicyValue.fromJson(section("policy"));
    contract = contractIn(manifest);
    specs = ordered(manifest.get("steps").asList(), flows);
    memory = mapValues(section("memory").members(), Schema::trusted);
    inputSchemas = mapValues(section("inputs").members(), Schema::trusted);
    outputs = Template.parse(section("outputs"), Expression.MAX_NESTING);
    outputTemplates =
        mapValues(section("outputs").members(), v -> Template.parse(v, Expression.MAX_NESTING));
  }

  @Override
  public String name() {
    return manifest.get("name").asText();
  }

  @Override
  public String digest() {
    return digest;
  }

  @Override
  public Map<String, JsonValue> inputs() {
    return section("inputs").members();
  }

  @Override
  public List<Node> steps() {
    return StepNode.of(this, List.of());
  }

  @Override
  public WorstCase worstCase() {
    return Tally.of(this);
  }

  @Override
  public Map<String, String> tools() {
    Map<String, String> tools = new TreeMap<>();
    signatures.values().stream()
        .filter(Signature::isTool)
        .forEach(tool -> tools.put(tool.name(), String.valueOf(tool.kind())));
    return Collections.unmodifiableMap(tools);
  }

  @Override
  public Map<String, String> models() {
    Map<String, String> models = new TreeMap<>();
    signatures.values().stream()
        .filter(Signature::isModel)
        .forEach(
            model ->
                models.put(
                    model.name().substring(model.name().indexOf(':') + 1), model.about().model()));
    return Collections.unmodifiableMap(models);
  }

  @Override
  public Budget budget() {
    Budget budget = Budget.unlimited();
    for (Map.Entry<String, JsonValue> limit : section("budget").members().entrySet()) {
      budget =
          limit.getValue() instanceof JsonString time
              ? budget.time(Durations.parse(time.value()))
              : budget.limit(limit.getKey(), limit.getValue().asNumber());
    }
    return budget;
  }

  @Override
  public PolicyValue policy() {
    return policy;
  }

  @Override
  public JsonObject toJson() {
    return json;
  }

  /** How many steps may execute at once. */
  public int concurrency() {
    return manifest.find("concurrency").map(steps -> steps.asNumber().intValue()).orElse(1);
  }

  /** Each step after those that it needs, and otherwise as early as it was declared. */
  public List<StepSpec> specs() {
    return specs;
  }

  /**
   * Every spec of this flow and of the sub-flows that it uses, with their inverses, each once; and
   * the final one, if it has rules.
   */
  public List<StepSpec> allSpecs() {
    List<StepSpec> all = new ArrayList<>();
    collect(all, new HashSet<>());
    if (!verificationPolicy().rules(StepSpec.FINAL).isEmpty()) {
      all.add(StepSpec.FINAL);
    }
    return Collections.unmodifiableList(all);
  }

  private void collect(List<StepSpec> all, Set<PlanValue> seen) {
    for (StepSpec spec : specs) {
      all.add(spec);
      if (spec.compensate() != null) {
        all.add(spec.compensate());
      }
      if (spec.flow() != null && seen.add(spec.flow())) {
        spec.flow().collect(all, seen);
      }
    }
  }

  /** The schema of each key of this flow's working memory. */
  public Map<String, Schema> memory() {
    return memory;
  }

  /** Whether a failed run goes on to run its steps' inverses. */
  public boolean compensatesOnFailure() {
    return manifest.find("onFailure").isPresent();
  }

  /** All the outputs, which render to one object. */
  public Template outputs() {
    return outputs;
  }

  /** Each output on its own, by name. */
  public Map<String, Template> outputTemplates() {
    return outputTemplates;
  }

  /** The tools and Java steps that the plan uses, with the tools of those steps. */
  public Map<String, Signature> signatures() {
    return signatures;
  }

  /**
   * The settings of a model or an expression rule that the host made in Java. Empty for anything
   * else, and in a plan that Writ 0.1.0 stored.
   */
  public Optional<JsonObject> hostSettings(String name) {
    return json.find("settings").flatMap(all -> all.asObject().find(name)).map(JsonValue::asObject);
  }

  @Override
  public JsonObject bind(JsonObject given) {
    return Document.of("inputs of '" + name() + "'", given)
        .check(ErrorCode.INVALID_INPUT, this::bind);
  }

  private JsonObject bind(Field given) {
    Map<String, JsonValue> bound = new HashMap<>(given.value().asObject().members());
    for (Map.Entry<String, Field> input : given.members().entrySet()) {
      Schema schema = inputSchemas.get(input.getKey());
      Field field = input.getValue();
      if (schema == null) {
        field.unknown("input", input.getKey(), inputSchemas.keySet());
      } else {
        field.report("Does not fit the input's schema: ", schema.check(field.value()));
      }
    }
    for (Map.Entry<String, JsonValue> input : inputs().entrySet()) {
      JsonValue preset =
          input.getValue() instanceof JsonObject schema ? schema.members().get("default") : null;
      if (preset != null) {
        bound.putIfAbsent(input.getKey(), preset);
      } else if (!bound.containsKey(input.getKey())) {
        given.get(input.getKey(), JsonNull.NULL).report("This input is required. Give it a value.");
      }
    }
    return JsonObject.of(bound);
  }

  /** The tools that a step can call, given what it uses. */
  public List<String> toolsOf(String uses) {
    return onlyTools(Signature.reach(uses, signatures));
  }

  /** The tools that a step and its rules can call. */
  public List<String> toolsOf(StepSpec step) {
    return onlyTools(neededBy(step));
  }

  private List<String> onlyTools(Set<String> names) {
    return names.stream()
        .filter(name -> requireNonNull(signatures.get(name), name).isTool())
        .toList();
  }

  /** The names of all the host's code that a step can run: tools, steps and rules. */
  public Set<String> neededBy(StepSpec step) {
    Set<String> needed = Signature.reach(step.uses(), signatures);
    verificationPolicy()
        .rules(step)
        .forEach(rule -> needed.addAll(Signature.reach(rule, signatures)));
    return needed;
  }

  public VerificationPolicy verificationPolicy() {
    return new VerificationPolicy(section("verification"), signatures);
  }

  @Override
  public JsonObject verification() {
    JsonObject described = verification;
    if (described == null) {
      described = verificationPolicy().describe();
      verification = described;
    }
    return described;
  }

  /** The flow's contract. */
  public Optional<ContractValue> contract() {
    return contract;
  }

  /**
   * The contracts of the agent or Java step that a step uses, and of those that it calls. Each
   * binds the whole step.
   */
  public List<ContractValue> contractsOf(StepSpec step) {
    return Signature.reach(step.uses(), signatures).stream()
        .flatMap(name -> contractIn(requireNonNull(signatures.get(name)).about().traits()).stream())
        .toList();
  }

  private static Optional<ContractValue> contractIn(JsonObject holder) {
    return holder.find("contract").map(JsonValue::asObject).map(ContractValue::fromJson);
  }

  public Determinism determinism() {
    return Determinism.of(manifest);
  }

  /** The manifest in normal form. */
  public JsonObject manifest() {
    return manifest;
  }

  /** A top-level mapping of the manifest, which is empty if it was left out. */
  public JsonObject section(String key) {
    return manifest.find(key).orElse(JsonObject.EMPTY).asObject();
  }

  private static List<StepSpec> ordered(List<JsonValue> steps, Function<String, PlanValue> flows) {
    Map<String, StepSpec> byId = new HashMap<>();
    Map<String, List<String>> needs = new LinkedHashMap<>();
    for (JsonValue step : steps) {
      StepSpec spec = StepSpec.fromJson(step.asObject(), flows);
      byId.put(spec.id(), spec);
      needs.put(spec.id(), spec.needs());
    }
    List<String> order = new Graph(needs).order();
    if (order.size() != steps.size()) {
      throw Linker.damaged("its steps have no order");
    }
    return order.stream().map(id -> requireNonNull(byId.get(id))).toList();
  }

  static <A, B> Map<String, B> mapValues(Map<String, A> map, Function<A, B> function) {
    Map<String, B> result = new TreeMap<>();
    map.forEach((key, value) -> result.put(key, function.apply(value)));
    return Collections.unmodifiableMap(result);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlanValue that && digest.equals(that.digest);
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }

  @Override
  public String toString() {
    return name() + " " + digest;
  }
}
