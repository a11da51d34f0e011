package dev.writ.core.replay;

import dev.writ.Derivation;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Judges what a recording knows of the host's Java components and cannot show by running again. */
final class ComponentChanges {
  private ComponentChanges() {}

  /** The recorded replies say nothing of another model, or of the same one with other settings. */
  static void judgeModels(RunState recorded, PlanValue now, Catalog given, Changes changes) {
    PlanValue then = recorded.setup().plan();
    // A retry, a fork and a compensation keep their source's plan, whatever model they ran with.
    boolean ownPlan =
        recorded.setup().lineage().source().isEmpty()
            || recorded.setup().lineage().is(Derivation.Kind.REPAIR);
    Map<String, JsonValue> answered = new HashMap<>();
    for (CallState call : recorded.calls().all()) {
      Signature tool = then.signatures().get(call.tool());
      if (tool != null
          && tool.isModel()
          && call.output().orElse(null) instanceof JsonObject reply) {
        reply.find("model").ifPresent(id -> answered.put(call.tool(), id));
      }
    }
    for (Signature before : then.signatures().values()) {
      String name = before.name();
      Signature after = now.signatures().get(name);
      if (after == null) {
        continue;
      }
      Change.between(
              JsonPaths.member("tools", name) + ".models", models(before, then), models(after, now))
          .ifPresent(change -> changes.refuse("", change));
      if (before.isModel() && given.signatures().containsKey(name)) {
        String path = JsonPaths.member("models", name.substring(name.indexOf(':') + 1));
        Optional<Change> id =
            Change.between(
                path + ".model",
                answered.getOrDefault(name, Json.from(before.about().model())),
                Json.from(after.about().model()));
        boolean certain = ownPlan || (id.isPresent() && answered.containsKey(name));
        id.or(
                () ->
                    then.hostSettings(name)
                        .flatMap(
                            settings ->
                                Change.between(
                                    path, settings, now.hostSettings(name).orElse(null))))
            .ifPresent(certain ? change -> changes.refuse("", change) : changes::name);
      }
    }
  }

  private static JsonValue models(Signature caller, PlanValue plan) {
    return Json.from(
        caller.tools().stream()
            .filter(
                name ->
                    Optional.ofNullable(plan.signatures().get(name))
                        .filter(Signature::isModel)
                        .isPresent())
            .toList());
  }

  /** Names the changes to Java components that no recorded call met. Versions are no change. */
  static void nameOthers(PlanValue then, PlanValue now, Catalog given, Changes changes) {
    for (Signature before : then.signatures().values()) {
      Signature after = now.signatures().get(before.name());
      if (after != null && given.signatures().containsKey(before.name())) {
        // An agent's description is a digest of its instructions, tools and bounds, if it has one.
        boolean withSettings =
            before.name().startsWith("agent:") && !before.about().description().isEmpty();
        Change.between(
                JsonPaths.member("tools", before.name()),
                unpinned(before, withSettings),
                unpinned(after, withSettings))
            .ifPresent(changes::name);
      }
    }
  }

  private static JsonObject unpinned(Signature signature, boolean withSettings) {
    Signature.RuleTraits rule = signature.about().rule();
    return Json.object()
        .with("asks", signature.asks())
        .with("calls", signature.tools())
        .with("rule", rule == null ? null : rule.toJson())
        .with("settings", withSettings ? signature.about().description() : null);
  }
}
