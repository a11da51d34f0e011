package dev.writ.core.plan;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds plans from the normal form. Each instance stands for one flow and finds the sub-flows that
 * it names, so a sub-flow is built once, however many steps use it.
 */
final class Linker {
  private final SharedParts shared;
  private final @Nullable Linker outer;
  private final JsonObject flow;
  private final String digest;
  private final Map<String, Linker> inner = new HashMap<>();
  private boolean begun;
  private @Nullable PlanValue plan;

  private Linker(SharedParts shared, @Nullable Linker outer, JsonObject flow, String digest) {
    this.shared = shared;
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
            .with("settings", settings.members().isEmpty() ? null : settings);
    SharedParts shared = new SharedParts(json, signatures);
    return new Linker(shared, null, manifest, json.digest()).plan();
  }

  private PlanValue plan() {
    if (plan == null) {
      if (begun) {
        throw Stored.damaged("its flows use each other in a cycle");
      }
      begun = true;
      plan = new PlanValue(new Stored(flow), shared, digest, name -> find(name).plan());
    }
    return plan;
  }

  private Linker find(String name) {
    for (Linker scope = this; scope != null; scope = scope.outer) {
      Optional<Stored> found = new Stored(scope.flow).section("flows").part(name);
      if (found.isPresent()) {
        return scope.declared(name, found.get().json());
      }
    }
    throw Stored.damaged("it has no flow '" + name + "'");
  }

  /** What a sub-flow means depends on the flows around it, so its digest is that of its place. */
  private Linker declared(String name, JsonObject body) {
    String place = Json.from(List.of(digest, name)).digest();
    return inner.computeIfAbsent(
        name, unused -> new Linker(shared, this, body.with("name", name), place));
  }
}
