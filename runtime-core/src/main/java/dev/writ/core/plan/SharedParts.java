package dev.writ.core.plan;

import dev.writ.core.document.Durations;
import dev.writ.core.guard.ContractValue;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The parts of a plan that hold for a whole run. Its sub-flows share them, so each is read once.
 */
final class SharedParts {
  final JsonObject json;
  final Stored manifest;
  final Map<String, Signature> signatures;
  final Map<String, JsonObject> hostSettings;
  final Budget budget;
  final int concurrency;
  final Optional<ContractValue> contract;
  final VerificationPolicy verification;
  final Determinism determinism;
  final Lifecycle lifecycle;
  final Tolerances tolerances;

  /** From the stored form of the whole plan. */
  SharedParts(JsonObject json, Map<String, Signature> signatures) {
    this.json = json;
    this.signatures = Collections.unmodifiableMap(new TreeMap<>(signatures));
    manifest = new Stored(json.get("manifest"));
    hostSettings = new Stored(json).each("settings", JsonValue::asObject);
    budget = budget(manifest.object("budget"));
    concurrency = manifest.findCount("concurrency").orElse(1);
    contract = manifest.part("contract").map(part -> ContractValue.fromJson(part.json()));
    verification = VerificationPolicy.of(manifest.section("verification"), this.signatures);
    determinism = Determinism.of(manifest);
    lifecycle = Lifecycle.of(manifest);
    tolerances = Tolerances.of(manifest.section("replay"));
  }

  private static Budget budget(JsonObject limits) {
    Budget budget = Budget.unlimited();
    for (Map.Entry<String, JsonValue> limit : limits.members().entrySet()) {
      budget =
          limit.getValue() instanceof JsonString time
              ? budget.time(Durations.parse(time.value()))
              : budget.limit(limit.getKey(), limit.getValue().asNumber());
    }
    return budget;
  }
}
