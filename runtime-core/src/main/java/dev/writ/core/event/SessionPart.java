package dev.writ.core.event;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A run's place in its session, and what the runs before it have left of the conversation.
 *
 * @param number counted from 1
 * @param expiresAfter how long the session may be idle
 * @param conversation null if no turn has ended yet
 * @param said the message of every earlier turn
 * @param received the {@linkplain Mail#fingerprint fingerprint} of all earlier mail, by its key
 * @param kept the messages and signals that have yet to be taken
 * @param children the child runs that earlier turns have started
 * @param closed whether the session ends after those messages
 */
public record SessionPart(
    RunId session,
    int number,
    @Nullable Duration expiresAfter,
    @Nullable JsonArray conversation,
    List<JsonValue> said,
    Map<String, String> received,
    List<Mail> kept,
    List<RunId> children,
    boolean closed) {
  /** The inputs in which a session's flow gets a message, and the conversation before it. */
  public static final String PROMPT = "prompt";

  public static final String MESSAGES = "messages";

  /** The member that marks a request to a model as the session's own conversation. */
  public static final String MARK = "session";

  /** What comes between the session's id and the number in the id of a later run. */
  public static final String INFIX = ".writ-part";

  public static SessionPart first(RunId session, @Nullable Duration expiresAfter) {
    return new SessionPart(
        session, 1, expiresAfter, null, List.of(), Map.of(), List.of(), List.of(), false);
  }

  /** The id of the session's run with that number. */
  public RunId idOf(int part) {
    return idOf(session, part);
  }

  public static RunId idOf(RunId session, int part) {
    return part == 1 ? session : RunId.of(session + INFIX + part);
  }

  public RunId next() {
    return idOf(number + 1);
  }

  /** The session that a run with this id would be a part of. */
  public static RunId sessionOf(RunId run) {
    return RunId.of(run.value().replaceFirst(Pattern.quote(INFIX) + "[0-9]{1,9}$", ""));
  }

  /** The number of a session's run, by its id. */
  public static int numberOf(RunId run) {
    String rest = run.value().substring(sessionOf(run).value().length());
    return rest.isEmpty() ? 1 : Integer.parseInt(rest.substring(INFIX.length()));
  }
}
