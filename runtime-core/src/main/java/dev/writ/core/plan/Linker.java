package dev.writ.core.plan;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Builds plans from the normal form. Each instance stands for one flow and finds the sub-flows that
 * it names, so a sub-flow is built once, however many steps use it.
 */
final class Linker {
  private final Root root;
  private final @Nullable Linker outer;
  private final JsonObject flow;
  private final String digest;
  private final Map<String, Linker> inner = new HashMap<>();
  private boolean begun;
  private @Nullable PlanValue plan;

  /** What a plan shares with its sub-flows. */
  record Root(JsonObject json, Map<String, Signature> signatures) {}

  private Linker(Root root, @Nullable Linker outer, JsonObject flow, String digest) {
    this.root = root;
    this.outer = outer;
    this.flow = flow;
    this.digest = digest;
  }

  /**
   * From a manifest in normal form, the signatures of all that it uses, and the {@linkplain
   * Sections#hostSettings settings} of those that have any.
   */
  static PlanValue link(
      JsonObject manifest, Map<String, Signature> signatures, JsonObject settings) {
    JsonObject json =
        Json.object()
            .with("manifest", manifest)
            .with("signatures", PlanValue.mapValues(signatures, Signature::toJson))
            .with("settings", Compiler.unlessEmpty(settings));
    Root root = new Root(json, Collections.unmodifiableMap(new TreeMap<>(signatures)));
    return new Linker(root, null, manifest, json.digest()).plan();
  }

  static WritException damaged(String how) {
    return new WritException(
        ErrorCode.INVALID_MANIFEST, "The stored plan is damaged: " + how + ".");
  }

  private PlanValue plan() {
    if (plan == null) {
      if (begun) {
        throw damaged("its flows use each other in a cycle");
      }
      begun = true;
      plan = new PlanValue(flow, root, digest, name -> find(name).plan());
    }
    return plan;
  }

  private Linker find(String name) {
    for (Linker scope = this; scope != null; scope = scope.outer) {
      Optional<JsonValue> found =
          scope.flow.find("flows").flatMap(flows -> flows.asObject().find(name));
      if (found.isPresent()) {
        return scope.declared(name, found.get().asObject());
      }
    }
    throw damaged("it has no flow '" + name + "'");
  }

  /** What a sub-flow means depends on the flows around it, so its digest is that of its place. */
  private Linker declared(String name, JsonObject body) {
    return inner.computeIfAbsent(
        name,
        unused -> {
          JsonObject whole = body.with("name", name);
          for (String key : Compiler.SHARED_KEYS) {
            whole = whole.with(key, flow.find(key).orElse(null));
          }
          return new Linker(root, this, whole, Json.from(List.of(digest, name)).digest());
        });
  }
}
