package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Outcome;
import dev.writ.core.state.CallState;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.eval.Finding;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Answers the calls of one trial from its recording, or by a stand-in. Thread-safe.
 *
 * <p>A recorded write answers one call with its arguments. A recorded read answers only while the
 * trial has made the writes that came before it, and none that came after it.
 */
final class RecordedAnswers {
  /**
   * An unanswered call backs off for longer than a trial looks on, so no model is told anything.
   */
  private static final Duration PARKED = Duration.ofHours(1);

  private final Map<String, List<EpisodeCall>> byTool;
  private final List<EpisodeCall> writes;
  private final Map<String, Tool.Action<JsonValue>> standIns;
  private final Set<String> unaffected;
  private final Set<EpisodeCall> used = new HashSet<>();
  private final Set<EpisodeCall> usedForWaits = new HashSet<>();
  private final List<FindingValue> unanswered = new ArrayList<>();
  private boolean madeUnrecordedWrite;

  RecordedAnswers(
      EpisodeValue recorded, Map<String, Tool.Action<JsonValue>> standIns, Set<String> unaffected) {
    this.byTool = recorded.calls.stream().collect(Collectors.groupingBy(EpisodeCall::tool));
    this.writes = recorded.calls.stream().filter(EpisodeCall::changedTheWorld).toList();
    this.standIns = standIns;
    this.unaffected = unaffected;
  }

  /** Returns or throws as the tool would. */
  JsonValue answer(ToolValue<?> tool, CallState call, Arguments arguments, int turn) {
    List<EpisodeCall> same = like(call, arguments, turn);
    Outcome recorded = take(call, same).map(one -> one.state.outcome()).orElse(null);
    if (recorded != null && recorded.failure() != null) {
      ToolException failure =
          recorded.mayHaveChanged()
              ? ToolException.failed(recorded.told())
              : ToolException.notApplied(recorded.told());
      ToolException coded = failure.withCode(recorded.failure().code());
      // The recorded call gave up on an outage, and this one must not wait for its end.
      throw coded.retryAfter().isPresent()
          ? ToolException.failed(recorded.told()).withCode(coded.code())
          : coded;
    } else if (recorded != null && fits(tool, recorded.output())) {
      return requireNonNull(recorded.output());
    }
    String why =
        recorded == null
            ? whyNot(call, same)
            : "The recorded result does not fit the tool's schema.";
    Tool.Action<JsonValue> standIn = standIns.get(call.tool());
    if (standIn == null) {
      throw stop(call, turn, why + " Give the tool a stand-in.");
    }
    JsonValue result;
    try {
      Object given = standIn.apply(call.input());
      result = given == null ? null : Json.from(given);
    } catch (ToolException e) {
      noteStandIn(call.isWrite() && recorded == null && e.mayHaveChanged());
      throw e;
    } catch (Exception | Error e) {
      throw stop(call, turn, why + " Its stand-in threw " + Thrown.describe(e));
    }
    if (!fits(tool, result)) {
      throw stop(call, turn, why + " Its stand-in gave no result that fits the tool's schema.");
    }
    noteStandIn(call.isWrite() && recorded == null);
    return requireNonNull(result);
  }

  private static boolean fits(ToolValue<?> tool, @Nullable JsonValue result) {
    return result != null && tool.signature().output().check(result).isEmpty();
  }

  /** The recorded calls with these arguments, those of this turn first. */
  private List<EpisodeCall> like(CallState call, Arguments arguments, int turn) {
    return byTool.getOrDefault(call.tool(), List.of()).stream()
        .filter(one -> one.arguments.matches(arguments))
        .sorted(Comparator.comparing(one -> one.turn != turn))
        .toList();
  }

  private static boolean hasResult(EpisodeCall call) {
    return call.fate() == EpisodeCall.Fate.MADE && call.state.outcome() != null;
  }

  private synchronized Optional<EpisodeCall> take(CallState call, List<EpisodeCall> same) {
    List<EpisodeCall> valid =
        same.stream()
            .filter(RecordedAnswers::hasResult)
            .filter(one -> !one.wasLimited() || call.approved())
            .filter(one -> call.isWrite() || one.isWrite() || isCurrent(one))
            .toList();
    Optional<EpisodeCall> next = valid.stream().filter(one -> !used.contains(one)).findFirst();
    next.ifPresent(used::add);
    // A read may be repeated, unless the recording shows that its result changes by itself.
    boolean repeatable =
        !call.isWrite() && valid.stream().map(one -> one.state.outcome()).distinct().count() == 1;
    return next.isEmpty() && repeatable ? Optional.of(valid.get(0)) : next;
  }

  private boolean isCurrent(EpisodeCall read) {
    return unaffected.contains(read.tool())
        || (!madeUnrecordedWrite
            && writes.stream()
                .noneMatch(
                    write -> used.contains(write) ? read.precedes(write) : write.precedes(read)));
  }

  private synchronized String whyNot(CallState call, List<EpisodeCall> same) {
    if (same.isEmpty()) {
      return "The recording has no call with these arguments.";
    } else if (same.stream().anyMatch(EpisodeCall::wasLimited)) {
      return "A limit decided the recorded call, and a trial lacks the other runs that it counted.";
    } else if (same.stream().noneMatch(RecordedAnswers::hasResult)) {
      return "The recorded call has no result.";
    }
    return call.isWrite() || same.stream().anyMatch(this::isCurrent)
        ? "The recording has this call less often."
        : "The recording has this read only after other writes, which may have changed its result.";
  }

  private synchronized void noteStandIn(boolean wrote) {
    madeUnrecordedWrite |= wrote;
  }

  private synchronized ToolException stop(CallState call, int turn, String why) {
    unanswered.add(
        FindingValue.of(Finding.Kind.UNANSWERED, turn, call.tool(), why)
            .showing(null, call.input()));
    return ToolException.unavailable("The recording cannot answer this call.", PARKED);
  }

  /** The recorded call whose approval or signal answers the wait of this one. Each answers once. */
  synchronized Optional<EpisodeCall> forWait(CallState call, Arguments arguments, int turn) {
    Optional<EpisodeCall> next =
        like(call, arguments, turn).stream()
            .filter(one -> one.fate() != EpisodeCall.Fate.DENIED && !usedForWaits.contains(one))
            .findFirst();
    next.ifPresent(usedForWaits::add);
    return next;
  }

  /** In an order that does not depend on which of several calls came first. */
  synchronized List<FindingValue> unanswered() {
    return unanswered.stream().sorted(Comparator.comparing(FindingValue::toString)).toList();
  }
}
