package dev.writ.core.agent;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.FlowBuilder;
import dev.writ.core.plan.Sections;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.EngineContext;
import dev.writ.core.tool.InputType;
import dev.writ.core.tool.StepValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.policy.Contract;
import dev.writ.tool.Component;
import dev.writ.tool.StepContext;
import dev.writ.tool.StepExecutor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent's settings.
 *
 * @param purpose what a model that may call it is told of it
 * @param toolNames in the order in which the model is told of them
 * @param parts what is registered along with it
 * @param answer null for an agent that answers with text
 */
record AgentValue(
    String name,
    @Nullable ModelValue main,
    List<ModelValue> fallbacks,
    String prompt,
    String purpose,
    List<String> toolNames,
    List<Component> parts,
    @Nullable InputType<?> answer,
    JsonValue accepted,
    Map<Bound, Integer> bounds,
    @Nullable Contract contract)
    implements Agent, StepExecutor<JsonValue>, StepValue.Defined {
  /** A number that bounds the loop, with its key in a manifest, its least value and its default. */
  enum Bound {
    TURNS("maxTurns", 1, Sections.DEFAULT_TURNS),
    OUTPUT_TOKENS("maxOutputTokens", 1, 4096),
    CORRECTIONS("maxCorrections", 0, 2),
    RESULT_BYTES("maxResultBytes", 1, 100_000),
    MESSAGES("maxMessages", 1, Integer.MAX_VALUE);

    final String key;
    final int least;
    final int preset;

    Bound(String key, int least, int preset) {
      this.key = key;
      this.least = least;
      this.preset = preset;
    }
  }

  static AgentValue named(String name) {
    Catalog.checkName(name);
    return new AgentValue(
        name,
        null,
        List.of(),
        "",
        "",
        List.of(),
        List.of(),
        null,
        JsonObject.EMPTY,
        Map.of(),
        null);
  }

  int bound(Bound bound) {
    return bounds.getOrDefault(bound, bound.preset);
  }

  /** The main model, and then the fallbacks. */
  List<ModelValue> models() {
    if (main == null) {
      throw misuse("Agent %s has no model. Give it one with Agent.model.", name);
    }
    return Stream.concat(Stream.of(main), fallbacks.stream()).toList();
  }

  /** Those, and the models of the agents that it can call. */
  private Stream<ModelValue> allModels() {
    return Stream.concat(
        models().stream(),
        parts.stream()
            .flatMap(
                part -> part instanceof AgentValue agent ? agent.allModels() : Stream.empty()));
  }

  StepValue<JsonValue> step() {
    List<String> callable =
        Stream.concat(toolNames.stream(), models().stream().map(ModelValue::toolName)).toList();
    // A repair sees by this digest that the agent has changed.
    List<Integer> numbers = Arrays.stream(Bound.values()).map(this::bound).toList();
    String settings = Json.from(List.of(prompt, callable, numbers)).digest();
    return new StepValue<>(
        Signature.AGENT + name,
        "",
        settings,
        InputType.trusted(Schemas.agentInput(accepted)),
        answer == null ? Schema.trusted(Schemas.AGENT_TEXT) : answer.schema(),
        this,
        callable,
        Stream.<Component>concat(parts.stream(), models().stream()).toList(),
        contract);
  }

  /** This agent as an entry of a manifest's {@code agents}. Its signature has the contract. */
  @Override
  public JsonObject definition() {
    JsonObject entry =
        Json.object()
            .with("model", models().get(0).name())
            .with("fallback", fallbacks.stream().map(ModelValue::name).toList())
            .with("instructions", prompt)
            .with("description", purpose.isEmpty() ? null : purpose)
            .with("tools", toolNames)
            .with("input", accepted)
            .with("output", answer == null ? null : answer.schema().document());
    for (Bound bound : Bound.values()) {
      entry = entry.with(bound.key, bound(bound));
    }
    return entry;
  }

  /** Checks that every model can be sent this agent's tools and output schema. */
  void check(Map<String, Signature> signatures) {
    Toolbox toolbox =
        new Toolbox(toolNames, tool -> requireNonNull(signatures.get(tool)).describe());
    ModelRequest request = request(toolbox, List.of());
    for (ModelValue model : models()) {
      try {
        model.client().check(request);
      } catch (WritException e) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "Agent " + name + " cannot use model " + model.name() + ". " + e.getMessage(),
            e);
      }
    }
  }

  ModelRequest request(Toolbox toolbox, List<Message> messages) {
    ModelRequest request =
        ModelRequest.of(messages, bound(Bound.OUTPUT_TOKENS))
            .instructions(prompt)
            .tools(toolbox.descriptions());
    return answer == null
        ? request
        : request.output(new Boxed(answer.schema().document()).forModel());
  }

  @Override
  public JsonValue execute(JsonValue input, StepContext context) {
    return new AgentLoop(this, (EngineContext) context).run(input.asObject());
  }

  @Override
  public void addTo(Component.Registry registry) {
    check(Catalog.EMPTY.plus(parts).signatures());
    registry.add(step());
  }

  @Override
  public Flow.Builder flow() {

    Map<String, String> input =
        Map.of("prompt", "${{ inputs.prompt }}", "messages", "${{ inputs.messages }}");
    String result = answer == null ? "${{ steps.agent.output.text }}" : "${{ steps.agent.output }}";
    return FlowBuilder.around(name, step())
        .policy(ModelValue.grantsOf(allModels()))
        .input("prompt", JsonObject.EMPTY)
        .input("messages", Json.object().with("type", "array").with("default", List.of()))
        .step("agent", "agent:" + name, step -> step.with(input))
        .output("result", result);
  }

  @Override
  public AgentValue model(Model model) {
    ModelValue next = (ModelValue) model;
    return new AgentValue(
        name, next, fallbacks, prompt, purpose, toolNames, parts, answer, accepted, bounds,
        contract);
  }

  @Override
  public AgentValue fallback(Model... others) {
    List<ModelValue> next = Arrays.stream(others).map(ModelValue.class::cast).toList();
    return new AgentValue(
        name, main, next, prompt, purpose, toolNames, parts, answer, accepted, bounds, contract);
  }

  @Override
  public AgentValue instructions(String text) {
    requireNonNull(text, "instructions");
    return new AgentValue(
        name, main, fallbacks, text, purpose, toolNames, parts, answer, accepted, bounds, contract);
  }

  @Override
  public AgentValue description(String text) {
    requireNonNull(text, "description");
    return new AgentValue(
        name, main, fallbacks, prompt, text, toolNames, parts, answer, accepted, bounds, contract);
  }

  @Override
  public AgentValue tools(Component... components) {
    List<String> names = Catalog.namesOf(List.of(components));
    for (String tool : names) {
      if (!isCallable(tool)) {
        throw misuse(
            "%s is not a tool, a Java step or an agent, and an agent can call only those.", tool);
      }
    }
    return calling(names, List.of(components));
  }

  static boolean isCallable(String name) {
    return Catalog.isName(name) || name.startsWith(Signature.AGENT);
  }

  AgentValue calling(List<String> names, List<Component> components) {
    List<String> tools = names.stream().distinct().toList();
    return new AgentValue(
        name,
        main,
        fallbacks,
        prompt,
        purpose,
        tools,
        components,
        answer,
        accepted,
        bounds,
        contract);
  }

  @Override
  public AgentValue returns(Class<?> type) {
    return answering(InputType.of(type, null));
  }

  @Override
  public AgentValue returns(JsonValue schema) {
    return answering(InputType.of(JsonValue.class, schema));
  }

  @Override
  public AgentValue accepts(JsonValue schema) {
    return accepting(Schema.of(schema).document());
  }

  AgentValue accepting(JsonValue schema) {
    return new AgentValue(
        name, main, fallbacks, prompt, purpose, toolNames, parts, answer, schema, bounds, contract);
  }

  AgentValue answering(InputType<?> type) {
    return new AgentValue(
        name, main, fallbacks, prompt, purpose, toolNames, parts, type, accepted, bounds, contract);
  }

  @Override
  public AgentValue contract(Contract next) {
    requireNonNull(next, "contract");
    return new AgentValue(
        name, main, fallbacks, prompt, purpose, toolNames, parts, answer, accepted, bounds, next);
  }

  @Override
  public Agent maxTurns(int turns) {
    return bounded(Bound.TURNS, turns);
  }

  @Override
  public Agent maxOutputTokens(int tokens) {
    return bounded(Bound.OUTPUT_TOKENS, tokens);
  }

  @Override
  public Agent maxCorrections(int corrections) {
    return bounded(Bound.CORRECTIONS, corrections);
  }

  @Override
  public Agent maxResultBytes(int bytes) {
    return bounded(Bound.RESULT_BYTES, bytes);
  }

  @Override
  public Agent maxMessages(int messages) {
    return bounded(Bound.MESSAGES, messages);
  }

  AgentValue bounded(Bound bound, int value) {
    Map<Bound, Integer> changed = new HashMap<>(bounds);
    changed.put(bound, atLeast(bound.least, bound.key, value));
    Map<Bound, Integer> next = Map.copyOf(changed);
    return new AgentValue(
        name, main, fallbacks, prompt, purpose, toolNames, parts, answer, accepted, next, contract);
  }

  static int atLeast(int least, String setting, int value) {
    if (value < least) {
      throw misuse("%s must be at least %s, not %s.", setting, least, value);
    }
    return value;
  }

  @Override
  public String toString() {
    return "agent:" + name;
  }
}
