package dev.writ.core.host;

import dev.writ.core.event.Actor;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.state.RunState;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A copy of one turn of a session. */
record SessionTurnValue(
    String messageId,
    JsonValue message,
    Optional<String> sender,
    RunStatus status,
    JsonObject outputs,
    Optional<Failure> failure)
    implements SessionTurn {
  /** The turns that have begun, and then the messages that wait for theirs. */
  static List<SessionTurn> allOf(RunState state) {
    Stream<SessionTurn> begun =
        state.session().stream()
            .flatMap(session -> session.turns().stream())
            .map(
                turn ->
                    turn.end() == null
                        ? unfinished(state, turn.message(), state.status())
                        : ended(turn.message(), turn.end()));
    return Stream.concat(
            begun,
            state.mailbox().named(Mail.MESSAGE).stream()
                .filter(message -> !state.session().orElseThrow().isContinued())
                .map(message -> unfinished(state, message, RunStatus.WAITING)))
        .toList();
  }

  private static SessionTurn ended(Mail message, RunEvent.TurnEnded end) {
    return new SessionTurnValue(
        message.id(),
        message.value(),
        senderOf(message),
        end.status(),
        end.outputs(),
        Optional.ofNullable(end.failure()));
  }

  private static SessionTurn unfinished(RunState state, Mail message, RunStatus status) {
    boolean over = state.status().isFinished();
    return new SessionTurnValue(
        message.id(),
        message.value(),
        senderOf(message),
        over ? state.status() : status,
        JsonObject.EMPTY,
        state.failure().filter(why -> over || status == RunStatus.BLOCKED));
  }

  private static Optional<String> senderOf(Mail message) {
    return Optional.ofNullable(message.by()).map(Actor::name);
  }
}
