package dev.writ.core.event;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.verify.Evidence;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a derived run, a child or a later run of a session inherits. All of it is in that run's
 * first event, so the run stays whole when its source is gone.
 *
 * @param origin null for a run that was not derived
 * @param reused the successes of the source that the run takes over, by step
 * @param writes those of earlier runs that stand
 * @param retired the idempotency keys of writes that were undone, which must not be used again
 * @param inverses those that a compensation executes, or that a retry's own compensation will have
 *     to
 * @param spent what the runs before this one have spent
 * @param raised the limits that somebody raised in those runs
 * @param family null if the run begins with no relatives to share business keys with
 */
public record Lineage(
    @Nullable Origin origin,
    Map<String, Reused> reused,
    List<Write> writes,
    Set<String> retired,
    List<Inverse> inverses,
    Charge spent,
    Map<String, BigDecimal> raised,
    @Nullable SessionPart session,
    @Nullable Parent parent,
    @Nullable Family family) {
  /**
   * Under this name a compensation or a session's next run takes over the calls that rules can
   * read.
   */
  public static final String SEEN = "source";

  public static final Lineage NONE =
      new Lineage(
          null,
          Map.of(),
          List.of(),
          Set.of(),
          List.of(),
          Charge.NOTHING,
          Map.of(),
          null,
          null,
          null);

  /**
   * How a run was derived.
   *
   * @param keys of the runs whose idempotency keys it shares, or null if it has its own
   * @param by null until somebody asks for the run
   */
  public record Origin(
      Derivation.Kind kind, RunId source, @Nullable KeyScope keys, @Nullable Actor by) {}

  /**
   * What sets the idempotency keys of a run, and of its retries and repairs, apart from all others.
   *
   * @param run the first of those runs
   * @param flow the name of that run's flow, or null if it began when keys did not cover that
   */
  public record KeyScope(RunId run, @Nullable String flow) {}

  /**
   * A success of the source.
   *
   * @param foreign whether its write is another run's or another step's to compensate
   */
  public record Reused(
      JsonValue output,
      List<ArtifactValue> artifacts,
      List<Evidence> evidence,
      List<Effect> calls,
      boolean simulated,
      boolean foreign) {}

  /** A call of a reused step, for the rules at the derived run's end. */
  public record PastCall(
      String step,
      String tool,
      JsonValue input,
      String decision,
      Optional<String> rule,
      String idempotencyKey,
      int dispatches,
      Optional<JsonValue> output,
      Optional<Failure> failure,
      boolean simulated)
      implements Effect {}

  /**
   * A {@code once} or {@code keyed} write that an earlier attempt or run made, or may have made.
   *
   * @param step the step's path, without the attempt
   * @param input kept only for a write with a business key, to say what was done under that key
   * @param outcome what the same call gets; null if the write failed and may have changed something
   * @param fingerprint of the step and the input that it had
   * @param definition of the step as its manifest had it
   */
  public record Write(
      String step,
      String tool,
      String inputDigest,
      String key,
      String businessKey,
      @Nullable JsonValue input,
      @Nullable Outcome outcome,
      String fingerprint,
      String definition) {
    public Write {
      businessKey = Normalizer.normalize(businessKey, Normalizer.Form.NFC);
    }

    public boolean isApplied() {
      return outcome != null;
    }
  }

  /**
   * The inverse of a step that succeeded, ready to be executed by another run.
   *
   * @param step the path of the step that it undoes, with a number if that step owes several
   * @param written its {@code with} as the manifest has it, which is what may name secrets
   * @param rendered its input as an output, or the failure that rendering gave
   * @param policies of the sub-flows around that step, which bind its inverse too
   */
  public record Inverse(
      String step, String uses, JsonValue written, Outcome rendered, List<PolicyValue> policies) {
    /** A compensation's step has this before the path of the step that it undoes. */
    public static final String PREFIX = "undo:";

    /** The same inverse under a name of its own, for a step that already owes one. */
    public Inverse numbered(int number) {
      return new Inverse(step + "@" + number, uses, written, rendered, policies);
    }

    /** The path of the step that an inverse of this name undoes. */
    public static String path(String name) {
      return name.replaceFirst("@\\d+$", "");
    }
  }

  /** Records who asked for the run, and why. */
  public Lineage by(Actor actor) {
    Origin from = requireNonNull(origin);
    return new Lineage(
        new Origin(from.kind(), from.source(), from.keys(), actor),
        reused,
        writes,
        retired,
        inverses,
        spent,
        raised,
        session,
        parent,
        family);
  }

  public Lineage in(SessionPart part) {
    return new Lineage(
        origin, reused, writes, retired, inverses, spent, raised, part, parent, family);
  }

  public Lineage childOf(Parent run, Family shared) {
    return new Lineage(
        origin, reused, writes, retired, inverses, spent, raised, session, run, shared);
  }

  /** The policies of its ancestors, which bind a child too. */
  public List<PolicyValue> policies() {
    return parent == null ? List.of() : parent.policies();
  }

  /** The calls of earlier runs that history rules and trust sets read. */
  public List<Effect> seen() {
    return reused(SEEN)
        .filter(unused -> session != null || is(Derivation.Kind.COMPENSATE))
        .map(Reused::calls)
        .orElse(List.of());
  }

  /**
   * The run under which a store indexes this one: its source, its session's first, or its parent.
   */
  public Optional<RunId> indexedUnder() {
    return source()
        .or(
            () ->
                Optional.ofNullable(session)
                    .filter(part -> part.number() > 1)
                    .map(SessionPart::session))
        .or(() -> Optional.ofNullable(parent).map(Parent::run));
  }

  public Optional<RunId> source() {
    return Optional.ofNullable(origin).map(Origin::source);
  }

  public boolean is(Derivation.Kind kind) {
    return origin != null && origin.kind() == kind;
  }

  public Optional<Reused> reused(String step) {
    return Optional.ofNullable(reused.get(step));
  }
}
