package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.RunEvent;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what it means for a run that the host's code or ceiling may have changed since it ran.
 */
public final class PinnedCode {
  private PinnedCode() {}

  /**
   * The events that must come before this host advances the run.
   *
   * @param retry whether to lift a block whose cause is gone, or can only be found by trying again
   */
  static List<RunEvent> check(
      RunState state,
      Map<String, Signature> registered,
      @Nullable PolicyValue ceiling,
      boolean retry) {
    List<RunEvent> events = new ArrayList<>();
    if (state.status().isFinished() || state.cancellation().isPresent()) {
      return events;
    }
    Optional<Failure> mismatch = mismatch(state, registered);
    if (mismatch.isPresent()) {
      return mismatch.equals(state.failure())
          ? events
          : List.of(new RunEvent.Blocked(mismatch.get()));
    } else if (retry && state.status() == RunStatus.BLOCKED) {
      events.add(new RunEvent.Unblocked());
    }
    events.addAll(ceiling(state, ceiling));
    return events;
  }

  /** The event that records the host's ceiling, if that is not the one that the run last had. */
  public static List<RunEvent> ceiling(RunState state, @Nullable PolicyValue ceiling) {
    JsonObject now = document(ceiling);
    return Objects.equals(now, document(state.ceiling()))
        ? List.of()
        : List.of(new RunEvent.CeilingChanged(ceiling));
  }

  private static @Nullable JsonObject document(@Nullable PolicyValue policy) {
    return policy == null ? null : policy.toJson();
  }

  /** Only what unfinished steps use matters, so retiring a tool strands no run that is past it. */
  public static Optional<Failure> mismatch(RunState state, Map<String, Signature> registered) {
    return needed(state)
        .flatMap(signature -> compare(signature, registered.get(signature.name())).stream())
        .findFirst();
  }

  /**
   * What the run's unfinished steps need and this host cannot serve, as {@link Catalog#code} names
   * it. It is empty exactly if there is no {@link #mismatch}.
   *
   * @param catalog the one for the run's plan, which has what its manifest declares
   */
  public static List<String> lacking(RunState state, Catalog catalog) {
    return needed(state).filter(pinned -> !catalog.serves(pinned)).map(Signature::code).toList();
  }

  private static Stream<Signature> needed(RunState state) {
    PlanValue plan = state.setup().plan();
    if (state
        .session()
        .filter(
            session ->
                session.isIdle() || (session.open().isEmpty() && session.redeployed().isPresent()))
        .isPresent()) {
      return Stream.empty();
    }
    // A session's next turn needs every step again.
    Stream<StepSpec> open =
        state.setup().isSession()
            ? plan.specs().stream()
            : state.steps().all().stream()
                .filter(
                    step ->
                        !step.isFinished()
                            && step.isWhole()
                            && state.setup().lineage().reused(step.id()).isEmpty())
                .map(StepState::spec);
    Stream<StepSpec> unfinished =
        open.map(spec -> spec.flow() == null ? List.of(spec) : spec.flow().allSpecs())
            .flatMap(List::stream);
    return Stream.concat(unfinished, Stream.of(StepSpec.FINAL))
        .flatMap(spec -> plan.neededBy(spec).stream())
        .distinct()
        .map(name -> requireNonNull(plan.signatures().get(name)));
  }

  private static Optional<Failure> compare(Signature pinned, @Nullable Signature now) {
    String what = (pinned.isTool() ? "Tool " : pinned.isRule() ? "The " : "Step ") + pinned.name();
    if (now == null) {
      return Optional.of(
          new Failure(
              ErrorCode.TOOL_MISSING,
              what
                  + (pinned.version().isEmpty() ? "" : " in version " + pinned.version())
                  + " is not registered. Resume the run in a host that has it, or cancel the run."));
    }
    return pinned
        .breakingChange(now)
        .map(
            change ->
                new Failure(
                    ErrorCode.TOOL_CHANGED,
                    "%s has changed since the run started: %s was %s and is now %s. Register the earlier code with Component.previous, beside a new version, or cancel the run."
                        .formatted(
                            what, change.path(), change.beforeExcerpt(), change.afterExcerpt())));
  }
}
