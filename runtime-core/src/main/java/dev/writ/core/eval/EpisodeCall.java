package dev.writ.core.eval;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A call with its place in its episode. Two calls are equal only if they are one. */
final class EpisodeCall {
  /** What became of a call. */
  enum Fate {
    /** The gate denied it. */
    DENIED,
    /** It was sent, or it was still on its way there when its trial stopped. */
    MADE,
    /** A person refused it, a message came first, or it repeated an earlier write. */
    NOT_MADE
  }

  final CallState state;
  final Arguments arguments;
  final int turn;

  /** The step's path within its turn, after that of the step which started its run. */
  final String step;

  /** Null for a reported call to a tool that nobody declares. */
  final @Nullable EffectKind kind;

  private final int requested;
  private int settled = Integer.MAX_VALUE;
  private boolean limited;
  private boolean waitedForApproval;
  private final List<Demand> demands = new ArrayList<>();
  private CallEvent.@Nullable Answered answer;

  EpisodeCall(
      CallState state,
      Arguments arguments,
      int turn,
      String step,
      @Nullable EffectKind kind,
      int position) {
    this.state = state;
    this.arguments = arguments;
    this.turn = turn;
    this.step = step;
    this.kind = kind;
    this.requested = position;
  }

  /** Takes in one of its events, while its episode is read. */
  void follow(CallEvent event, int position) {
    settled = position;
    if (event instanceof CallEvent.Limited checked) {
      limited |= checked.ruling().decision() != Ruling.Decision.ALLOW;
    } else if (event instanceof CallEvent.WaitOpened wait
        && wait.kind().equals(Wait.Kind.APPROVAL)) {
      waitedForApproval = true;
      demands.addAll(wait.demands());
    } else if (event instanceof CallEvent.Answered closed && closed.by() != null) {
      answer = closed;
    }
  }

  String tool() {
    return state.tool();
  }

  boolean isToTool() {
    return !tool().startsWith(Intrinsics.PREFIX) && !tool().startsWith(Signature.MODEL);
  }

  boolean isWrite() {
    return isToTool() && kind != null && kind != EffectKind.READ;
  }

  Fate fate() {
    boolean denied = ruling().decision() == Ruling.Decision.DENY;
    // The host of an observed run may have made a call although the rules denied it.
    boolean sent =
        state.isReported() ? !denied || state.output().isPresent() : state.dispatches() > 0;
    if (sent || (state.outcome() == null && !denied)) {
      return Fate.MADE;
    }
    return denied ? Fate.DENIED : Fate.NOT_MADE;
  }

  boolean changedTheWorld() {
    return isWrite()
        && fate() == Fate.MADE
        && (state.outcome() == null || state.outcome().mayHaveChanged());
  }

  Ruling ruling() {
    return state.authorization().ruling();
  }

  boolean asks() {
    // A call whose business key is used up is answered before anybody is asked.
    boolean isRepeat =
        state.outcome() != null
            && (!state.outcome().sameAs().isEmpty()
                || state
                    .failure()
                    .filter(why -> why.code().equals(ErrorCode.BUSINESS_KEY_USED))
                    .isPresent());
    return waitedForApproval || (ruling().decision() == Ruling.Decision.ASK && !isRepeat);
  }

  /** Whether its approval needs a role or people that the other's did not. */
  boolean demandsMoreThan(EpisodeCall other) {
    // An observed run opens no wait, so only its rule shows what it would have demanded.
    return !(other.state.isReported() && other.ruling().rule().equals(ruling().rule()))
        && !demands.stream().allMatch(demand -> demand.isCoveredBy(other.demands));
  }

  /**
   * Whether a limit denied it or asked about it. A limit counts other runs, which a trial lacks.
   */
  boolean wasLimited() {
    return limited;
  }

  boolean failedWith(ErrorCode code) {
    return state.failure().filter(why -> why.code().equals(code)).isPresent();
  }

  /** The arguments that an approver gave it instead. */
  Optional<JsonValue> replacement() {
    return Optional.ofNullable(answer).map(CallEvent.Answered::replacement);
  }

  /**
   * Whether it was over before the other was asked for. Calls that were asked for together have no
   * order. Nor have those of two steps in one turn, since the flow orders them, and not a model.
   */
  boolean precedes(EpisodeCall other) {
    return turn == other.turn
        ? step.equals(other.step) && settled < other.requested
        : turn < other.turn;
  }
}
