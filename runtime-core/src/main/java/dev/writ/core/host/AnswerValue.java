package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunEvent;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.WaitState;
import dev.writ.core.state.Waits;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.Answer;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One answer, as a run's events give it. */
record AnswerValue(
    String waitId,
    Wait.Kind kind,
    String step,
    Optional<Effect> effect,
    Instant asked,
    Instant time,
    Answer.Outcome outcome,
    Optional<Approver> by,
    String reason,
    Optional<JsonValue> value)
    implements Answer {

  /** A copy of those of a run. */
  static List<Answer> allOf(RunState state) {
    return state.waits().answers().stream().<Answer>map(one -> of(state, one)).toList();
  }

  private static AnswerValue of(RunState state, Waits.Answered answered) {
    WaitState wait = answered.about();
    Said said = Said.by(answered.event());
    Optional<Actor> by = Optional.ofNullable(said.by());
    return new AnswerValue(
        wait.id(),
        wait.kind(),
        StepState.withoutAttempt(wait.step()),
        Optional.ofNullable(wait.call()).map(state.calls()::get),
        answered.asked(),
        answered.time(),
        said.outcome(),
        by.map(actor -> Approver.of(actor.name(), actor.roles())),
        by.map(Actor::reason).orElse(""),
        Optional.ofNullable(said.value()));
  }

  private record Said(Outcome outcome, @Nullable Actor by, @Nullable JsonValue value) {
    static Said by(JournalEvent event) {
      if (event instanceof CallEvent.Endorsed vote) {
        return new Said(Outcome.ENDORSED, vote.by(), null);
      } else if (event instanceof RunEvent.BudgetRaised raised) {
        return new Said(Outcome.RAISED, raised.by(), Json.from(raised.limits()));
      } else if (event instanceof CallEvent.Reconciled finding) {
        JsonValue result = finding.outcome() == null ? null : finding.outcome().output();
        return new Said(
            finding.outcome() == null
                ? Outcome.NOT_APPLIED
                : result == null ? Outcome.COMPENSATED : Outcome.APPLIED,
            finding.by(),
            result);
      } else if (event instanceof CallEvent.Answered answer) {
        return switch (answer.answer()) {
          case APPROVED -> new Said(Outcome.APPROVED, answer.by(), null);
          case AMENDED -> new Said(Outcome.AMENDED, answer.by(), answer.replacement());
          case DENIED -> new Said(Outcome.DENIED, answer.by(), null);
          case SIGNALLED ->
              new Said(Outcome.SIGNALLED, answer.by(), requireNonNull(answer.outcome()).output());
          case EXPIRED -> new Said(Outcome.EXPIRED, null, null);
          default -> new Said(Outcome.VOIDED, answer.by(), null);
        };
      }
      boolean timedOut =
          event instanceof CallEvent.Settled end
              && end.dispatch() == 0
              && end.outcome().failure() != null
              && end.outcome().failure().code().equals(ErrorCode.TIMEOUT);
      return new Said(timedOut ? Outcome.EXPIRED : Outcome.VOIDED, null, null);
    }
  }
}
