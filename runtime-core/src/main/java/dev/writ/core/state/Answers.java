package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.json.Violation;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides what an answer from outside does to a run: an approval, a refusal, a cancel, or time. */
public final class Answers {
  private Answers() {}

  /** The run that a wait's id, or a run's, belongs to. */
  public static RunId runOf(String waitId) {
    return RunId.of(waitId.replaceFirst("(?s):.*", ""));
  }

  public static List<Draft> approve(RunState state, String id, Actor actor) {
    return answer(state, id, EventType.APPROVAL_GRANTED, actor.addTo(JsonObject.EMPTY));
  }

  /** The message is for the model, which is told neither who refused nor why. */
  public static List<Draft> deny(RunState state, String id, Actor actor, String message) {
    String told =
        "The call was refused, and was not made."
            + (message.isBlank() ? "" : " " + message.strip());
    return answer(
        state,
        id,
        EventType.APPROVAL_DENIED,
        actor.addTo(
            Fields.error(
                new Failure(ErrorCode.APPROVAL_DENIED, actor.did("The call was refused")), told)));
  }

  private static List<Draft> answer(RunState state, String id, EventType answer, JsonObject data) {
    if (isRepeated(state, id, Wait.Kind.APPROVAL, answer, closer -> true)) {
      return List.of();
    }
    WaitState wait = find(state, id, Wait.Kind.APPROVAL);
    return List.of(
        answer.draft(
            wait.about(),
            data.with("wait", wait.id())
                .with("inputDigest", state.effect(wait.about()).input().digest())));
  }

  public static List<Draft> expire(RunState state, Instant now) {
    return Stream.concat(expireWaits(state, now), state.lookUps.fire(now)).toList();
  }

  private static Stream<Draft> expireWaits(RunState state, Instant now) {
    return state.waits.expired(now).stream()
        .map(
            wait -> {
              JsonObject data = Json.object().with("wait", wait.id());
              if (wait.kind().equals(Wait.Kind.TIMER)) {
                return EventType.TIMER_FIRED.draft(
                    wait.about(), data.with("output", JsonNull.NULL));
              } else if (wait.kind().equals(Wait.Kind.SIGNAL)) {
                return Effects.refused(
                    state.effect(wait.about()),
                    new Failure(ErrorCode.TIMEOUT, "No signal came by " + wait.expires() + "."));
              }
              Failure why =
                  new Failure(
                      ErrorCode.APPROVAL_EXPIRED,
                      "Nobody approved the call to "
                          + wait.about().tool()
                          + " by "
                          + wait.expires()
                          + ".");
              return EventType.APPROVAL_EXPIRED.draft(
                  wait.about(), Fields.error(why).with("wait", wait.id()));
            });
  }

  public static List<Draft> signal(
      RunState state, String id, JsonValue answer, Actor actor, Limits limits) {
    if (isRepeated(
        state,
        id,
        Wait.Kind.SIGNAL,
        EventType.SIGNAL_RECEIVED,
        closer -> closer.get("output").equals(answer))) {
      return List.of();
    }
    WaitState wait = find(state, id, Wait.Kind.SIGNAL);
    List<Violation> violations =
        Pauses.answer(wait.about().input()).check(Payloads.within(limits, "The answer", answer));
    if (!violations.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The answer does not fit what step "
              + wait.step()
              + " waits for: "
              + Violation.describe(violations));
    }
    return List.of(
        EventType.SIGNAL_RECEIVED.draft(
            wait.about(),
            actor.addTo(Json.object().with("wait", wait.id()).with("output", answer))));
  }

  /** The predicate says whether a call is in its tool's code, where it may yet take effect. */
  public static List<Draft> reconcile(
      RunState state,
      String id,
      Reconciliation finding,
      Actor actor,
      Predicate<Call> isRunning,
      Limits limits) {
    if (isRepeated(
        state,
        id,
        Wait.Kind.IN_DOUBT,
        EventType.EFFECT_RECONCILED,
        closer ->
            Fields.text(closer, "outcome").equals(finding.outcome())
                && closer.find("output").orElse(JsonNull.NULL).equals(finding.result()))) {
      return List.of();
    }
    EffectState effect = state.effect(find(state, id, Wait.Kind.IN_DOUBT).about());
    if (Effects.isNotApplied(finding) && isRunning.test(effect.call())) {
      throw new WritException(
          ErrorCode.STILL_RUNNING,
          "Call "
              + effect
              + " is still running in this process and may yet happen. Wait for it to end, or restart the host.");
    }
    return List.of(
        Effects.reconciled(state, effect, finding, actor.addTo(JsonObject.EMPTY), limits));
  }

  public static List<Draft> cancel(RunState state, Actor actor) {
    if (state.status().isFinished() || state.cancellation().isPresent()) {
      return List.of();
    }
    return List.of(
        EventType.CANCEL_REQUESTED.draft(
            actor.addTo(
                Fields.error(
                    new Failure(ErrorCode.CANCELLED, actor.did("The run was cancelled"))))));
  }

  /** Whether the same answer has already closed the wait. */
  private static boolean isRepeated(
      RunState state, String id, Wait.Kind kind, EventType answer, Predicate<JsonObject> same) {
    return state
        .waits
        .closedBy(meant(state, id, kind))
        .filter(closer -> EventType.of(closer) == answer && same.test(closer.data()))
        .isPresent();
  }

  /** The open wait that a wait's id, or a run's, names. */
  private static WaitState find(RunState state, String id, Wait.Kind kind) {
    String meant = meant(state, id, kind);
    Optional<Draft> closer = state.waits.closedBy(meant);
    if (closer.isPresent()) {
      throw closed(meant, closer.get());
    }
    return state
        .waits
        .find(meant)
        .filter(wait -> wait.kind().equals(kind))
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.NOT_FOUND,
                    id + " names no wait of kind " + kind + ". " + whatIsOpen(state)));
  }

  /**
   * A run's id stands for a wait only while the run has ever had just one of that kind. Otherwise
   * an answer that was sent twice would answer the next wait, which its sender has never seen.
   */
  private static String meant(RunState state, String id, Wait.Kind kind) {
    List<String> candidates = state.waits.everOpened(kind);
    if (!id.equals(state.setup().id().value()) || candidates.isEmpty()) {
      return id;
    } else if (candidates.size() > 1) {
      throw new WritException(
          ErrorCode.AMBIGUOUS_WAIT,
          "Run %s has had %s waits of kind %s, so its id names none of them, and nothing was changed. Give the wait's own id. %s"
              .formatted(id, candidates.size(), kind, whatIsOpen(state)));
    }
    return candidates.get(0);
  }

  private static String whatIsOpen(RunState state) {
    return state.openWaits().isEmpty()
        ? "The run's status is " + state.status() + "."
        : "The run waits for " + list(state.openWaits()) + ".";
  }

  private static WritException closed(String id, Draft closer) {
    if (EventType.of(closer) == EventType.APPROVAL_EXPIRED) {
      return new WritException(
          ErrorCode.APPROVAL_EXPIRED, "Approval " + id + " has expired, and its call was refused.");
    }
    String by =
        Fields.unlessEmpty(Fields.text(closer.data(), "actor"))
            .map(name -> ", by " + name)
            .orElse("");
    return new WritException(
        ErrorCode.WAIT_CLOSED, "Wait " + id + " is already closed (" + closer.type() + by + ").");
  }

  private static String list(Collection<WaitState> waits) {
    return waits.stream()
        .map(
            wait ->
                wait.id()
                    + " ("
                    + wait.kind()
                    + (wait.call() == null ? "" : ", " + wait.about().tool())
                    + " in step "
                    + wait.step()
                    + ")")
        .collect(Collectors.joining(", "));
  }
}
