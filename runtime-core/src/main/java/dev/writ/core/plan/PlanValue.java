package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.expr.Template;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Schema;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Plan;
import dev.writ.json.JsonObject;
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
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A compiled flow, with what the engine needs to run it. Immutable and thread-safe. A sub-flow is
 * one too: it has the root's {@link SharedParts}.
 */
public final class PlanValue implements Plan {
  private final JsonObject manifest;
  private final SharedParts shared;
  private final String name;
  private final Map<String, JsonValue> inputs;
  private final String digest;
  private final PolicyValue policy;
  private final Compiler.OnFailure onFailure;
  private final List<StepSpec> specs;
  private final Map<String, Schema> inputSchemas;
  private final Map<String, Schema> memory;
  private final Template outputs;
  private final Map<String, Template> outputTemplates;
  private volatile @Nullable Map<String, List<StepSpec>> users;
  private volatile @Nullable List<PlanValue> flows;
  private volatile @Nullable TrustInputs trust;

  /** From a flow in normal form. The function gives the sub-flows that it can use, by name. */
  PlanValue(Stored flow, SharedParts shared, String digest, Function<String, PlanValue> flows) {
    this.shared = shared;
    this.digest = digest;
    manifest = flow.json();
    name = flow.text("name");
    policy = PolicyValue.fromJson(flow.object("policy"));
    onFailure = flow.choice("onFailure", Compiler.OnFailure.STOP);
    specs = ordered(manifest.get("steps").asList(), flows);
    memory = flow.each("memory", Schema::trusted);
    inputs = flow.object("inputs").members();
    inputSchemas = mapValues(inputs, Schema::trusted);
    outputs = StepSpec.template(flow.object("outputs"));
    outputTemplates = flow.each("outputs", StepSpec::template);
  }

  @Override
  public String name() {
    return name;
  }

  /**
   * The host's code that an unfinished run needs, as {@link dev.writ.run.RunIndex#code()} names it.
   * Every commit asks for this, and the last step that uses a piece of code usually settles it.
   *
   * @param isUnfinished whether this flow's step with that id has yet to be executed to its end
   */
  public Set<String> code(Predicate<String> isUnfinished) {
    Map<String, List<StepSpec>> known = users;
    if (known == null) {
      known = findUsers();
      users = known;
    }
    Set<String> needed = new HashSet<>();
    known.forEach(
        (code, steps) -> {
          if (steps.stream().anyMatch(step -> step.isFinal() || isUnfinished.test(step.id()))) {
            needed.add(code);
          }
        });
    return needed;
  }

  /** The steps that need each piece of code, last first. The final one stands for the whole run. */
  private Map<String, List<StepSpec>> findUsers() {
    Map<String, List<StepSpec>> byName = new HashMap<>();
    BiConsumer<StepSpec, StepSpec> note =
        (user, part) ->
            neededBy(part)
                .forEach(
                    used -> byName.computeIfAbsent(used, unused -> new ArrayList<>()).add(user));
    note.accept(StepSpec.FINAL, StepSpec.FINAL);
    for (StepSpec spec : compensatesOnFailure() ? allSpecs() : List.<StepSpec>of()) {
      Optional.ofNullable(spec.compensate()).ifPresent(undo -> note.accept(StepSpec.FINAL, undo));
    }
    for (int i = specs.size() - 1; i >= 0; i--) {
      StepSpec spec = specs.get(i);
      (spec.flow() == null ? List.of(spec) : spec.flow().allSpecs())
          .forEach(part -> note.accept(spec, part));
    }
    Map<String, List<StepSpec>> byCode = new HashMap<>();
    byName.forEach(
        (used, steps) -> {
          if (signatures().containsKey(used) && !holdsAllOf(used)) {
            byCode.put(signature(used).code(), steps);
          }
        });
    return byCode;
  }

  /** Whether an agent or a rule is data in this plan, so that no host needs to have it. */
  private boolean holdsAllOf(String used) {
    Stored rules = shared.manifest.section("verification").section("rules");
    return agent(used).isPresent() || entry(rules, Signature.RULE, used).isPresent();
  }

  /** The entry that declares the agent with this step name, whether it was YAML or Java. */
  public Optional<JsonObject> agent(String used) {
    return Optional.ofNullable(signature(used).about().agent())
        .or(() -> declaredAgent(used).map(Stored::json));
  }

  /** The same, only if the manifest declares it. */
  Optional<Stored> declaredAgent(String used) {
    return entry(shared.manifest.section("agents"), Signature.AGENT, used);
  }

  /** Whether the manifest declares the model with this tool name. */
  public boolean declaresModel(String used) {
    return entry(shared.manifest.section("models"), Signature.MODEL, used).isPresent();
  }

  private static Optional<Stored> entry(Stored section, String prefix, String used) {
    return used.startsWith(prefix)
        ? section.part(used.substring(prefix.length()))
        : Optional.empty();
  }

  @Override
  public String digest() {
    return digest;
  }

  @Override
  public Map<String, JsonValue> inputs() {
    return inputs;
  }

  @Override
  public Map<String, JsonValue> context() {
    return RunContext.declaredBy(this);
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
    signatures().values().stream()
        .filter(Signature::isTool)
        .forEach(tool -> tools.put(tool.name(), String.valueOf(tool.kind())));
    return Collections.unmodifiableMap(tools);
  }

  @Override
  public Map<String, String> models() {
    Map<String, String> models = new TreeMap<>();
    for (Signature tool : signatures().values()) {
      if (tool.isModel()) {
        models.put(tool.name().substring(tool.name().indexOf(':') + 1), tool.about().model());
      }
    }
    return Collections.unmodifiableMap(models);
  }

  @Override
  public Budget budget() {
    return shared.budget;
  }

  @Override
  public PolicyValue policy() {
    return policy;
  }

  @Override
  public JsonObject toJson() {
    return shared.json;
  }

  /** How many steps may execute at once. */
  public int concurrency() {
    return shared.concurrency;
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

  public TrustInputs trust() {
    TrustInputs known = trust;
    if (known == null) {
      known = TrustInputs.of(this);
      trust = known;
    }
    return known;
  }

  /** This flow, and then the sub-flows that it uses, however indirectly. */
  public List<PlanValue> allFlows() {
    List<PlanValue> known = flows;
    if (known == null) {
      known =
          Stream.concat(
                  Stream.of(this),
                  allSpecs().stream().flatMap(spec -> Stream.ofNullable(spec.flow())))
              .distinct()
              .toList();
      flows = known;
    }
    return known;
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
    return onFailure == Compiler.OnFailure.COMPENSATE;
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
    return shared.signatures;
  }

  /**
   * The settings of a model or an expression rule that the host made in Java. Empty for anything
   * else, and in a plan that Writ 0.1.0 stored.
   */
  public Optional<JsonObject> hostSettings(String name) {
    return Optional.ofNullable(shared.hostSettings.get(name));
  }

  @Override
  public JsonObject bind(JsonObject given) {
    return Document.of("inputs of '" + name() + "'", given)
        .check(ErrorCode.INVALID_INPUT, this::bind);
  }

  private JsonObject bind(Field given) {
    for (Map.Entry<String, Field> input : given.members().entrySet()) {
      Schema schema = inputSchemas.get(input.getKey());
      Field field = input.getValue();
      if (schema == null) {
        field.unknown("input", input.getKey(), inputSchemas.keySet());
      } else {
        field.report("Does not fit the input's schema: ", schema.check(field.value()));
      }
    }
    JsonObject bound = withDefaults(given.value().asObject());
    inputs.keySet().stream()
        .filter(input -> bound.find(input).isEmpty())
        .forEach(input -> given.at(input).report("This input is required. Give it a value."));
    return bound;
  }

  /** The inputs with the default of each that was left out. Nothing is checked. */
  public JsonObject withDefaults(JsonObject given) {
    return withDefaults(inputs, given);
  }

  static JsonObject withDefaults(Map<String, JsonValue> schemas, JsonObject given) {
    Map<String, JsonValue> all = new HashMap<>(given.members());
    for (Map.Entry<String, JsonValue> input : schemas.entrySet()) {
      if (input.getValue() instanceof JsonObject schema) {
        schema.find("default").ifPresent(preset -> all.putIfAbsent(input.getKey(), preset));
      }
    }
    return JsonObject.of(all);
  }

  /** The tools that a step can call, given what it uses. */
  public List<String> toolsOf(String uses) {
    return onlyTools(Signature.reach(uses, signatures()));
  }

  /** The tools that a step and its rules can call. */
  public List<String> toolsOf(StepSpec step) {
    return onlyTools(neededBy(step));
  }

  private List<String> onlyTools(Set<String> names) {
    List<String> tools = new ArrayList<>(names);
    tools.removeIf(name -> !signature(name).isTool());
    return Collections.unmodifiableList(tools);
  }

  Signature signature(String used) {
    return requireNonNull(signatures().get(used), used);
  }

  /** The names of all the host's code that a step can run: tools, steps and rules. */
  public Set<String> neededBy(StepSpec step) {
    Set<String> needed = Signature.reach(step.uses(), signatures());
    for (String rule : verificationPolicy().rules(step)) {
      needed.addAll(Signature.reach(rule, signatures()));
    }
    return needed;
  }

  public VerificationPolicy verificationPolicy() {
    return shared.verification;
  }

  @Override
  public JsonObject verification() {
    return shared.verification.description();
  }

  /** The flow's contract. */
  public Optional<ContractValue> contract() {
    return shared.contract;
  }

  /**
   * The contracts of the agent or Java step that a step uses, and of those that it calls. Each
   * binds the whole step.
   */
  public List<ContractValue> contractsOf(StepSpec step) {
    List<ContractValue> contracts = new ArrayList<>();
    for (String used : Signature.reach(step.uses(), signatures())) {
      Optional.ofNullable(signature(used).about().contract()).ifPresent(contracts::add);
    }
    return contracts;
  }

  public Determinism determinism() {
    return shared.determinism;
  }

  public Lifecycle lifecycle() {
    return shared.lifecycle;
  }

  public Tolerances tolerances() {
    return shared.tolerances;
  }

  /** The digest that freezing a version holds it to. A change of state does not change it. */
  public String contentDigest() {
    return manifest.with("state", null).digest();
  }

  /** The manifest in normal form, for what compares, copies or compiles it as a document. */
  public JsonObject manifest() {
    return manifest;
  }

  /** The part of the manifest that another plan needs to call the same tools. */
  public JsonObject toolDeclarations() {
    Map<String, JsonValue> sections = new HashMap<>(manifest.members());
    sections.keySet().removeIf(key -> !Compiler.declaresTools(key));
    return JsonObject.of(sections);
  }

  private static List<StepSpec> ordered(List<JsonValue> steps, Function<String, PlanValue> flows) {
    Map<String, StepSpec> byId = new HashMap<>();
    Map<String, List<String>> needs = new LinkedHashMap<>();
    for (JsonValue step : steps) {
      StepSpec spec = StepSpec.of(new Stored(step), flows);
      byId.put(spec.id(), spec);
      needs.put(spec.id(), spec.needs());
    }
    List<String> order = new Graph(needs).order();
    if (order.size() != steps.size()) {
      throw Stored.damaged("its steps have no order");
    }
    return order.stream().map(id -> requireNonNull(byId.get(id))).toList();
  }

  /** A sorted, unmodifiable copy of a map, with what the function makes of each value. */
  public static <A, B> Map<String, B> mapValues(Map<String, A> map, Function<A, B> function) {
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
