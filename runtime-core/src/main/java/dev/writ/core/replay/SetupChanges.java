package dev.writ.core.replay;

import static dev.writ.core.replay.DifferenceValue.between;
import static java.util.Objects.requireNonNull;

import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.RunContext;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares what a replay starts from with what its recording started from, manifest aside. */
final class SetupChanges {
  private final Recording recording;
  private final RunState recorded;
  private final PlanValue then;
  private final PlanValue now;
  private final Catalog given;
  private final @Nullable JsonObject ceilingThen;
  private final @Nullable JsonObject ceilingNow;

  SetupChanges(Recording recording, RunSetup today, Catalog given) {
    this.recording = recording;
    this.recorded = recording.state();
    this.then = recorded.setup().plan();
    this.now = today.plan();
    this.given = given;
    this.ceilingThen = ceilingOf(recorded.setup());
    this.ceilingNow = ceilingOf(today);
  }

  private static @Nullable JsonObject ceilingOf(RunSetup run) {
    return run.ceiling() == null ? null : ManifestDiff.policy(run.ceiling().toJson());
  }

  /** The first change that keeps the recording from being run again at all. */
  Optional<Difference> blocking() {
    return inputs(recorded.setup())
        .or(() -> context(recorded.setup()))
        .or(() -> between("", "policy", allGrants(then), allGrants(now)))
        .or(() -> between("", "ceiling", grants(ceilingThen), grants(ceilingNow)))
        .or(() -> between("", "budget", then.budget().limits(), now.budget().limits()))
        .or(() -> between("", "", limits(then), limits(now)))
        .or(() -> then.signatures().values().stream().flatMap(this::tool).findFirst());
  }

  private Optional<Difference> inputs(RunSetup run) {
    try {
      // A session's message is an input too, and that of its first turn stands for all.
      JsonObject first =
          recorded
              .session()
              .flatMap(session -> session.turns().stream().findFirst())
              .map(
                  turn ->
                      run.given()
                          .with(SessionPart.PROMPT, turn.message().value())
                          .with(
                              SessionPart.MESSAGES,
                              then.inputs().containsKey(SessionPart.MESSAGES) ? List.of() : null))
              .orElse(run.given());
      return between(
          "",
          "inputs",
          then.withDefaults(first),
          run.isSession() && first.equals(run.given()) ? now.withDefaults(first) : now.bind(first));
    } catch (WritException e) {
      return between("", "inputs", run.given(), e.getMessage());
    }
  }

  private Optional<Difference> context(RunSetup run) {
    try {
      return between("", "context", run.context(), RunContext.bind(now, run.givenContext()));
    } catch (WritException e) {
      return between("", "context", run.context(), e.getMessage());
    }
  }

  /** The sections that a replay cannot apply again: they depend on the world, timing or a model. */
  private static JsonObject limits(PlanValue plan) {
    Map<String, JsonValue> sections = new HashMap<>(plan.manifest().members());
    sections.keySet().retainAll(Set.of("determinism", "entropy", "datasets", "contract"));
    return JsonObject.of(sections);
  }

  /** A replay applies rules again, but not grants, which need the files and commands themselves. */
  private static JsonObject allGrants(PlanValue plan) {
    Map<String, JsonValue> inner = new HashMap<>();
    plan.allSpecs().stream()
        .map(StepSpec::flow)
        .filter(flow -> flow != null && !grants(flow).members().isEmpty())
        .forEach(flow -> inner.put(flow.name(), grants(flow)));
    return grants(plan).with("flows", inner);
  }

  private static JsonObject grants(PlanValue flow) {
    return requireNonNull(grants(ManifestDiff.policy(flow.policy().toJson())));
  }

  private static @Nullable JsonObject grants(@Nullable JsonObject policy) {
    return policy == null
        ? null
        : policy.with("deny", null).with("ask", null).with("limits", null).with("trust", null);
  }

  private Stream<Difference> tool(Signature before) {
    String name = before.name();
    Signature after = now.signatures().getOrDefault(name, before);
    // A Java rule's description is a digest that even white space changes.
    Optional<JsonObject> settings = then.hostSettings(name);
    boolean withText =
        before.isRule() && (settings.isEmpty() || !settings.equals(now.hostSettings(name)));
    String path = JsonPaths.member("tools", name);
    return between("", path, compared(before, withText), compared(after, withText)).stream();
  }

  /** With a step's contract and a rule's text, which reach a model in their recorded wording. */
  private static JsonObject compared(Signature signature, boolean withText) {
    return signature
        .contract()
        .with("contract", signature.about().contract())
        .with("settings", withText ? signature.about().description() : null);
  }

  /** The recorded replies say nothing of another model, or of the same one with other settings. */
  void judgeModels(Changes changes) {
    Map<String, JsonValue> answered = new HashMap<>();
    for (CallState call : recorded.calls().all()) {
      if (isModel(call.tool(), then) && call.output().orElse(null) instanceof JsonObject reply) {
        reply.find("model").ifPresent(id -> answered.put(call.tool(), id));
      }
    }
    for (Signature before : then.signatures().values()) {
      Signature after = now.signatures().get(before.name());
      if (after != null) {
        String path = JsonPaths.member("tools", before.name()) + ".models";
        Change.between(path, models(before, then), models(after, now))
            .ifPresent(change -> changes.refuse("", change));
        if (before.isModel() && given.signatures().containsKey(before.name())) {
          judgeModel(before, after, answered.get(before.name()), changes);
        }
      }
    }
  }

  private void judgeModel(
      Signature before, Signature after, @Nullable JsonValue answeredAs, Changes changes) {
    String name = before.name();
    String path = JsonPaths.member("models", name.substring(name.indexOf(':') + 1));
    JsonValue used = answeredAs == null ? Json.from(before.about().model()) : answeredAs;
    Optional<Change> id = Change.between(path + ".model", used, Json.from(after.about().model()));
    Optional<Change> settings =
        then.hostSettings(name)
            .flatMap(old -> Change.between(path, old, now.hostSettings(name).orElse(null)));
    boolean certain = recording.hasOwnPlan() || (id.isPresent() && answeredAs != null);
    id.or(() -> settings).ifPresent(change -> changes.add(change, certain));
  }

  private static JsonValue models(Signature caller, PlanValue plan) {
    return Json.from(caller.tools().stream().filter(name -> isModel(name, plan)).toList());
  }

  private static boolean isModel(String name, PlanValue plan) {
    Signature tool = plan.signatures().get(name);
    return tool != null && tool.isModel();
  }

  /**
   * Warns of the changes to the ceiling and to Java components that no recorded call met. Versions
   * are no change.
   */
  void warnOfOthers(Changes changes) {
    Change.between("ceiling", ceilingThen, ceilingNow).ifPresent(changes::warn);
    for (Signature before : then.signatures().values()) {
      String name = before.name();
      Signature after = now.signatures().get(name);
      if (after != null && given.signatures().containsKey(name)) {
        // An agent's description is a digest of its instructions, tools and bounds, if it has one.
        boolean settings = name.startsWith("agent:") && !before.about().description().isEmpty();
        String path = JsonPaths.member("tools", name);
        Change.between(path, unpinned(before, settings), unpinned(after, settings))
            .ifPresent(changes::warn);
      }
    }
  }

  /** The replay showed its model the recorded schemas, and a new run would show it today's. */
  void warnOfAdditions(Catalog catalog, Changes changes) {
    for (Signature used : now.signatures().values()) {
      Signature today = catalog.signatures().get(used.name());
      if (today != null && used.isShownToAModel(now.signatures())) {
        String path = JsonPaths.member("tools", used.name()) + ".input";
        Change.between(path, used.input().document(), today.input().document())
            .ifPresent(changes::warn);
      }
    }
  }

  private static JsonObject unpinned(Signature signature, boolean withSettings) {
    Signature.RuleTraits rule = signature.about().rule();
    return Json.object()
        .with("asks", signature.asks())
        .with("trust", signature.about().tracing().toJson())
        .with("calls", signature.tools())
        .with("rule", rule == null ? null : rule.toJson())
        .with("settings", withSettings ? signature.about().description() : null);
  }
}
