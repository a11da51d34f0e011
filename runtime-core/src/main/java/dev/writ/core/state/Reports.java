package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Names;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Tags;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The events for what a host reports about an observed run. Each report is an effect of the run's
 * only step, and is judged by the rules that the gate applies. The step is entered only to verify
 * the output, once that has been reported too.
 */
public final class Reports {
  private static final String USAGE = "writ.usage";
  private static final String OUTPUT = "writ.output";
  private static final Set<String> OUTSIDE = Set.of(Tags.PUBLISH, Tags.EXTERNAL_SIDE_EFFECT);

  private Reports() {}

  /** Whether the run is observed and takes more reports. */
  public static boolean areOpen(RunState state) {
    return state.setup().mode() == RunMode.OBSERVE
        && !step(state).effects.containsKey(OUTPUT)
        && !step(state).isFinished();
  }

  private static StepState step(RunState state) {
    return state.step(StepSpec.OBSERVED);
  }

  /** Whether the host reported an effect. Any other is one that verification made. */
  public static boolean isReported(EffectState effect) {
    return effect.call().step().equals(StepSpec.OBSERVED) && effect.call().key().indexOf('#') < 0;
  }

  /** The output that was reported. */
  public static JsonValue output(RunState state) {
    return requireNonNull(step(state).effects.get(OUTPUT)).input();
  }

  /** The event for a call. The signature is that of the host's tool of this name, if it has one. */
  public static Draft call(
      RunState state, String id, String tool, JsonValue input, @Nullable Signature registered) {
    checkName(id, tool);
    Jurisdiction rules = Jurisdiction.of(state, StepSpec.OBSERVED, state.ceiling());
    List<String> actions = registered == null ? List.of() : registered.actions();
    JsonObject remarks =
        counted(state, Map.of(Budget.TOOL_CALLS, BigDecimal.ONE))
            .with("id", id)
            .with("undeclared", registered == null ? true : null)
            .with("actions", actions.isEmpty() ? null : actions);
    EffectKind kind = registered == null ? guessKind(rules, tool, input) : registered.kind();
    return rules
        .judge(
            tool,
            actions,
            false,
            Clearance.of(input, Ruling.ALLOWED, kind, "").with(Ruling.ALLOWED, remarks))
        .requested(next(state, tool, input));
  }

  public static void checkName(String id, String tool) {
    if (tool.isBlank() || tool.length() > 256 || tool.startsWith("writ.") || id.length() > 1024) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A tool's name has 1 to 256 characters and does not start with 'writ.', and a call's id has at most 1,024.");
    }
  }

  /**
   * Of a tool that nobody has declared, only the table and the rules can tell: what a rule guards
   * is taken for a write.
   */
  private static EffectKind guessKind(Jurisdiction rules, String tool, JsonValue input) {
    Classification call =
        PolicyValue.classify(rules.policies(), tool, List.of(), input, rules.run().textForm());
    boolean described = call.command().isPresent() || !call.tags().isEmpty();
    boolean guarded =
        rules.policies().stream().anyMatch(policy -> !policy.describe(tool, List.of()).isEmpty());
    return (described ? !Collections.disjoint(call.tags(), OUTSIDE) : guarded)
        ? EffectKind.ONCE
        : EffectKind.READ;
  }

  private static Call next(RunState state, String tool, JsonValue input) {
    return new Call(
        StepSpec.OBSERVED,
        tool.equals(OUTPUT) ? OUTPUT : "report " + (step(state).effects.size() + 1),
        tool,
        input,
        input.digest(),
        "");
  }

  private static JsonObject counted(RunState state, Map<String, BigDecimal> amounts) {
    List<String> over = state.spending().exceededBy(amounts);
    return Json.object().with("counted", amounts).with("overBudget", over.isEmpty() ? null : over);
  }

  /** The event for a call's result or, if there is none, its failure. */
  public static Draft outcome(
      RunState state, String id, @Nullable JsonValue output, String message) {
    EffectState call =
        step(state).effects.values().stream()
            .filter(
                effect ->
                    effect.outcome() == null
                        && Fields.text(effect.clearance().remarks(), "id").equals(id))
            .reduce((earlier, later) -> later)
            .orElseThrow(
                () ->
                    new WritException(
                        ErrorCode.NOT_FOUND,
                        "No call with the id '"
                            + Names.brief(id)
                            + "' awaits a result. Report the call first."));
    return output == null
        ? Effects.refused(call, new Failure(ErrorCode.TOOL_FAILED, message))
        : Effects.supplied(call.call(), output, false);
  }

  public static List<Draft> spent(RunState state, Map<String, BigDecimal> amounts) {
    amounts.forEach((counter, amount) -> Charge.NOTHING.with(counter, amount, false));
    return own(next(state, USAGE, Json.from(amounts)), counted(state, amounts), JsonNull.NULL);
  }

  /** The decision at the end of a turn, given what {@link Receipts#weigh} found. */
  public static List<Draft> done(RunState state, JsonObject weighed) {
    Decisions.BallotValue ballot = Decisions.onEvidence(weighed);
    Vote vote = state.setup().fixed().shadowsGuard() ? Vote.pass() : ballot.vote();
    JsonObject decision =
        Decisions.input(
            Verification.Phase.AFTER,
            vote,
            vote.result() == Vote.Result.PASS ? Decisions.ACCEPTED : Decisions.SENT_BACK,
            List.of(ballot));
    return own(
        next(state, Decisions.DECIDE, decision),
        JsonObject.EMPTY,
        Decisions.output(
                vote,
                List.of(ballot),
                state.setup().plan().verification().get("fingerprint").asText(),
                List.of())
            .with("standing", weighed.get("standing")));
  }

  public static List<Draft> finish(RunState state, JsonValue output) {
    return own(next(state, OUTPUT, output), JsonObject.EMPTY, JsonNull.NULL);
  }

  private static List<Draft> own(Call call, JsonObject remarks, JsonValue output) {
    return List.of(
        Clearance.allowed(call.input()).with(Ruling.ALLOWED, remarks).requested(call),
        Effects.supplied(call, output, false));
  }
}
