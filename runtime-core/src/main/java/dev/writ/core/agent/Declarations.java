package dev.writ.core.agent;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Sections;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.RuleValue;
import dev.writ.core.tool.StepValue;
import dev.writ.core.tool.ToolValue;
import dev.writ.core.verify.Arbiters;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.model.ModelProvider;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import dev.writ.verify.Arbiter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Turns what a host registers, and what a manifest declares under {@code models}, {@code agents},
 * {@code verification.rules} and the sections of tool providers, into plain tools, steps and rules.
 * A stored plan goes through the same reader as a new manifest.
 */
public final class Declarations {

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,63}");

  private final Catalog host;
  private final Map<String, Signature> signatures;
  private final Map<String, ModelValue> models = new HashMap<>();
  private final List<Component> declared = new ArrayList<>();

  /** Reads one entry of a section. The name is empty if it is at fault, which has been reported. */
  private interface EntryReader {
    void read(Optional<String> name, Field entry);
  }

  private Declarations(Catalog host, Map<String, Signature> signatures) {
    this.host = host;
    this.signatures = signatures;
    ModelValue.allIn(host)
        .filter(model -> host.signatures().containsKey(model.toolName()))
        .forEach(model -> models.put(model.name(), model));
  }

  /** The host's components, with Writ's own tool and a tool for each model. */
  public static Catalog catalog(List<Component> components) {
    Catalog given = Catalog.EMPTY.plus(List.of(ArtifactWriter.TOOL)).plus(components);
    List<Component> tools = new ArrayList<>();
    for (Model model : given.all(Model.class)) {
      Component tool = ModelTool.of((ModelValue) model, given);
      tools.add(given.current(Model.class).contains(model) ? tool : Component.previous(tool));
    }
    return given.plus(tools);
  }

  /** Reads a new manifest's models and agents for the compiler. */
  public static Sections sections(Catalog host) {
    return new Sections(
        providers(host).keySet(),
        Arbiters.of(host).map(Arbiter::id).collect(Collectors.toSet()),
        hostSettings(host),
        (manifests, mentions, signatures, schemas) ->
            new Declarations(host, signatures).read(manifests, mentions, schemas));
  }

  /** See {@link Sections#hostSettings}. */
  public static Map<String, JsonObject> hostSettings(Catalog host) {
    Map<String, JsonObject> settings = new HashMap<>();
    ModelValue.allIn(host).forEach(model -> settings.put(model.toolName(), model.recorded()));
    for (String name : host.signatures().keySet()) {
      Optional.ofNullable(host.rule(name))
          .flatMap(DeclaredRules::recorded)
          .ifPresent(rule -> settings.put(name, rule));
      ToolValue<?> tool = host.tool(name);
      if (tool != null && !tool.limit().equals(ToolValue.DEFAULT_TIMEOUT)) {
        settings.putIfAbsent(name, Json.object().with("timeout", tool.limit().toString()));
      }
    }
    return settings;
  }

  /** A checked entry of {@code models}, with Writ's own defaults filled in. */
  public static JsonObject modelWithDefaults(JsonObject entry) {
    return ModelValue.withDefaults(entry);
  }

  private static Map<String, ToolProvider> providers(Catalog host) {
    Map<String, ToolProvider> providers = new TreeMap<>();
    host.all(ToolProvider.class).forEach(provider -> providers.put(provider.section(), provider));
    return providers;
  }

  /**
   * The catalog of a run: the versions that its plan pins, its agents and models as it began with
   * them, and whatever else the plan declares that this host can make.
   */
  public static Catalog forRun(Catalog host, PlanValue plan) {
    Declarations reader = readerOf(plan, host);
    List<Component> pinned = new ArrayList<>();
    for (Signature used : plan.signatures().values()) {
      String name = used.name();
      if (used.isModel() && (!plan.declaresModel(name) || host.signatures().containsKey(name))) {
        reader.pinnedModel(used, plan).ifPresent(pinned::add);
      }
    }
    Catalog catalog = reader.declaredBy(plan);
    for (Signature used : plan.signatures().values()) {
      if (used.name().startsWith(Signature.AGENT)) {
        reader.pinnedAgent(used, plan).ifPresent(agent -> pinned.add(agent.step()));
      }
    }
    return catalog.using(pinned);
  }

  /** The catalog of a replay, which has today's Java agents and models in order to test them. */
  public static Catalog forReplay(Catalog host, PlanValue plan) {
    return readerOf(plan, host).declaredBy(plan);
  }

  private static Declarations readerOf(PlanValue plan, Catalog host) {
    Map<String, Signature> signatures = new HashMap<>(host.signatures());
    signatures.putAll(plan.signatures());
    return new Declarations(host, signatures);
  }

  private Catalog declaredBy(PlanValue plan) {
    readStored(
        plan.manifest(),
        manifest -> read(List.of(manifest), plan.signatures().keySet(), schema -> {}));
    return host.plus(declared).pinnedTo(plan.signatures());
  }

  /** What could not be made is missing from the catalog, which blocks a run and names it. */
  private static <T> Optional<T> readStored(JsonObject stored, Function<Field, T> reader) {
    List<T> made = new ArrayList<>();
    try {
      Document.of("plan", stored)
          .check(ErrorCode.INVALID_MANIFEST, field -> made.add(reader.apply(field)));
    } catch (WritException e) {
      // A check that was added since the run began must not strand it.
    }
    return made.stream().findFirst();
  }

  private Optional<Component> pinnedModel(Signature pinned, PlanValue plan) {
    String id = pinned.about().model();
    return PinnedAgents.model(pinned, plan, host)
        .map(
            model -> {
              models.put(model.name(), model);
              boolean same = model.is(id, plan.hostSettings(pinned.name()));
              return ModelTool.of(model, host, same ? null : id);
            });
  }

  private Optional<AgentValue> pinnedAgent(Signature pinned, PlanValue plan) {
    Optional<JsonObject> entry = plan.agent(pinned.name());
    if (entry.isEmpty()) {
      return PinnedAgents.byDigest(pinned, host);
    }
    String name = pinned.name().substring(Signature.AGENT.length());
    // A model that is missing keeps its name, so that the run is blocked on that name.
    Function<Field, Optional<ModelValue>> model =
        field -> field.text().map(id -> models.getOrDefault(id, AbsentModel.named(id)));
    ContractValue contract = pinned.about().contract();
    return readStored(
            entry.get(), field -> DeclaredAgents.read(name, field, model, signatures, schema -> {}))
        .map(agent -> PinnedAgents.answering(agent, pinned.output(), host))
        .map(agent -> contract == null ? agent : agent.contract(contract));
  }

  private JsonObject read(List<Field> manifests, Set<String> mentions, Consumer<Field> schemas) {
    Map<String, JsonValue> normal = new HashMap<>();
    for (ToolProvider provider : providers(host).values()) {
      EntryReader reader =
          (name, entry) -> name.ifPresent(valid -> tools(provider, valid, entry, mentions));
      String key = provider.section();
      normal.put(key, section(manifests, key, key + ":", reader));
    }
    normal.put("models", section(manifests, "models", "model:", this::model));
    Map<String, Field> unread = new LinkedHashMap<>();
    EntryReader agents =
        (name, entry) ->
            name.ifPresentOrElse(
                valid -> unread.put(valid, entry), () -> agent(name, entry, schemas));
    normal.put("agents", section(manifests, "agents", "agent:", agents));
    List.copyOf(unread.keySet())
        .forEach(name -> agentAfterItsTools(name, unread, new HashSet<>(), schemas));
    // The compiler puts the rules into the normal form, with the rest of the verification.
    EntryReader rules = (name, entry) -> name.ifPresent(id -> rule(id, entry));
    section(List.of(manifests.get(0).section("verification")), "rules", Signature.RULE, rules);
    normal.values().removeIf(JsonObject.EMPTY::equals);
    return JsonObject.of(normal);
  }

  /** Reads the entries that a manifest and its packs have under a key, and gives them together. */
  private JsonObject section(List<Field> parents, String key, String prefix, EntryReader reader) {
    Map<String, JsonValue> entries = new HashMap<>();
    for (Field parent : parents) {
      Field section = parent.section(key);
      for (String name : section.members().keySet()) {
        Field named = section.key(name);
        if (entries.putIfAbsent(name, section.at(name).value()) == null) {
          reader.read(nameOf(named, prefix + name), section.at(name));
        } else {
          named.report(
              "The manifest or another pack declares " + prefix + name + " too. Rename one.");
        }
      }
    }
    return JsonObject.of(entries);
  }

  private void tools(ToolProvider provider, String name, Field entry, Set<String> mentions) {
    ProvidedTools.read(provider, name, entry, mentions)
        .flatMap(tools -> entry.attempt(() -> addSignatures(tools)))
        .ifPresent(declared::add);
  }

  private Component addSignatures(Component tools) {
    Map<String, Signature> all = host.plus(declared).plus(List.of(tools)).signatures();
    Catalog.namesOf(List.of(tools)).stream()
        .flatMap(name -> Signature.reach(name, all).stream())
        .filter(all::containsKey)
        .forEach(name -> signatures.put(name, requireNonNull(all.get(name))));
    return tools;
  }

  private void rule(String id, Field entry) {
    try {
      RuleValue rule = DeclaredRules.read(id, entry, this::knownModel);
      signatures.put(rule.signature().name(), rule.signature());
      declared.add(rule);
    } catch (WritException e) {
      entry.report(e.failure().message());
    }
  }

  private Optional<ModelValue> knownModel(Field name) {
    return name.oneOf("model", models.keySet()).map(models::get);
  }

  private Optional<String> nameOf(Field key, String fullName) {
    if (host.signatures().containsKey(fullName)) {
      key.report("The host has registered " + fullName + ". Use that one, or choose another name.");
      return Optional.empty();
    }
    return key.text(
        NAME, "a name that starts with a letter and has up to 64 letters, digits, _ and -");
  }

  private void model(Optional<String> name, Field entry) {
    Map<String, ModelProvider> providers = new HashMap<>();
    host.all(ModelProvider.class).forEach(one -> providers.put(one.name(), one));
    Optional<ModelProvider> provider =
        entry
            .require("provider")
            .flatMap(field -> field.oneOf("provider", providers.keySet()))
            .map(providers::get);
    if (name.isEmpty() || !entry.passes(entry::members)) {
      return;
    }
    Optional<ModelValue> made =
        provider.flatMap(found -> ModelValue.read(name.get(), found, entry));
    // A model that could not be made is still declared, so that its agents are checked and replay.
    ModelValue model = made.orElseGet(() -> AbsentModel.named(name.get()));
    // A repair sees by this digest that the settings have changed. Runs do not pin it.
    Tool<JsonValue> tool = ModelTool.of(model, host).description(entry.value().digest());
    models.put(name.get(), model);
    signatures.put(tool.name(), ((ToolValue<?>) tool).signature());
    made.ifPresent(unused -> declared.add(tool));
  }

  /** Reads an agent, unless that has been done, and before it the agents that it calls. */
  private void agentAfterItsTools(
      String name, Map<String, Field> unread, Set<String> callers, Consumer<Field> schemas) {
    Field entry = unread.remove(name);
    if (entry == null) {
      return;
    }
    callers.add(name);
    List<JsonValue> tools =
        entry.value() instanceof JsonObject settings
                && settings.members().get("tools") instanceof JsonArray listed
            ? listed.items()
            : List.of();
    for (JsonValue tool : tools) {
      String callee =
          tool instanceof JsonString text && text.value().startsWith(Signature.AGENT)
              ? text.value().substring(Signature.AGENT.length())
              : "";
      if (callers.contains(callee)) {
        entry
            .at("tools")
            .report(
                "Agent "
                    + callee
                    + " would call itself, directly or through others. Take it out of these tools.");
      }
      agentAfterItsTools(callee, unread, callers, schemas);
    }
    callers.remove(name);
    agent(Optional.of(name), entry, schemas);
  }

  private void agent(Optional<String> name, Field entry, Consumer<Field> schemas) {
    AgentValue agent =
        DeclaredAgents.read(name.orElse("invalid"), entry, this::knownModel, signatures, schemas);
    if (name.isPresent()) {
      StepValue<JsonValue> step = agent.step();
      // The manifest holds the entry, so the plan needs no second copy.
      signatures.put(
          step.name(),
          Signature.fromJson(step.name(), step.signature().toJson().with("agent", null)));
      declared.add(step);
    }
  }
}
