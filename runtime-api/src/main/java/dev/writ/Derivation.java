package dev.writ;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request for a new run that is linked to a finished one, its source. Immutable: each setting
 * returns a copy. {@link Runs#preview} says what it would do, and {@link Runs#derive} does it.
 *
 * <p>A retry or a repair never repeats a {@code once} or {@code keyed} write that was applied and
 * not compensated. It claims its source, so that it is the only one: after that, derive from it
 * instead.
 *
 * <p>A step is reused if the source succeeded at its path with the same input and signature, its
 * output still fits its schema, and it was not compensated. An agent's signature includes its
 * instructions. Values, assertions and routes are computed anew. Nothing is reused if the
 * verification policy, a dataset or the entropy limits have changed, or if the source overran those
 * limits. Nor is a step whose failed verification was only recorded. Rules of the phase {@code end}
 * see the calls of reused steps, without their requests to models.
 *
 * <p>The new run copies what it reuses, so it replays without its source. It has the host's
 * ceiling, or its source's if the host has none. A limit of the budget that was raised stays
 * raised, unless a repair changes it. If the host dies between a claim and its run, the next
 * request creates that run.
 */
public final class Derivation {
  private final Kind kind;
  private final RunId source;
  private final @Nullable Flow flow;
  private final @Nullable RunId id;
  private final List<String> steps;
  private final JsonObject inputs;

  /** How a run is derived. */
  public enum Kind {
    /** The same plan. It reuses what succeeded, and executes the rest. */
    RETRY,
    /** A changed manifest. It reuses what succeeded and has not changed. */
    REPAIR,
    /** The same plan with knowingly fresh effects. It claims nothing. */
    FORK,
    /** The declared inverses of what succeeded, in reverse order. */
    COMPENSATE;

    /** The name in events and on the command line. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private Derivation(
      Kind kind,
      RunId source,
      @Nullable Flow flow,
      @Nullable RunId id,
      List<String> steps,
      JsonObject inputs) {
    this.kind = kind;
    this.source = requireNonNull(source, "source");
    this.flow = flow;
    this.id = id;
    this.steps = steps;
    this.inputs = inputs;
  }

  private static Derivation of(Kind kind, RunId source, @Nullable Flow flow) {
    return new Derivation(kind, source, flow, null, List.of(), JsonObject.EMPTY);
  }

  /** Executes the steps that did not succeed, and those after them. */
  public static Derivation retry(RunId source) {
    return of(Kind.RETRY, source, null);
  }

  /** Like a retry, and also executes the steps whose input or tool is different in this flow. */
  public static Derivation repair(RunId source, Flow changed) {
    return of(Kind.REPAIR, source, requireNonNull(changed, "flow"));
  }

  /**
   * Executes every step again, or those {@linkplain #from from} some. <b>Their writes happen
   * again.</b>
   */
  public static Derivation fork(RunId source) {
    return of(Kind.FORK, source, null);
  }

  /**
   * Undoes what has not been undone yet. It goes on past failures, and can be asked for again.
   *
   * <p>It has a step {@code undo:PATH} for each step or pass that succeeded and declares an
   * inverse. Compensating a retry or repair also undoes what its sources did, while a fork undoes
   * only its own steps. Steps that share a write by its business key owe one inverse. A step that
   * made a second, different write in a retry owes two, and the second is named {@code PATH@N}.
   * Once a compensation has finished, the source can be retried or repaired.
   */
  public static Derivation compensate(RunId source) {
    return of(Kind.COMPENSATE, source, null);
  }

  /** How the run is derived. */
  public Kind kind() {
    return kind;
  }

  /** The run that it is derived from. */
  public RunId source() {
    return source;
  }

  /** The flow of a repair. */
  public Optional<Flow> flow() {
    return Optional.ofNullable(flow);
  }

  /** Names the new run, so that asking again returns it. Otherwise it gets a new id. */
  public Derivation id(RunId run) {
    return new Derivation(kind, source, flow, requireNonNull(run, "id"), steps, inputs);
  }

  /** The new run's id, if it was named. */
  public Optional<RunId> id() {
    return Optional.ofNullable(id);
  }

  /** Executes these steps and those after them, even if they succeeded. Not for a compensation. */
  public Derivation from(String... paths) {
    refuse(kind == Kind.COMPENSATE, "A compensation undoes the whole run, and takes no steps.");
    return new Derivation(kind, source, flow, id, List.of(paths), inputs);
  }

  /** The steps that were chosen. */
  public List<String> steps() {
    return steps;
  }

  /** Replaces some of the source's inputs, from a map or a record. Only for a repair or a fork. */
  public Derivation inputs(Object named) {
    refuse(
        kind != Kind.REPAIR && kind != Kind.FORK,
        "Only a repair or a fork can change a run's inputs.");
    return new Derivation(kind, source, flow, id, steps, Json.from(named).asObject());
  }

  /** The inputs that are replaced. */
  public JsonObject inputs() {
    return inputs;
  }

  private static void refuse(boolean wrong, String message) {
    if (wrong) {
      throw new WritException(ErrorCode.INVALID_USE, message);
    }
  }
}
