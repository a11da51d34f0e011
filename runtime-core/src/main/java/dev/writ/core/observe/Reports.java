package dev.writ.core.observe;

import dev.writ.Observation;
import dev.writ.core.decide.Standing;
import dev.writ.core.document.Names;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Authorization.Remarks;
import dev.writ.core.event.Authorization.Reported;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Outcome;
import dev.writ.core.evidence.ContractEvidence;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.evidence.Verifications.Consequence;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Tracing;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Tags;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.LimitCheck;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The events for what a host reports about an observed run. Each report is a call of the run's only
 * step, and is judged by the rules that the gate applies. The step is entered only to verify the
 * output, once that has been reported too.
 *
 * @param journal adds an event to the run that has this state
 */
public record Reports(RunState state, Catalog catalog, Consumer<JournalEvent> journal) {
  private static final Set<String> OUTSIDE = Set.of(Tags.PUBLISH, Tags.EXTERNAL_SIDE_EFFECT);

  private static final Map<String, BigDecimal> ONE_CALL = Map.of(Budget.TOOL_CALLS, BigDecimal.ONE);

  private record CompletionValue(
      boolean isComplete, Map<String, String> missing, List<JsonValue> evidence)
      implements Observation.Completion {}

  /** What a call would need of the limits. */
  public LimitCheck limitsOfCall(String tool, JsonValue input) {
    List<String> actions = registered(tool).map(Signature::actions).orElse(List.of());
    return limits(new LimitCheck.Subject(tool, actions, input, ONE_CALL));
  }

  /** What that spending takes from the limits. */
  public LimitCheck limitsOfSpending(Map<String, BigDecimal> amounts) {
    return limits(new LimitCheck.Subject(Intrinsics.USAGE, List.of(), JsonObject.EMPTY, amounts));
  }

  private LimitCheck limits(LimitCheck.Subject call) {
    return new LimitCheck(EffectivePolicy.of(state, StepSpec.OBSERVED, state.ceiling()), call)
        .in(state, null, Instant.EPOCH);
  }

  private Optional<Signature> registered(String tool) {
    return Optional.ofNullable(catalog.tool(tool)).map(ToolValue::signature);
  }

  /**
   * A call in a transcript. It is past, so it counts only against the limits of its own
   * conversation.
   */
  CallState call(String id, String tool, JsonValue input) {
    return limited(request(id, tool, input), alone(limitsOfCall(tool, input)), false);
  }

  /** A call that is reported as it happens, which counts with those of the tenant's other runs. */
  public CallState call(String id, String tool, JsonValue input, Standing standing) {
    return limited(request(id, tool, input), standing, true);
  }

  private static Standing alone(LimitCheck check) {
    return check.read(LimitCheck.Meters.NONE, Map.of(), Instant.EPOCH);
  }

  private CallState limited(CallId call, Standing standing, boolean shared) {
    Ruling ruling = standing.rulingWithoutHolding();
    if (!standing.limits().isEmpty() || ruling.decision() != Ruling.Decision.ALLOW) {
      journal.accept(new CallEvent.Limited(call, ruling, standing.uses(), shared));
    }
    return state.calls().get(call);
  }

  private CallId request(String id, String tool, JsonValue input) {
    checkName(id, tool);
    Signature registered = registered(tool).orElse(null);
    EffectivePolicy rules = EffectivePolicy.of(state, StepSpec.OBSERVED, state.ceiling());
    List<String> actions =
        registered == null ? undeclaredTags(rules, tool, input) : registered.actions();

    Reported details =
        new Reported(
            id, registered == null, actions, ONE_CALL, state.spending().exceededBy(ONE_CALL));
    Authorization own =
        Authorization.of(
            input,
            Ruling.ALLOWED,
            registered == null ? guessKind(rules, tool, input) : registered.kind(),
            "");
    Call call = next(tool, input);
    journal.accept(
        new CallEvent.Requested(
            call, rules.judge(tool, actions, false, Tracing.NONE, with(own, details))));
    return call.id();
  }

  /** Under a contract, a tool that no table describes is {@code unknown}, as such a command is. */
  private static List<String> undeclaredTags(EffectivePolicy rules, String tool, JsonValue input) {
    if (rules.contracts().isEmpty()) {
      return List.of();
    }
    Classification call =
        PolicyValue.classify(rules.policies(), tool, List.of(), input, rules.run().behaviour());
    boolean described = call.command().isPresent() || !call.tags().isEmpty();
    return described ? List.of() : List.of(Tags.UNKNOWN);
  }

  static void checkName(String id, String tool) {
    if (tool.isBlank()
        || tool.length() > 256
        || tool.startsWith(Intrinsics.PREFIX)
        || id.length() > 1024) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A tool's name has 1 to 256 characters and does not start with 'writ.', and a call's id has at most 1,024.");
    }
  }

  /**
   * The kind of a tool that nobody has declared. Its tags decide if it has any, and otherwise a
   * tool that a rule guards is taken for a write.
   */
  private static EffectKind guessKind(EffectivePolicy rules, String tool, JsonValue input) {
    Classification call =
        PolicyValue.classify(rules.policies(), tool, List.of(), input, rules.run().behaviour());
    boolean described = call.command().isPresent() || !call.tags().isEmpty();
    boolean guarded =
        rules.policies().stream()
            .anyMatch(policy -> !policy.describe(tool, List.of(), JsonObject.EMPTY).isEmpty());
    return (described ? !Collections.disjoint(call.tags(), OUTSIDE) : guarded)
        ? EffectKind.ONCE
        : EffectKind.READ;
  }

  public void outcome(String id, Outcome outcome) {
    Optional<CallId> call = state.calls().awaitingResult(id);
    if (call.isEmpty()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "No call with the id '" + Names.brief(id) + "' awaits a result. Report the call first.");
    }
    journal.accept(new CallEvent.Settled(call.get(), outcome));
  }

  /** What a transcript says was spent. */
  CallState spent(Map<String, BigDecimal> amounts) {
    return limited(spend(amounts), alone(limitsOfSpending(amounts)), false);
  }

  public CallState spent(Map<String, BigDecimal> amounts, Standing standing) {
    return limited(spend(amounts), standing, true);
  }

  private CallId spend(Map<String, BigDecimal> amounts) {
    // Making a charge of each amount refuses one that is not valid.
    amounts.forEach((counter, amount) -> Charge.NOTHING.with(counter, amount, false));
    List<String> exceeded = state.spending().exceededBy(amounts);
    Reported details = new Reported("", false, List.of(), amounts, exceeded);
    return own(Intrinsics.USAGE, Json.from(amounts), details, JsonNull.NULL);
  }

  /** Decides on the end of a turn. */
  public Observation.Completion done() {
    PlanValue plan = state.setup().plan();
    JsonObject checked = ContractEvidence.check(state, plan.contract().stream().toList());
    List<Verifications.BallotValue> ballots = List.of(ContractEvidence.ballot(checked));
    Vote vote = state.setup().facts().shadowsGuard() ? Vote.pass() : ballots.get(0).vote();
    boolean complete = vote.result() == Vote.Result.PASS;
    Consequence then = complete ? Consequence.ACCEPTED : Consequence.SENT_BACK;
    own(
        Intrinsics.VERIFY,
        Verifications.input(Verification.Phase.AFTER, vote, then, ballots),
        Reported.NOTHING,
        Verifications.output(vote, ballots, plan.verificationPolicy().fingerprint(), List.of())
            .with("standing", checked.get("standing")));
    return new CompletionValue(
        complete, ContractEvidence.missing(checked), ContractEvidence.standing(state).snapshot());
  }

  public void user(JsonValue text) {
    own(Intrinsics.USER, text, Reported.NOTHING, JsonNull.NULL);
  }

  /** A transcript's user messages are stored only if a rule can depend on them. */
  boolean wantsUser() {
    return state.setup().allPolicies(state.ceiling()).stream().anyMatch(PolicyValue::trustsTheUser);
  }

  public void finish(JsonValue output) {
    own(Intrinsics.OUTPUT, output, Reported.NOTHING, JsonNull.NULL);
  }

  private CallId own(String name, JsonValue input, Reported details, JsonValue output) {
    Call call = next(name, input);
    journal.accept(new CallEvent.Requested(call, with(Authorization.allowed(input), details)));
    journal.accept(new CallEvent.Settled(call.id(), Outcome.of(output)));
    return call.id();
  }

  private static Authorization with(Authorization own, Reported details) {
    return own.with(Ruling.ALLOWED, new Remarks(List.of(), "", details, List.of()));
  }

  private Call next(String tool, JsonValue input) {
    String key =
        tool.equals(Intrinsics.OUTPUT)
            ? tool
            : "report " + (state.step(StepSpec.OBSERVED).calls().size() + 1);
    return new Call(new CallId(StepSpec.OBSERVED, key), tool, input, input.digest(), "");
  }
}
