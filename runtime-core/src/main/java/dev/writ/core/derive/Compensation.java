package dev.writ.core.derive;

import static dev.writ.core.derive.PreviewItem.block;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.core.decide.RemoteWork;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.Lineage.Write;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Plans a compensation. It is an ordinary run of a flow that is made here: one step for each
 * inverse, each joining the one before with {@code always}, so that a failure stops none of the
 * others and still fails the run.
 */
public final class Compensation {
  private Compensation() {}

  /**
   * The compensation that a run starts by itself as it ends. It stops the work that the run left
   * elsewhere, and then undoes its steps if the flow says so.
   */
  public static PreviewValue own(RunState run, Catalog catalog, Limits limits) {
    SourceRun source = new SourceRun(run, List.of());
    List<Inverse> owed = new ArrayList<>(run.undoesItsSteps() ? source.owed(limits) : List.of());
    owed.addAll(RemoteWork.stops(run, catalog));
    return plan(source, owed, catalog.signatures());
  }

  /** The signatures are those of the host that will execute it. */
  static PreviewValue plan(
      SourceRun source, Collection<Inverse> inverses, Map<String, Signature> registered) {
    List<Inverse> owed = new ArrayList<>(inverses);
    Collections.reverse(owed);
    List<Preview.Item> items = new ArrayList<>();
    List<JsonObject> steps = new ArrayList<>();
    Map<String, JsonValue> signatures = new HashMap<>();
    for (Inverse inverse : owed) {
      List<String> names = new ArrayList<>(List.of(inverse.uses()));
      names.addAll(Signature.reach(inverse.uses(), registered));
      names.stream()
          .map(registered::get)
          .filter(Objects::nonNull)
          .forEach(signature -> signatures.put(signature.name(), signature.toJson()));
      names.removeIf(registered::containsKey);
      String reason = "It succeeded, and its inverse is " + inverse.uses() + ".";
      items.add(
          names.isEmpty()
              ? new PreviewItem(inverse.step(), Preview.Action.COMPENSATE, reason)
              : block(
                  inverse.step(),
                  "Its inverse needs " + names.get(0) + ", which is not registered."));
      steps.add(
          Json.object()
              .with("id", Inverse.PREFIX + inverse.step())
              .with("uses", inverse.uses())
              .with("with", inverse.written())
              .with("join", "always")
              .with(
                  "needs",
                  steps.isEmpty() ? null : List.of(steps.get(steps.size() - 1).get("id"))));
    }
    SourceRun.vouching(source.run().setup())
        .map(registered::get)
        .filter(Objects::nonNull)
        .forEach(signature -> signatures.put(signature.name(), signature.toJson()));
    items.addAll(leftAlone(source, owed));
    if (owed.isEmpty()) {
      items.add(block("", "Nothing is left to compensate."));
    }
    PlanValue original = source.run().setup().plan();
    Optional<JsonObject> contract =
        original.contract().map(own -> own.toJson().with("completion_evidence", null));
    JsonObject manifest =
        original
            .toolDeclarations()
            .with("writ", 1)
            .with("name", original.name())
            .with("steps", steps)
            .with("contract", contract.orElse(null));
    PlanValue plan =
        Compiler.restore(Json.object().with("manifest", manifest).with("signatures", signatures));
    return new PreviewValue(items, plan, JsonObject.EMPTY, lineage(source, owed), Map.of());
  }

  /**
   * A second compensation is a retry of the first: its writes keep their keys and are not repeated.
   */
  private static Lineage lineage(SourceRun source, List<Inverse> owed) {
    Optional<RunState> last = source.compensations().stream().reduce((earlier, later) -> later);
    Lineage.KeyScope keys = last.map(run -> run.setup().keyScope()).orElse(null);
    return new Lineage(
        new Lineage.Origin(Derivation.Kind.COMPENSATE, source.run().setup().id(), keys, null),
        source.seen(source.run().setup()),
        last.map(run -> List.copyOf(SourceRun.writesOf(run))).orElse(List.of()),
        last.map(run -> SourceRun.retiredKeys(run, Set.of())).orElse(Set.of()),
        owed,
        Charge.NOTHING,
        Map.of(),
        null,
        source.run().setup().lineage().parent(),
        null);
  }

  private static List<PreviewItem> leftAlone(SourceRun source, List<Inverse> owed) {
    Map<String, String> reasons = new TreeMap<>();
    Lineage lineage = source.run().setup().lineage();
    for (Write write : source.standingWrites()) {
      reasons.put(
          write.step(),
          lineage.reused(write.step()).filter(Lineage.Reused::foreign).isPresent()
              ? "It belongs to the run that this one was forked from."
              : "Its call to %s stays as it is: the step did not succeed, or declares no inverse."
                  .formatted(write.tool()));
    }
    source.compensated().forEach(step -> reasons.put(step, "It has been compensated."));
    owed.forEach(inverse -> reasons.remove(inverse.step()));
    return reasons.entrySet().stream()
        .map(step -> new PreviewItem(step.getKey(), Preview.Action.SKIP, step.getValue()))
        .toList();
  }
}
