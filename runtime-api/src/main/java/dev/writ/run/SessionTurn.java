package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** One message of a session, and what came of it. Immutable. */
@ImplementedByWrit
public interface SessionTurn {
  /** The id that the sender gave the message. */
  String messageId();

  /** The message, with secrets masked. */
  JsonValue message();

  /** Who sent it, if the host said. */
  Optional<String> sender();

  /**
   * {@code waiting} while earlier messages are ahead of it, and the run's own status during its
   * turn. It ends {@code succeeded}, {@code failed}, or {@code cancelled} if a later message or a
   * cancel cut it short.
   */
  RunStatus status();

  /** The flow's outputs; empty unless the turn succeeded. An agent's answer is {@code result}. */
  JsonObject outputs();

  /** Why the turn failed or was cut short. */
  Optional<Failure> failure();
}
