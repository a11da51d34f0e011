package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Plan;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A run at one moment. Immutable, and everything in it is durable. */
@ImplementedByWrit
public interface Run extends ContextHolder {
  /** The run's id. */
  RunId id();

  /** The tenant that owns it. */
  Tenant tenant();

  /** The name of its flow. */
  String flow();

  /** The digest of the plan that it started with and keeps. */
  String planDigest();

  /** That plan. */
  Plan plan();

  /** The run that this one is a retry, repair, fork or compensation of. */
  Optional<RunId> source();

  /** The run whose step started this one as its child. For a session's child, the session. */
  Optional<RunId> parent();

  /** The child runs that its steps have started, in that order. */
  List<RunId> children();

  /** The session that this run is a part of. */
  Optional<RunId> session();

  /** In a session, the messages that came to this run, in order. */
  List<SessionTurn> turns();

  /** How it was derived: {@code retry}, {@code repair}, {@code fork} or {@code compensate}. */
  Optional<String> derivation();

  /** The retry or repair and the compensations that have claimed this run, in that order. */
  List<RunId> successors();

  /** The retry or repair that has taken this run's place. Any further one derives from that. */
  Optional<RunId> supersededBy();

  /**
   * The compensation that this run started by itself as it ended: under {@code onFailure:
   * compensate}, or to {@linkplain dev.writ.tool.Tool#stopWith stop remote work}. It is a run of
   * its own, so await it too.
   */
  Optional<RunId> ownCompensation();

  /**
   * Each model of its plan, by name, with its id at its provider or {@code scripted}. If another
   * model answered in its place after a deploy, the id is that one's, and a caveat says so.
   */
  Map<String, String> models();

  /** Its mode. */
  RunMode mode();

  /** Its status at this moment. */
  RunStatus status();

  /** Its inputs, with defaults filled in. */
  JsonObject inputs();

  /** The flow's outputs; empty unless the run succeeded. In a session, those of the last turn. */
  JsonObject outputs();

  /**
   * The output {@code result}, which is an agent's answer, as a Java value. For a flow that has no
   * such output, all of its outputs.
   *
   * @throws WritException with the code of the run's failure; {@code invalid_use} if it has no
   *     answer yet; {@code invalid_json} if the answer does not fit the type
   */
  <T> T result(Class<T> type);

  /** In a dry run, the names of the outputs that rest on a simulated result. */
  List<String> simulatedOutputs();

  /**
   * Why the run failed, was cancelled or is blocked. In an idle session, why its last turn failed.
   */
  Optional<Failure> failure();

  /** What needs an answer. A failed or cancelled run can still have a write in doubt. */
  List<Wait> waits();

  /** The waits that are approvals. */
  default List<Wait> approvals() {
    return waits().stream().filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL)).toList();
  }

  /** The waits that are writes in doubt. */
  default List<Wait> doubts() {
    return waits().stream().filter(wait -> wait.kind().equals(Wait.Kind.IN_DOUBT)).toList();
  }

  /** Who decided what, when and why, for each wait for a person, oldest first. */
  List<Answer> answers();

  /** The steps that have begun or were skipped, in that order. */
  List<StepRun> steps();

  /**
   * The calls that steps asked for, in that order. Writ's own, such as the time and the decisions
   * of verification, are among them, under tool names that start with {@code writ.}
   */
  List<Effect> effects();

  /** What its calls stored. */
  List<Artifact> artifacts();

  /** What it may spend: the limits of its plan, as they have been raised. */
  Budget budget();

  /**
   * Whether it is unfinished and began before its store was restored, so that it sends no {@code
   * once} write until that is cleared. {@code Runs.release} ends this.
   */
  boolean isHeld();

  /** What it has spent or reserved, by counter. */
  Map<String, BigDecimal> spent();

  /** The counters that hold a guess: a reply was lost, or a provider reported no usage. */
  List<String> estimated();

  /**
   * The messages of the last agent that answered, for a later run to continue; empty if none did.
   */
  JsonArray conversation();

  /**
   * Its verification decisions, in the order in which they were made. Where there was nothing to
   * check, there is none.
   */
  List<Verification> verifications();

  /**
   * How many calls it made to each source of entropy: {@code random}, {@code data}, {@code oracle}
   * and {@code person}.
   */
  Map<String, Long> entropy();

  /** What was decided about its calls, and which writes it asked for more than once. */
  Audit audit();

  /**
   * What the rules of another policy would have decided. Grants are not applied, since the files
   * and hosts may be gone.
   */
  Audit audit(Policy policy);

  /** Its whole history. */
  List<Event> events();

  /**
   * What this run does not prove: it is not live or not finished, a check was permissive or
   * shadowed, entropy was overrun, another model answered, its store was restored, or the outcome
   * of an effect is unknown or assumed.
   */
  List<String> caveats();

  /** Whether there is no {@linkplain #caveats caveat}. It does not mean that the run succeeded. */
  default boolean certifiable() {
    return caveats().isEmpty();
  }

  /**
   * Waits until this runtime can take the run no further: it is finished, waiting or blocked. A
   * timer or back-off that is due within 30 seconds is waited for, and so is a child run that it
   * awaits, as far as that can go.
   *
   * @return the run at that moment
   * @throws WritException if the store keeps failing, the runtime closes or the thread is
   *     interrupted. The run itself is not affected.
   */
  Run await();

  /** Like {@link #await()}, and throws {@code timeout} if that takes longer. The run goes on. */
  Run await(Duration timeout);

  /**
   * Writes the run, as of this moment, to an envelope file. The file is replaced atomically. <b>It
   * is in the clear</b>, even if the store is encrypted.
   *
   * @throws WritException {@code invalid_use} if the file cannot be written
   */
  void export(Path file);

  /**
   * Like {@link #export(Path)}, to a stream, which is left open. Nothing touches the disk.
   *
   * @throws IOException if the stream does
   */
  void export(OutputStream out) throws IOException;

  /**
   * Like {@link #export}, with a signature over every line.
   *
   * @param privateKey the PEM text of an Ed25519 key, as {@code openssl genpkey -algorithm ed25519}
   *     writes it
   */
  void exportSigned(Path file, String privateKey);
}
