package dev.writ.core.replay;

import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One difference in meaning between two manifests.
 *
 * @param flows the names of the sub-flows in which it is declared, outermost first
 * @param keys its place within that flow, with a step's id in place of its position
 */
record Edit(
    List<String> flows, List<String> keys, @Nullable JsonValue before, @Nullable JsonValue after) {
  /** Every edit that leads from one manifest in normal form to another. */
  static List<Edit> between(JsonObject then, JsonObject now) {
    List<Edit> edits = new ArrayList<>();
    if (!then.equals(now)) {
      List<JsonObject> outlines = ManifestOutline.of(then, now);
      inFlow(List.of(), outlines.get(0), outlines.get(1), edits);
    }
    return edits;
  }

  private static void inFlow(
      List<String> flows, JsonObject then, JsonObject now, List<Edit> edits) {
    for (String key : keys(then, now)) {
      JsonValue before = then.members().get(key);
      JsonValue after = now.members().get(key);
      if (key.equals(ManifestOutline.ORDER)) {
        inOrder(flows, then.get(key), now.get(key), edits);
      } else if (key.equals("flows")) {
        inFlows(flows, then.get(key).asObject(), now.get(key).asObject(), edits);
      } else {
        new Edit(flows, List.of(key), before, after).split(edits);
      }
    }
  }

  private static void inFlows(
      List<String> flows, JsonObject then, JsonObject now, List<Edit> edits) {
    for (String name : keys(then, now)) {
      JsonValue before = then.members().get(name);
      JsonValue after = now.members().get(name);
      if (before != null && after != null) {
        inFlow(plus(flows, name), before.asObject(), after.asObject(), edits);
      } else {
        edits.add(new Edit(flows, List.of("flows", name), before, after));
      }
    }
  }

  /** A step that was added or removed is an edit of its own, and reorders nothing. */
  private static void inOrder(List<String> flows, JsonValue then, JsonValue now, List<Edit> edits) {
    List<JsonValue> kept =
        then.asList().stream().filter(Set.copyOf(now.asList())::contains).toList();
    if (!kept.equals(now.asList())) {
      edits.add(new Edit(flows, List.of("steps"), JsonArray.of(kept), now));
    }
  }

  /** Adds an edit for each member that differs. A section that is absent counts as empty. */
  private void split(List<Edit> edits) {
    if (Objects.equals(before, after)) {
      return;
    }
    JsonValue absent = keys.size() == 1 ? JsonObject.EMPTY : null;
    if ((before == null ? absent : before) instanceof JsonObject left
        && (after == null ? absent : after) instanceof JsonObject right) {
      for (String key : keys(left, right)) {
        new Edit(flows, plus(keys, key), left.members().get(key), right.members().get(key))
            .split(edits);
      }
    } else {
      edits.add(this);
    }
  }

  private static Set<String> keys(JsonObject left, JsonObject right) {
    Set<String> keys = new TreeSet<>(left.members().keySet());
    keys.addAll(right.members().keySet());
    return keys;
  }

  private static List<String> plus(List<String> path, String key) {
    return Stream.concat(path.stream(), Stream.of(key)).toList();
  }

  /** The key at a depth, or the empty string if the edit is not that deep. */
  String key(int depth) {
    return depth < keys.size() ? keys.get(depth) : "";
  }

  /** With its whole path, after a prefix that may be empty. */
  Change change(String prefix) {
    String path = prefix;
    for (String flow : flows) {
      path = JsonPaths.member(JsonPaths.member(path, "flows"), flow);
    }
    for (String key : keys) {
      path = JsonPaths.member(path, key);
    }
    return new Change(path, before, after);
  }
}
