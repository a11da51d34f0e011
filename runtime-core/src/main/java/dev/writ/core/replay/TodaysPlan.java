package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.agent.Declarations;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the plan that a replay runs: today's, with the recording's white space. Expressions and
 * contracts reach messages and digests as they are written, and those must come out as recorded. A
 * schema that has only been added to is the recorded one, as it would be in a resume.
 */
final class TodaysPlan {
  private TodaysPlan() {}

  /** Without a flow, it is the recorded manifest with the components that were given. */
  static PlanValue of(PlanValue then, @Nullable FlowValue flow, Catalog given, Limits limits) {
    Map<String, Signature> signatures = new HashMap<>(then.signatures());
    signatures.putAll(Declarations.forReplay(given, then).signatures());
    PlanValue plan = then;
    if (flow != null) {
      PlanValue written = Compiler.compile(flow, signatures, Declarations.sections(given), limits);
      JsonObject manifest = Whitespace.like(then.manifest(), written.manifest());
      plan = Compiler.restore(written.toJson().with("manifest", manifest));
      signatures.putAll(written.signatures());
      // A declared rule's signature holds a digest of its text, so it is made again.
      Declarations.forReplay(given, plan).signatures().values().stream()
          .filter(Signature::isRule)
          .forEach(rule -> signatures.put(rule.name(), rule));
    }
    Map<String, JsonValue> used = new HashMap<>();
    for (String name : plan.signatures().keySet()) {
      for (String reached : Signature.reach(name, signatures)) {
        Signature today = requireNonNull(signatures.get(reached)).withSchemasOf(then.signatures());
        used.put(reached, withRecordedContract(today, then));
      }
    }
    return Compiler.restore(
        plan.toJson().with("signatures", used).with("settings", Declarations.hostSettings(given)));
  }

  private static JsonObject withRecordedContract(Signature today, PlanValue then) {
    Signature before = then.signatures().get(today.name());
    Contract recorded = before == null ? null : before.about().contract();
    Contract written = today.about().contract();
    return recorded != null
            && written != null
            && Whitespace.plainContract(recorded.toJson())
                .equals(Whitespace.plainContract(written.toJson()))
        ? today.toJson().with("traits", today.about().traits().with("contract", recorded))
        : today.toJson();
  }
}
