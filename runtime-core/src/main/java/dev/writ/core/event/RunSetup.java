package dev.writ.core.event;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.RunContext;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.PolicyValue;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolDescription;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a run is pinned to: the content of its first event.
 *
 * @param given the inputs as the caller gave them, without defaults
 * @param givenContext the same for its context
 * @param starters those who started the run and the runs that it is derived from, as far as the
 *     host said
 */
public record RunSetup(
    Tenant tenant,
    RunId id,
    RunMode mode,
    PlanValue plan,
    JsonObject given,
    JsonObject givenContext,
    List<String> starters,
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
      JsonObject context,
      @Nullable String workspace,
      AdmissionFacts facts,
      @Nullable PolicyValue ceiling,
      Lineage lineage) {
    this(
        tenant,
        id,
        mode,
        plan,
        given,
        context,
        List.of(),
        workspace,
        facts,
        ceiling,
        lineage,
        Behaviour.CURRENT);
  }

  /** The form in which the run's rules and other expressions compare text. */
  public TextForm textForm() {
    return behaviour.textForm();
  }

  public RunSetup withPlan(PlanValue other) {
    return with(other, ceiling);
  }

  public RunSetup with(PlanValue otherPlan, @Nullable PolicyValue otherCeiling) {
    return new RunSetup(
        tenant,
        id,
        mode,
        otherPlan,
        given,
        givenContext,
        starters,
        workspace,
        facts,
        otherCeiling,
        lineage,
        behaviour);
  }

  public RunSetup with(AdmissionFacts found) {
    return new RunSetup(
        tenant,
        id,
        mode,
        plan,
        given,
        givenContext,
        starters,
        workspace,
        found,
        ceiling,
        lineage,
        behaviour);
  }

  /** Of a run that is derived from that one. */
  public RunSetup startedAlsoBy(RunSetup source) {
    return new RunSetup(
        tenant,
        id,
        mode,
        plan,
        given,
        givenContext,
        source.starters,
        workspace,
        facts,
        ceiling,
        lineage,
        behaviour);
  }

  /** What a store indexes in place of each value of the context that the host gave. */
  public Set<String> contextFingerprints() {
    return givenContext.members().entrySet().stream()
        .map(value -> RunIndex.fingerprint(value.getKey(), value.getValue()))
        .collect(Collectors.toUnmodifiableSet());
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
    List<Object> parts =
        new ArrayList<>(
            List.of(tenant.name(), scope.run().value(), step, tool, inputDigest, occurrence));
    if (scope.flow() != null) {
      parts.add(scope.flow());
    }
    String key = shortDigest(parts);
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
    ToolDescription own = facts.discovered(tool.name()).orElseGet(tool::describe);
    return plan.agent(tool.name())
        .flatMap(agent -> agent.find("description"))
        .map(text -> ToolDescription.of(own.name(), text.asText(), own.input()))
        .orElse(own);
  }

  /** The inputs with the plan's defaults. They were checked when the run started. */
  public JsonObject inputs() {
    return plan.withDefaults(given);
  }

  /** The inputs of one turn of a session. */
  public JsonObject inputs(JsonValue message, JsonArray conversation) {
    return inputs()
        .with(SessionPart.PROMPT, message)
        .with(
            SessionPart.MESSAGES,
            plan.inputs().containsKey(SessionPart.MESSAGES) ? conversation : null);
  }

  public boolean isSession() {
    return lineage.session() != null;
  }

  /** The id by which others address the run. For a run of a session it is the session's. */
  public RunId address() {
    return lineage.session() == null ? id : lineage.session().session();
  }

  /**
   * The id of the child that a call starts. Like the call's idempotency key, it is the same in a
   * later attempt and in a retry or a repair of the run.
   */
  public RunId childOf(Call start) {
    String root = keyScope().run().value().replaceFirst("\\.[0-9a-f]{32}$", "");
    return RunId.of(root.substring(0, Math.min(root.length(), 90)) + "." + start.idempotencyKey());
  }

  /** The context with the plan's defaults. */
  public JsonObject context() {
    return RunContext.withDefaults(plan, givenContext);
  }

  /** The policies that a call must pass while the host has that ceiling. */
  public List<PolicyValue> policies(@Nullable PolicyValue ceilingNow) {
    List<PolicyValue> layers = new ArrayList<>(List.of(plan.policy()));
    if (ceiling != null) {
      layers.add(ceiling);
    }
    if (ceilingNow != null) {
      layers.add(ceilingNow);
    }
    return layers;
  }

  /** Those, and the policies of its ancestors and of all of its sub-flows. */
  public List<PolicyValue> allPolicies(@Nullable PolicyValue ceilingNow) {
    List<PolicyValue> all = new ArrayList<>();
    plan.allFlows().forEach(flow -> all.add(flow.policy()));
    all.addAll(lineage.policies());
    List<PolicyValue> layers = policies(ceilingNow);
    all.addAll(layers.subList(1, layers.size()));
    return all;
  }

  /** Whether a limit counts the money that calls to that tool spend, which then needs a price. */
  public boolean limitsMoneyOf(Signature tool, @Nullable PolicyValue ceilingNow) {
    for (PolicyValue policy : allPolicies(ceilingNow)) {
      for (Limit limit : policy.limits()) {
        if (limit.counts(Budget.MONEY, tool.name(), tool.actions())) {
          return true;
        }
      }
    }
    return false;
  }
}
