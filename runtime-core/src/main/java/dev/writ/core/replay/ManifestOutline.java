package dev.writ.core.replay;

import dev.writ.core.agent.Declarations;
import dev.writ.core.document.Durations;
import dev.writ.core.policy.Selector;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A manifest in a form in which only meaning differs: with standard white space, steps by id, rules
 * by their text, and sorted grants.
 */
final class ManifestOutline {
  /** The key, in each flow, of its steps' ids in the order in which they would start one by one. */
  static final String ORDER = "steps in order";

  private ManifestOutline() {}

  /**
   * The outlines of two manifests. Where their needs mean the same, both have those of the first.
   */
  static List<JsonObject> of(JsonObject then, JsonObject now) {
    JsonObject first = Spelling.plain(then);
    return List.of(root(first, first), root(Spelling.plain(now), first));
  }

  private static JsonObject root(JsonObject manifest, JsonObject first) {
    Map<String, JsonValue> models = new HashMap<>(section(manifest, "models").members());
    models.replaceAll((name, entry) -> Declarations.modelWithDefaults(entry.asObject()));
    return flow(manifest, first).with("models", models);
  }

  private static JsonObject flow(JsonObject flow, JsonObject first) {
    Needs needs = new Needs(flow);
    Needs recorded = new Needs(first);
    Set<String> equivalent = recorded.equivalentIn(needs);
    Map<String, JsonValue> steps = new HashMap<>();
    for (JsonValue step : flow.get("steps").asList()) {
      String id = step.asObject().get("id").asText();
      List<String> own = (equivalent.contains(id) ? recorded : needs).of(id);
      steps.put(id, step.asObject().with("needs", own.stream().sorted().toList()));
    }
    Map<String, JsonValue> flows = new HashMap<>(section(flow, "flows").members());
    flows.replaceAll(
        (name, inner) ->
            flow(inner.asObject(), section(first, "flows").find(name).orElse(inner).asObject()));
    return flow.with("steps", steps)
        .with(ORDER, needs.order().stream().filter(recorded::has).toList())
        .with("flows", flows)
        .with("policy", policy(section(flow, "policy")));
  }

  /** No list in a policy has an order. Deny wins, and the shortest expiry of those that ask. */
  static JsonObject policy(JsonObject policy) {
    Map<String, JsonValue> members = new HashMap<>(policy.members());
    members.replaceAll(
        (key, value) -> key.equals("deny") || key.equals("ask") ? rules(value) : sorted(value));
    return JsonObject.of(members);
  }

  private static JsonValue rules(JsonValue rules) {
    Map<String, JsonObject> byText = new HashMap<>();
    rules.asList().stream()
        .map(JsonValue::asObject)
        .sorted(Comparator.comparing(rule -> limit(rule.members().get("expires"))))
        .forEach(rule -> byText.putIfAbsent(text(rule), rule));
    return JsonObject.of(byText);
  }

  private static String text(JsonObject rule) {
    return Selector.KINDS.stream()
            .flatMap(kind -> rule.find(kind).stream().map(name -> kind + ":" + name.asText()))
            .collect(Collectors.joining())
        + rule.find("when").map(when -> " when " + when.asText()).orElse("");
  }

  /** The duration of a timeout or an expiry. One that is absent is longer than any other. */
  static Duration limit(@Nullable JsonValue written) {
    return written == null ? Duration.ofSeconds(Long.MAX_VALUE) : Durations.parse(written.asText());
  }

  private static JsonValue sorted(JsonValue value) {
    if (value instanceof JsonObject object) {
      Map<String, JsonValue> members = new HashMap<>(object.members());
      members.replaceAll((key, member) -> sorted(member));
      return JsonObject.of(members);
    }
    return value instanceof JsonArray list
        ? Json.from(list.items().stream().map(JsonValue::asText).distinct().sorted().toList())
        : value;
  }

  static JsonObject section(JsonObject parent, String key) {
    return parent.find(key).orElse(JsonObject.EMPTY).asObject();
  }
}
