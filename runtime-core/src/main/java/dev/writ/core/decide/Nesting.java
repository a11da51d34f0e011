package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Simulated;
import dev.writ.core.event.StepEvent;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.Group;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides what a step does once its children have all finished: it repeats, or it ends. */
final class Nesting {
  /** Another attempt would meet the same answer, or would go against somebody's decision. */
  private static final Set<ErrorCode> PERMANENT =
      Set.of(
          ErrorCode.DENIED,
          ErrorCode.APPROVAL_DENIED,
          ErrorCode.APPROVAL_EXPIRED,
          ErrorCode.INVALID_INPUT,
          ErrorCode.LIMIT_EXCEEDED,
          ErrorCode.CANCELLED,
          ErrorCode.SUPERSEDED,
          ErrorCode.COMPENSATED,
          ErrorCode.BUSINESS_KEY_USED,
          ErrorCode.VERIFICATION_FAILED,
          ErrorCode.ENTROPY_EXHAUSTED,
          ErrorCode.CONTEXT_OVERFLOW,
          ErrorCode.SECRET_MISSING);

  private final RunState state;
  private final StepState step;
  private final Group children;
  private final Limits limits;
  private final StepDraft event;

  private Nesting(RunState state, StepState step, Limits limits) {
    this.state = state;
    this.step = step;
    this.children = step.children().orElseThrow();
    this.limits = limits;
    this.event = new StepDraft(state, step, limits);
  }

  static StepEvent next(RunState state, StepState step, Limits limits) {
    Nesting nesting = new Nesting(state, step, limits);
    return nesting.event.decide(nesting::next);
  }

  private StepEvent next() {
    Optional<Failure> failure = children.failure();
    if (failure.isPresent() || children.wasCutShort()) {
      return event.ended(
          failure.isPresent() ? RunStatus.FAILED : RunStatus.CANCELLED,
          failure.orElse(StepEnd.HALTED));
    }
    boolean oneAtATime = step.role() == StepState.Role.LOOP || step.role() == StepState.Role.RETRY;
    event.simulate(
        (oneAtATime ? children.last().stream() : children.members().stream())
            .anyMatch(StepState::simulated),
        Simulated.VALUE);
    return switch (step.role()) {
      case EACH ->
          event.succeeded(
              JsonArray.of(
                  children.members().stream().map(pass -> pass.output().orElseThrow()).toList()));
      case FLOW ->
          event.succeeded(children.members().get(0).frame().outputs(limits, new ArrayList<>()));
      case LOOP -> loop(requireNonNull(step.spec().loop()));
      case RETRY, LEAF -> retry(requireNonNull(step.spec().retry()));
    };
  }

  /**
   * Without an initial value there is nothing to test yet, so the first pass is made in any case.
   */
  private StepEvent loop(StepSpec.Loop loop) {
    int passes = children.members().size();
    JsonValue previous =
        children.last().flatMap(StepState::output).or(step::givenInput).orElse(null);
    if (previous == null || (passes == 0 && event.isSimulated())) {
      return event.repeating(null);
    } else if (event.isSimulated()) {
      return event
          .note("Its condition rests on simulated values, so it ends after one pass.")
          .succeeded(previous);
    } else if (!event
        .evaluate(
            "while",
            loop.condition(),
            Json.object().with("previous", previous).with("index", passes),
            true)
        .asBoolean()) {
      return event.succeeded(previous);
    } else if (passes == loop.max()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "The loop's condition is still true after "
              + passes
              + " passes, its max: "
              + loop.condition().text());
    }
    return event.repeating(null);
  }

  private StepEvent retry(StepSpec.Retry retry) {
    int attempts = children.members().size();
    StepState last = children.last().orElse(null);
    if (last == null) {
      return event.repeating(Duration.ZERO);
    } else if (last.status().orElseThrow() == RunStatus.SUCCEEDED) {
      return event.succeeded(last.output().orElseThrow());
    }
    Failure failure = last.failure().orElseThrow();
    // Code is entered again and the gate guards each of its writes. A lone write is all that there
    // is to repeat.
    boolean unsafe =
        last.calls().values().stream()
            .anyMatch(
                effect ->
                    effect.tool().equals(step.spec().uses())
                        && EarlierWrites.madeBy(state, effect).isPresent());
    if (attempts < retry.attempts() && !unsafe && !PERMANENT.contains(failure.code())) {
      return event.repeating(Duration.ofMillis(backoffMillis(retry, attempts)));
    }
    String why =
        unsafe
            ? " It is not retried, because it may have changed something."
            : attempts > 1 ? " That was attempt " + attempts + "." : "";
    return event.ended(RunStatus.FAILED, new Failure(failure.code(), failure.message() + why));
  }

  /**
   * Doubles up to the maximum, less up to half. The jitter is a hash, so deciding needs no
   * randomness.
   */
  private long backoffMillis(StepSpec.Retry retry, int attempts) {
    long most =
        BigInteger.valueOf(retry.backoff().toMillis())
            .shiftLeft(attempts - 1)
            .min(BigInteger.valueOf(retry.maxBackoff().toMillis()))
            .longValue();
    String digest = Json.from(List.of(state.setup().id().value(), step.id(), attempts)).digest();
    return most - Long.parseLong(digest.substring(digest.length() - 12), 16) % (most / 2 + 1);
  }
}
