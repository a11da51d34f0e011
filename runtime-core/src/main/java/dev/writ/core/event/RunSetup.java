package dev.writ.core.event;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.PolicyValue;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolDescription;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run is pinned to: the content of its first event.
 *
 * @param given the inputs as the caller gave them, without defaults
 */
public record RunSetup(
    Tenant tenant,
    RunId id,
    RunMode mode,
    PlanValue plan,
    JsonObject given,
    @Nullable String workspace,
    AdmissionFacts facts,
    @Nullable PolicyValue ceiling,
    Lineage lineage,
    Behaviour behaviour) {
  /** Of a new run. */
  public RunSetup(
      Tenant tenant,
      RunId id,
      RunMode mode,
      PlanValue plan,
      JsonObject given,
      @Nullable String workspace,
      AdmissionFacts facts,
      @Nullable PolicyValue ceiling,
      Lineage lineage) {
    this(tenant, id, mode, plan, given, workspace, facts, ceiling, lineage, Behaviour.CURRENT);
  }

  /** The form in which the run's rules and other expressions compare text. */
  public TextForm textForm() {
    return behaviour.comparesNormalisedText() ? TextForm.NFC : TextForm.AS_WRITTEN;
  }

  public RunSetup withPlan(PlanValue other) {
    return new RunSetup(
        tenant, id, mode, other, given, workspace, facts, ceiling, lineage, behaviour);
  }

  public RunSetup with(AdmissionFacts found) {
    return new RunSetup(
        tenant, id, mode, plan, given, workspace, found, ceiling, lineage, behaviour);
  }

  public Lineage.KeyScope keyScope() {
    return Optional.ofNullable(lineage.origin())
        .map(Lineage.Origin::keys)
        .orElseGet(
            () -> new Lineage.KeyScope(id, behaviour.keysCoverTheFlow() ? plan.name() : null));
  }

  /**
   * The idempotency key of a write. It leaves out the attempt, the run and the call's place among
   * its step's other calls, so it holds wherever the write is asked for again, until the write is
   * undone.
   */
  public String idempotencyKey(String step, String tool, String inputDigest, int occurrence) {
    Lineage.KeyScope scope = keyScope();
    String key =
        shortDigest(
            Stream.of(
                    tenant.name(),
                    scope.run().value(),
                    step,
                    tool,
                    inputDigest,
                    occurrence,
                    scope.flow())
                .filter(Objects::nonNull)
                .toList());
    while (lineage.retired().contains(key)) {
      key = shortDigest(key);
    }
    return key;
  }

  private static String shortDigest(Object value) {
    String digest = Json.from(value).digest();
    return digest.substring(digest.length() - 32);
  }

  /** A tool as this run knows it. */
  public ToolDescription describe(Signature tool) {
    return facts.discovered(tool.name()).orElseGet(tool::describe);
  }

  /** The inputs with the plan's defaults. They were checked when the run started. */
  public JsonObject inputs() {
    return plan.withDefaults(given);
  }

  /** The policies that a call must pass while the host has that ceiling. */
  public List<PolicyValue> policies(@Nullable PolicyValue ceilingNow) {
    return Stream.of(plan.policy(), ceiling, ceilingNow).filter(Objects::nonNull).toList();
  }
}
