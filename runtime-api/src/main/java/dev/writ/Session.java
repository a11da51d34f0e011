package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.SessionTurn;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A conversation with an agent. Each message gets one turn, in the order of arrival, and budgets,
 * business keys, history rules and trust hold over all of them.
 *
 * <p>This object is only a handle. Making one reads and stores nothing, and the first message
 * creates the session. It is immutable and thread-safe, and any node can make one for the same id.
 * Every method throws {@code run_conflict} if the id belongs to a run that is no session, or to a
 * session of another flow, mode, inputs or context.
 *
 * <p>A handle may leave names out of the context, or add new ones. A deploy may not change the
 * flow's name, and a flow with neither rules nor a budget cannot take over from one that has
 * either. A flow with {@code onFailure: compensate} cannot be a session, so start such work as a
 * child run.
 *
 * <p>Given the session's id, the methods {@code signal}, {@code cancel}, {@code resume}, {@code
 * raiseBudget}, {@code release} and {@code attest} of {@link Runs} act on its newest run, while
 * {@code run} gives the first. Answer a wait by its own id.
 *
 * <p>The id has up to 110 characters, and at most 10,000 messages can wait for their turns.
 */
@ImplementedByWrit
public interface Session {
  /** The session's id, which is that of its first run. */
  RunId id();

  /**
   * A handle whose messages make the session end once it has been idle for that long, from a second
   * to a hundred years. By default a session never expires.
   */
  Session expiresAfter(Duration idle);

  /**
   * Adds a message, which is durable on return. A write that the agent has asked for and that has
   * not gone out is then not made, and its approval is void.
   *
   * @param messageId 1 to 256 characters. A message that is sent again under its id changes
   *     nothing.
   * @param message text, a record or any other value. It is the flow's input {@code prompt}.
   * @throws WritException {@code session_closed}; {@code run_conflict} if the id was used for
   *     another message; {@code invalid_input} if the message does not fit the flow
   */
  Run send(String messageId, Object message);

  /**
   * Like {@link #send(String, Object)}, and records the sender as one of the session's starters.
   */
  Run send(String messageId, Object message, String actor);

  /**
   * The session's newest run, as it stands. Its outputs and its failure are those of the last turn.
   *
   * @throws WritException {@code not_found} before the first message
   */
  Run run();

  /**
   * Waits until every message has had its turn, or a turn waits as {@link Run#await()} describes.
   */
  Run await();

  /** Like {@link #await()}, and throws {@code timeout} if that takes longer. The turn goes on. */
  Run await(Duration timeout);

  /** Every run of the session, oldest first. This reads the whole session. */
  List<Run> runs();

  /** Every message with what came of it, oldest first. This reads the whole session. */
  default List<SessionTurn> turns() {
    return runs().stream().flatMap(run -> run.turns().stream()).toList();
  }

  /**
   * The turn of one message. It reads the session from its newest run back to that message.
   *
   * @throws WritException {@code not_found}
   */
  SessionTurn turn(String messageId);

  /**
   * Refuses further messages. Those that were sent still get their turns, and then the session's
   * run succeeds. {@link Runs#cancel} stops it at once. Closing again changes nothing.
   */
  Run close(String actor, String reason);

  /**
   * Writes all of the session's runs to one envelope, as {@link Run#export(Path)} writes one.
   *
   * <p>A replay goes through each run. One from before a deploy differs from today's agent, so for
   * a test export {@link #run} alone.
   */
  void export(Path file);

  /**
   * Like {@link #export(Path)}, to a stream, which is left open.
   *
   * @throws IOException if the stream does
   */
  void export(OutputStream out) throws IOException;
}
