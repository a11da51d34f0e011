package dev.writ.core.plan;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Change;
import dev.writ.core.json.Schema;
import dev.writ.core.json.SchemaChanges;
import dev.writ.core.policy.Tracing;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.tool.EffectKind;
import dev.writ.tool.ToolDescription;
import dev.writ.verify.Rule;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a run pins about a tool or a Java step: everything but its code.
 *
 * @param kind of a tool; null for a Java step
 * @param asks whether the tool has an {@code askWhen} condition
 * @param tools the names of the tools that a Java step may call
 */
public record Signature(
    String name,
    @Nullable EffectKind kind,
    String version,
    Schema input,
    Schema output,
    List<String> actions,
    boolean asks,
    List<String> tools,
    About about) {
  /**
   * What describes a tool without binding a run to it.
   *
   * @param model the id of a model at its provider, or the empty string for any other tool
   * @param spends the counters that it reserves. They are the registered tool's, and not stored.
   * @param rule null unless it is a verification rule
   * @param contract that of a Java step or an agent
   * @param agent for an agent that was made in Java, the manifest's entry that would declare it.
   *     Writ 0.1.0 stored none.
   * @param tracing what a tool says about trust
   */
  public record About(
      String description,
      String model,
      Set<String> spends,
      @Nullable RuleTraits rule,
      @Nullable ContractValue contract,
      @Nullable JsonObject agent,
      Tracing tracing) {

    /** Of what says nothing about trust. */
    public About(
        String description,
        String model,
        Set<String> spends,
        @Nullable RuleTraits rule,
        @Nullable ContractValue contract,
        @Nullable JsonObject agent) {
      this(description, model, spends, rule, contract, agent, Tracing.NONE);
    }

    /** The rule and the contract as they are stored. */
    public JsonObject traits() {
      return Json.object()
          .with("rule", rule == null ? null : rule.toJson())
          .with("contract", contract);
    }
  }

  /** The settings of a verification rule. */
  public record RuleTraits(
      Rule.Category category, int cost, Rule.Randomness randomness, Verification.Phase phase) {
    static RuleTraits of(Stored rule) {
      return new RuleTraits(
          rule.choice("category", Rule.Category.STRUCTURAL),
          rule.count("cost"),
          rule.choice("randomness", Rule.Randomness.DETERMINISTIC),
          rule.choice("phase", Verification.Phase.AFTER));
    }

    public JsonObject toJson() {
      return Json.object()
          .with("category", category.toString())
          .with("cost", cost)
          .with("randomness", randomness.toString())
          .with("phase", phase.toString());
    }
  }

  /** What comes before a verification rule's id in its name. */
  public static final String RULE = "rule:";

  /** What comes before an agent's name. */
  public static final String AGENT = "agent:";

  /** What comes before a model's name. */
  public static final String MODEL = "model:";

  public boolean isRule() {
    return about.rule() != null;
  }

  /** The name, if it has a signature, and those of all that it can call, however indirectly. */
  public static Set<String> reach(String name, Map<String, Signature> signatures) {
    Set<String> reached = new LinkedHashSet<>();
    Deque<String> queue =
        new ArrayDeque<>(signatures.containsKey(name) ? List.of(name) : List.of());
    while (!queue.isEmpty()) {
      String next = queue.remove();
      Signature own = signatures.get(next);
      if (reached.add(next) && own != null) {
        queue.addAll(own.tools());
      }
    }
    return reached;
  }

  /** As a model is told of it. Of an agent's input, a model gives only the prompt. */
  public ToolDescription describe() {
    if (!name.startsWith(AGENT)) {
      return ToolDescription.of(name, about.description(), input.document());
    }
    JsonObject schema = input.document().asObject();
    JsonValue prompt = schema.get("properties").asObject().get("prompt");
    return ToolDescription.of(
        name,
        "Gives a task to the agent " + name.substring(AGENT.length()) + ", and returns its answer.",
        schema.with(
            "properties",
            Map.of("prompt", prompt.equals(JsonObject.EMPTY) ? Map.of("type", "string") : prompt)));
  }

  public boolean isModel() {
    return !about.model().isEmpty();
  }

  /** What a caller relies on, which a replay compares. */
  public JsonObject contract() {
    return Json.object()
        .with("kind", kind == null ? "step" : kind.toString())
        .with("input", input.document())
        .with("output", output.document().equals(JsonObject.EMPTY) ? null : output.document())
        .with("actions", actions.isEmpty() ? null : actions);
  }

  /** What may only be added to while a run is unfinished. Asking is policy, which may tighten. */
  public JsonObject pinned() {
    return contract()
        .with("version", version.isEmpty() ? null : version)
        .with("tools", tools.isEmpty() ? null : tools)
        .with("vouches", vouches().isEmpty() ? null : vouches());
  }

  private List<String> vouches() {
    return about.tracing().vouched().stream().map(one -> one.path() + " for " + one.set()).toList();
  }

  /** The first change that keeps today's code from serving a run that pinned this signature. */
  public Optional<Change> breakingChange(Signature today) {
    return Change.between("", fixed(), today.fixed())
        .or(() -> loss("tools", tools, today.tools))
        .or(() -> loss("vouches", vouches(), today.vouches()))
        .or(() -> SchemaChanges.ofInput(input, today.input, false))
        .or(() -> SchemaChanges.ofOutput(output, today.output));
  }

  private static Optional<Change> loss(String what, List<String> then, List<String> today) {
    return today.containsAll(then)
        ? Optional.empty()
        : Optional.of(new Change(what, Json.from(then), Json.from(today)));
  }

  private JsonObject fixed() {
    return pinned()
        .with("input", null)
        .with("output", null)
        .with("tools", null)
        .with("vouches", null);
  }

  /**
   * This signature with the schemas that an earlier plan has for it, if its own only add to those.
   * A description that a model reads must be as it was, and so must all of an agent.
   */
  public Signature withSchemasOf(Map<String, Signature> earlier) {
    Signature then = earlier.get(name);
    return then == null
            || name.startsWith(AGENT)
            || (input.equals(then.input) && output.equals(then.output))
            || SchemaChanges.ofInput(then.input, input, isShownToAModel(earlier)).isPresent()
            || SchemaChanges.ofOutput(then.output, output).isPresent()
        ? this
        : new Signature(name, kind, version, then.input, then.output, actions, asks, tools, about);
  }

  /** Whether one of these can call both this and a model. */
  public boolean isShownToAModel(Map<String, Signature> signatures) {
    return signatures.values().stream()
        .map(Signature::tools)
        .anyMatch(
            names -> names.contains(name) && names.stream().anyMatch(n -> n.startsWith(MODEL)));
  }

  /** The name, 64 bits of the digest of what is pinned, and the version if there is one. */
  public String code() {
    String digest = pinned().digest();
    return name
        + "@"
        + digest.substring(digest.length() - 16)
        + (version.isEmpty() ? "" : "/" + version);
  }

  public boolean isTool() {
    return kind != null;
  }

  /** Defaults are left out, so that a member added later changes no stored signature. */
  public JsonObject toJson() {
    JsonObject traits = about.traits();
    return pinned()
        .with("asks", asks ? true : null)
        .with("description", about.description().isEmpty() ? null : about.description())
        .with("traits", traits.members().isEmpty() ? null : traits)
        .with("model", isModel() ? about.model() : null)
        .with("agent", about.agent())
        .with("trust", about.tracing().toJson());
  }

  public static Signature fromJson(String name, JsonObject json) {
    Stored stored = new Stored(json);
    Stored traits = stored.section("traits");
    String kind = stored.text("kind");
    return new Signature(
        name,
        Arrays.stream(EffectKind.values())
            .filter(known -> known.toString().equals(kind))
            .findAny()
            .orElse(null),
        stored.textOrEmpty("version"),
        Schema.trusted(json.get("input")),
        Schema.trusted(json.find("output").orElse(JsonObject.EMPTY)),
        stored.texts("actions"),
        json.find("asks").isPresent(),
        stored.texts("tools"),
        new About(
            stored.textOrEmpty("description"),
            stored.textOrEmpty("model"),
            Set.of(),
            traits.part("rule").map(RuleTraits::of).orElse(null),
            traits.orNull("contract", contract -> ContractValue.fromJson(contract.asObject())),
            stored.orNull("agent", JsonValue::asObject),
            Tracing.fromJson(stored.object("trust"))));
  }
}
