package dev.writ.core.decide;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.SessionPart;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.UserInputs;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.Writes;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.run.Attachment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides how a session's turns begin and end, and which calls give way to a later message. */
final class SessionMoves {
  static final Failure SUPERSEDED =
      new Failure(
          ErrorCode.SUPERSEDED,
          "This call was not made, because the user has written again. Read the new message, and then decide whether to ask for the call again.");

  /** The part of {@link Limits#runBytes} past which a session's run is large. */
  private static final int SHARE_OF_LIMIT = 64;

  private SessionMoves() {}

  /**
   * What follows when no turn is going on. A run is not large before it has outgrown what it took
   * over, so all that is ever taken over for that reason is at most as large as the session.
   */
  static Optional<JournalEvent> betweenTurns(RunState state, SessionState session, Limits limits) {
    if (session.isContinued() || session.next().isEmpty()) {
      return session.isContinued() || session.closing().isPresent()
          ? Optional.of(end(session))
          : Optional.empty();
    }
    boolean large =
        !session.turns().isEmpty()
            && state.bytes() > Math.max(limits.runBytes() / SHARE_OF_LIMIT, session.firstBytes());
    return Optional.of(
        large || session.redeployed().isPresent()
            ? new RunEvent.Closed(RunEvent.Closing.CONTINUED, null)
            : new RunEvent.TurnStarted(session.next().orElseThrow()));
  }

  /** A session that has run its course has succeeded, whatever became of single turns. */
  static RunEvent end(SessionState session) {
    return session
        .answer()
        .map(last -> new RunEvent.Succeeded(last.outputs(), last.simulated()))
        .orElse(new RunEvent.Succeeded(JsonObject.EMPTY, List.of()));
  }

  /** The end of a turn, in place of the event that would have ended a run of its flow. */
  static JournalEvent endTurn(RunState state, SessionState session, JournalEvent end) {
    Mail message = session.open().orElseThrow();
    if (end instanceof RunEvent.Succeeded success) {
      return new RunEvent.TurnEnded(
          message.id(),
          success.outputs(),
          success.simulated(),
          null,
          conversation(state, session, null));
    } else if (end instanceof RunEvent.Stopped stopped) {
      return new RunEvent.TurnEnded(
          message.id(),
          JsonObject.EMPTY,
          List.of(),
          stopped.why(),
          conversation(state, session, stopped.why()));
    }
    return end;
  }

  /**
   * What the turn's model was last sent, and its answer. A failed turn that wrote nothing is left
   * out, so that a message which a provider refuses does not fail every later turn too.
   */
  private static JsonArray conversation(
      RunState state, SessionState session, @Nullable Failure failure) {
    List<CallState> calls =
        state.steps().current().stream()
            .sorted(StepState.PLAN_ORDER)
            .flatMap(step -> step.calls().values().stream())
            .toList();
    List<CallState> writes =
        calls.stream().filter(call -> Writes.isMade(call, state.setup().plan())).toList();
    if (!state.setup().plan().inputs().containsKey(SessionPart.MESSAGES)
        || (failure != null && writes.isEmpty() && !session.isSuperseded())) {
      return session.conversation();
    }
    CallState asked =
        calls.stream()
            .filter(SessionMoves::isOfConversation)
            .reduce((earlier, later) -> later)
            .orElse(null);
    List<JsonValue> messages =
        new ArrayList<>(
            asked == null
                ? session.conversation().items()
                : asked.input().asObject().get(SessionPart.MESSAGES).asList());
    if (asked == null) {
      JsonValue said = session.open().orElseThrow().value();
      messages.add(
          Message.user(said instanceof JsonString text ? text.value() : said.toString())
              .attachments(Attachment.in(said))
              .toJson());
    }
    if (failure == null) {
      Optional.ofNullable(asked)
          .flatMap(CallState::output)
          .map(reply -> reply.asObject().get("message"))
          .filter(reply -> Message.fromJson(reply).calls().isEmpty())
          .ifPresent(messages::add);
    } else {
      writes.stream()
          .filter(write -> asked == null || write.position() > asked.position())
          .map(SessionMoves::noteOn)
          .forEach(messages::add);
    }
    return JsonArray.of(messages);
  }

  private static boolean isOfConversation(CallState call) {
    return call.tool().startsWith(Signature.MODEL)
        && call.input() instanceof JsonObject request
        && request.find(SessionPart.MARK).isPresent();
  }

  private static JsonValue noteOn(CallState write) {
    return Message.user(
            UserInputs.NOTE + "The last turn broke off after it had " + Writes.describe(write))
        .toJson();
  }

  /**
   * Whether a later message comes before this call, which has not happened. It comes before any
   * approval, before a write that leaves no work half done, and then before the turn's next reply.
   */
  static boolean givesWay(RunState state, CallState call) {
    SessionState session = state.session().filter(open -> open.next().isPresent()).orElse(null);
    if (session == null || call.isUnresolved()) {
      return false;
    } else if (call.tool().equals(Intrinsics.START)) {
      return session.isLateStart(call.id());
    } else if (!call.isToTool(state.setup().plan())) {
      return session.isSuperseded() && call.tool().startsWith(Signature.MODEL);
    }
    boolean needsApproval =
        call.phase() == CallState.Phase.WAITING
            || (!call.approved()
                && call.authorization().ruling().decision() == Ruling.Decision.ASK);
    return needsApproval || (call.isWrite() && !session.isMidway(call.id()));
  }
}
