package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The events that take an effect from its request to its outcome. */
public final class Effects {
  private static final int MAX_EXCERPT = 3000;

  private Effects() {}

  public static Draft ask(RunState state, EffectState effect, Ruling ruling, Instant now) {
    Duration expires = ruling.expires();
    return EventType.APPROVAL_REQUESTED.draft(
        effect.call(),
        Json.object()
            .with("wait", state.waits.nextId(state.setup().id(), effect.call()))
            .with("reason", ruling.rule())
            .with(
                "expires",
                expires == null
                    ? null
                    : now.plus(expires).truncatedTo(ChronoUnit.MILLIS).toString()));
  }

  public static Draft intent(EffectState effect, JsonObject process, Charge reservation) {
    return EventType.EFFECT_INTENT.draft(
        effect.call(),
        reservation.addTo(
            Json.object().with("dispatch", effect.dispatches() + 1).with("process", process),
            "reserved"));
  }

  /** An excerpt of what a dispatch has streamed. It is for diagnosis, and never a result. */
  public static Draft progress(Call call, int dispatch, long characters, String tail) {
    return EventType.EFFECT_PROGRESS.draft(
        call,
        Json.object().with("dispatch", dispatch).with("characters", characters).with("tail", tail));
  }

  /**
   * Another call with this one's business key that has happened, may have, or is being asked about.
   */
  public static Optional<EffectState> twin(RunState state, EffectState effect) {
    return state
        .byBusinessKey
        .getOrDefault(List.of(effect.tool(), effect.clearance().businessKey()), List.of())
        .stream()
        .filter(call -> !call.isSameEffect(effect.call()))
        .map(state::effect)
        .filter(
            other ->
                other.isUnresolved()
                    || (other.outcome() != null && other.outcome().mayHaveChanged())
                    || (other.phase() == EffectState.Phase.ASKED && !effect.approved()))
        .findFirst();
  }

  /** Answers a call from the settled one that has its business key, with no dispatch. */
  public static Draft sameAs(EffectState effect, EffectState first) {
    EffectState.Outcome outcome = requireNonNull(first.outcome());
    return repeated(
        effect,
        effect.input().equals(first.input())
            || effect.call().inputDigest().equals(first.call().inputDigest()),
        first.input(),
        outcome.toJson(),
        Fields.unlessEmpty(outcome.takenFrom()).orElse(first.step()));
  }

  /**
   * The same call gets the earlier one's outcome. Any other is told that it was not made and what
   * was, since that outcome would report a write that never happened.
   */
  static Draft repeated(
      EffectState effect,
      boolean same,
      @Nullable JsonValue earlierInput,
      JsonObject outcome,
      String step) {
    Failure failure = Fields.failure(outcome);
    if (same) {
      return (failure == null ? EventType.EFFECT_SUCCEEDED : EventType.EFFECT_FAILED)
          .draft(effect.call(), outcome.with("sameAs", step));
    }
    String message =
        "This call was not made. %s may be called only once for '%s', and was already called with %s. That call "
            .formatted(
                effect.tool(),
                effect.clearance().businessKey(),
                earlierInput == null ? "other arguments" : excerpt(earlierInput));
    String result =
        failure == null
            ? "succeeded, with the result " + excerpt(outcome.get("output"))
            : "failed, and may have changed something.";
    return refused(effect, new Failure(ErrorCode.BUSINESS_KEY_USED, message + result));
  }

  private static String excerpt(JsonValue value) {
    String text = value.toString();
    return text.length() <= MAX_EXCERPT
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_EXCERPT, -1)) + "…";
  }

  /**
   * The members that every report has: its dispatch, and its charge if that is not the reservation.
   */
  private static JsonObject charged(
      JsonObject data, EffectState effect, int dispatch, boolean happened, Charge named) {
    Charge reserved = effect.sent().get(dispatch - 1).reserved();
    // However often it is sent, a write that is safe to repeat is charged once: to its last
    // dispatch.
    boolean once = effect.isWrite() && effect.kind() != EffectKind.ONCE;
    Charge charge =
        once && dispatch < effect.dispatches()
            ? reserved.callsOnly()
            : (happened || (once && effect.output().isPresent()) ? reserved : reserved.callsOnly())
                .overriddenBy(named);
    return (charge.equals(reserved) ? data : charge.addTo(data, "charged"))
        .with("dispatch", dispatch);
  }

  /** A result that needed no dispatch: the time, a random value, or a dry run's stand-in. */
  public static Draft supplied(Call call, JsonValue output, boolean simulated) {
    return EventType.EFFECT_SUCCEEDED.draft(
        call, Json.object().with("output", output).with("simulated", simulated ? true : null));
  }

  /** A failure of an effect that is known to have changed nothing. */
  public static Draft refused(EffectState effect, Failure why) {
    return refused(effect, why, why.message());
  }

  /** Like {@link #refused(EffectState, Failure)}, with another message for a model. */
  public static Draft refused(EffectState effect, Failure why, String told) {
    return EventType.EFFECT_FAILED.draft(effect.call(), Fields.error(why, told));
  }

  /**
   * The event for a dispatch that trouble in the host cut short, which does not count against the
   * call's dispatches. If nothing can have changed, its intent is taken back.
   */
  public static Draft interrupted(
      EffectState effect, int dispatch, boolean mayHaveChanged, String reason) {
    if (mayHaveChanged || anotherIsUnknown(effect, dispatch)) {
      Draft lost = lost(effect, dispatch, true, reason);
      return new Draft(lost.type(), lost.step(), lost.data().with("uncounted", true));
    }
    return EventType.EFFECT_WITHDRAWN.draft(
        effect.call(),
        Json.object().with("dispatch", dispatch).with("reason", Fields.shorten(reason)));
  }

  private static boolean anotherIsUnknown(EffectState effect, int dispatch) {
    return IntStream.range(0, effect.dispatches())
        .anyMatch(i -> i != dispatch - 1 && effect.sent().get(i).isUnresolved());
  }

  public static Draft lost(EffectState effect, int dispatch, boolean ended, String reason) {
    return EventType.EFFECT_LOST.draft(
        effect.call(),
        Json.object()
            .with("dispatch", dispatch)
            .with("ended", ended)
            .with("reason", Fields.shorten(reason)));
  }

  public static Draft inDoubt(RunState state, EffectState effect, String reason) {
    return EventType.EFFECT_IN_DOUBT.draft(
        effect.call(),
        Json.object()
            .with("wait", state.waits.nextId(state.setup().id(), effect.call()))
            .with("reason", Fields.shorten(reason)));
  }

  /**
   * The event for a dispatch's report, however late it is, unless the journal already says as much.
   */
  public static Optional<Draft> reported(
      RunState state, EffectState effect, int dispatch, Report report) {
    Dispatch.Fate fate = effect.sent().get(dispatch - 1).fate();
    if (fate == Dispatch.Fate.REPORTED) {
      return Optional.empty();
    } else if (report instanceof Report.Succeeded success) {
      List<String> parents =
          success.artifacts().isEmpty()
              ? List.of()
              : state.step(effect.call().step()).nearestArtifacts();
      List<JsonObject> artifacts =
          success.artifacts().stream()
              .map(artifact -> artifact.toJson().with("parents", parents))
              .toList();
      return Optional.of(
          EventType.EFFECT_SUCCEEDED.draft(
              effect.call(),
              charged(JsonObject.EMPTY, effect, dispatch, true, success.charge())
                  .with("output", success.output())
                  .with("artifacts", artifacts.isEmpty() ? null : artifacts)));
    } else if (report instanceof Report.Failed failed) {
      return failed(state, effect, dispatch, failed);
    } else if (report instanceof Report.Blocked blocked) {
      return fate == Dispatch.Fate.ENDED || fate == Dispatch.Fate.RECONCILED
          ? Optional.empty()
          : Optional.of(
              interrupted(effect, dispatch, blocked.mayHaveChanged(), blocked.failure().message()));
    }
    Report.Lost lost = (Report.Lost) report;
    boolean news = fate == Dispatch.Fate.PENDING || (fate == Dispatch.Fate.UNKNOWN && lost.ended());
    Charge held = effect.sent().get(dispatch - 1).charged();
    Charge known = held.atLeast(lost.charge());
    Draft event = lost(effect, dispatch, lost.ended(), lost.reason());
    if (fate == Dispatch.Fate.RECONCILED || known.amounts().equals(held.amounts())) {
      return news ? Optional.of(event) : Optional.empty();
    }
    return Optional.of(new Draft(event.type(), event.step(), known.addTo(event.data(), "charged")));
  }

  /** That one dispatch of a write failed says nothing about another whose outcome is unknown. */
  private static Optional<Draft> failed(
      RunState state, EffectState effect, int dispatch, Report.Failed failed) {
    if (anotherIsUnknown(effect, dispatch)
        && (effect.isWrite() || dispatch < effect.dispatches())) {
      return reported(
          state,
          effect,
          dispatch,
          new Report.Lost(
              "Another dispatch has no known outcome, and this one failed: "
                  + failed.failure().message(),
              true,
              Charge.NOTHING));
    }
    return Optional.of(
        EventType.EFFECT_FAILED.draft(
            effect.call(),
            charged(
                    Fields.error(failed.failure(), failed.told()),
                    effect,
                    dispatch,
                    failed.mayHaveChanged(),
                    failed.charge())
                .with("mayHaveChanged", failed.mayHaveChanged() && effect.isWrite())));
  }

  /**
   * The event for a finding about a write with an unknown outcome.
   *
   * @param by who found it, and why they think so
   * @throws WritException if the result is not one that the tool could have returned
   */
  public static Draft reconciled(
      RunState state, EffectState effect, Reconciliation finding, JsonObject by, Limits limits) {
    JsonObject data =
        by.with("outcome", finding.outcome())
            .with("wait", Fields.unlessEmpty(effect.openWait()).orElse(null));
    if (finding.outcome().equals(Reconciliation.compensated().outcome())) {
      data =
          data.with(
              "error",
              Fields.error(
                      new Failure(
                          ErrorCode.COMPENSATED,
                          "The call to " + effect.tool() + " happened and was undone."))
                  .get("error"));
    } else if (!isNotApplied(finding)) {
      Signature tool = requireNonNull(state.setup().plan().signatures().get(effect.tool()));
      data =
          data.with(
              "output",
              Payloads.output(
                  limits,
                  "The result given for " + effect.tool(),
                  finding.result(),
                  tool.output()));
    }
    return EventType.EFFECT_RECONCILED.draft(effect.call(), data);
  }

  public static boolean isNotApplied(Reconciliation finding) {
    return finding.outcome().equals(Reconciliation.notApplied().outcome());
  }
}
