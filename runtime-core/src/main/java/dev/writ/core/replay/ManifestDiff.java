package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.items;
import static dev.writ.core.json.JsonValues.keys;
import static dev.writ.core.json.JsonValues.mapMembers;
import static dev.writ.core.json.JsonValues.section;

import dev.writ.core.agent.Declarations;
import dev.writ.core.document.Durations;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.policy.Selector;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the differences in meaning between two manifests. White space, the order of rules and
 * grants, and needs that other needs imply are no difference.
 */
final class ManifestDiff {
  /**
   * One difference.
   *
   * @param flows the names of the sub-flows in which it is declared, outermost first
   * @param keys its place within that flow, with a step's id in place of its position
   */
  record Edit(
      List<String> flows,
      List<String> keys,
      @Nullable JsonValue before,
      @Nullable JsonValue after) {
    /** The key at a depth, or the empty string if the edit is not that deep. */
    String key(int depth) {
      return depth < keys.size() ? keys.get(depth) : "";
    }

    /** With its whole path, after a prefix that may be empty. */
    Change change(String prefix) {
      Stream<String> outer = flows.stream().flatMap(flow -> Stream.of("flows", flow));
      String path = Stream.concat(outer, keys.stream()).reduce(prefix, JsonPaths::member);
      return new Change(path, before, after);
    }
  }

  /** Stands among a flow's keys for the order in which its steps would start one by one. */
  private static final String ORDER = "steps in order";

  private final List<Edit> edits = new ArrayList<>();

  private ManifestDiff() {}

  /** Every edit that leads from one manifest in normal form to another. */
  static List<Edit> between(JsonObject then, JsonObject now) {
    ManifestDiff diff = new ManifestDiff();
    if (!then.equals(now)) {
      JsonObject first = withDefaults(then);
      diff.flow(List.of(), comparable(first, first), comparable(withDefaults(now), first));
    }
    return diff.edits;
  }

  private void flow(List<String> flows, JsonObject then, JsonObject now) {
    for (String key : keys(then, now)) {
      if (key.equals(ORDER)) {
        // A step that was added or removed is an edit of its own, and reorders nothing.
        List<JsonValue> order = items(now, key);
        List<JsonValue> kept =
            items(then, key).stream().filter(Set.copyOf(order)::contains).toList();
        member(new Edit(flows, List.of("steps"), JsonArray.of(kept), now.get(key)));
      } else if (key.equals("flows")) {
        subFlows(flows, section(then, key), section(now, key));
      } else {
        member(new Edit(flows, List.of(key), then.members().get(key), now.members().get(key)));
      }
    }
  }

  private void subFlows(List<String> flows, JsonObject then, JsonObject now) {
    for (String name : keys(then, now)) {
      JsonValue before = then.members().get(name);
      JsonValue after = now.members().get(name);
      if (before != null && after != null) {
        flow(plus(flows, name), before.asObject(), after.asObject());
      } else {
        edits.add(new Edit(flows, List.of("flows", name), before, after));
      }
    }
  }

  /** Adds an edit for each part that differs. A section that is absent counts as empty. */
  private void member(Edit whole) {
    if (Objects.equals(whole.before, whole.after)) {
      return;
    }
    JsonValue absent = whole.keys.size() == 1 ? JsonObject.EMPTY : null;
    if ((whole.before == null ? absent : whole.before) instanceof JsonObject left
        && (whole.after == null ? absent : whole.after) instanceof JsonObject right) {
      for (String key : keys(left, right)) {
        List<String> path = plus(whole.keys, key);
        member(new Edit(whole.flows, path, left.members().get(key), right.members().get(key)));
      }
    } else {
      edits.add(whole);
    }
  }

  private static List<String> plus(List<String> path, String key) {
    return Stream.concat(path.stream(), Stream.of(key)).toList();
  }

  private static JsonObject withDefaults(JsonObject manifest) {
    JsonValue models =
        mapMembers(
            section(manifest, "models"),
            (name, entry) -> Declarations.modelWithDefaults(entry.asObject()));
    return Whitespace.plain(manifest).with("models", models);
  }

  /** A flow with its steps by id. Needs that mean the same as those of the first flow are those. */
  private static JsonObject comparable(JsonObject flow, JsonObject first) {
    Needs needs = new Needs(flow);
    Needs recorded = new Needs(first);
    Set<String> equivalent = recorded.equivalentIn(needs);
    Map<String, JsonValue> steps = new HashMap<>();
    for (JsonValue step : flow.get("steps").asList()) {
      String id = step.asObject().get("id").asText();
      List<String> own = (equivalent.contains(id) ? recorded : needs).of(id);
      steps.put(id, step.asObject().with("needs", own.stream().sorted().toList()));
    }
    Map<String, JsonValue> firstFlows = section(first, "flows").members();
    JsonValue flows =
        mapMembers(
            section(flow, "flows"),
            (name, sub) ->
                comparable(sub.asObject(), firstFlows.getOrDefault(name, sub).asObject()));
    return flow.with("steps", steps)
        .with(ORDER, needs.order().stream().filter(recorded::has).toList())
        .with("flows", flows)
        .with("policy", policy(section(flow, "policy")));
  }

  /**
   * A policy in which no list has an order. Of equal rules, that with the shortest expiry counts.
   */
  static JsonObject policy(JsonObject policy) {
    return mapMembers(
            policy,
            (key, part) ->
                switch (key) {
                  case "deny", "ask" -> rules(part);
                  case "limits" ->
                      Json.from(
                          part.asList().stream()
                              .collect(
                                  Collectors.toMap(
                                      limit -> limit.asObject().get("name").asText(),
                                      limit -> limit)));
                  case "trust" ->
                      mapMembers(
                          part,
                          (name, sources) ->
                              Json.from(
                                  sources.asList().stream()
                                      .distinct()
                                      .sorted(Comparator.comparing(JsonValue::toString))
                                      .toList()));
                  default -> sorted(part);
                })
        .asObject();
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
    JsonObject others =
        Stream.concat(Selector.KINDS.stream(), Stream.of("when", "expires"))
            .reduce(rule, (rest, key) -> rest.with(key, null), (first, second) -> first);
    return Selector.KINDS.stream()
            .flatMap(kind -> rule.find(kind).stream().map(name -> kind + ":" + name.asText()))
            .collect(Collectors.joining())
        + rule.find("when").map(when -> " when " + when.asText()).orElse("")
        + (others.members().isEmpty() ? "" : " " + others);
  }

  /** The duration of a timeout or an expiry. One that is absent is longer than any other. */
  static Duration limit(@Nullable JsonValue written) {
    return written == null ? Duration.ofSeconds(Long.MAX_VALUE) : Durations.parse(written.asText());
  }

  private static JsonValue sorted(JsonValue value) {
    return value instanceof JsonArray list
        ? Json.from(list.items().stream().map(JsonValue::asText).distinct().sorted().toList())
        : mapMembers(value, (key, member) -> sorted(member));
  }
}
