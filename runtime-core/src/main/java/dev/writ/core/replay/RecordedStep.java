package dev.writ.core.replay;

import static dev.writ.core.replay.DifferenceValue.between;
import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Ending;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Tracing;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.step.CallAuthorizer;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.Request;
import dev.writ.core.step.StepRuntime;
import dev.writ.core.step.Unwind;
import dev.writ.core.tool.FailureException;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step's run in a replay. It holds each call to the recording, and copies what followed. */
final class RecordedStep implements StepRuntime {
  private final Recording recording;
  private final StepState recorded;
  private final RunState state;
  private final @Nullable PolicyValue ceiling;
  private final Deque<CallState> expected;
  private Optional<Difference> difference = Optional.empty();

  /** Without a ceiling, each call meets the one that the host had when it was recorded. */
  RecordedStep(
      Recording recording, StepState recorded, RunState state, @Nullable PolicyValue ceiling) {
    this.ceiling = ceiling;
    this.recording = recording;
    this.recorded = recorded;
    this.state = state;
    this.expected = new ArrayDeque<>(recorded.calls().values());
  }

  /** How the step's calls left the recording, once the step has ended. */
  Optional<Difference> difference() {
    CallState left = expected.peek();
    return difference.isPresent() || left == null
        ? difference
        : between(recorded.id(), path(left.call()), describe(left.call()), null);
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return view.apply(state);
  }

  @Override
  public void request(Request asked) {
    CallState next = take(asked.call().id());
    Request request =
        next == null
            ? asked
            : asked.with(recording.withMasks(next.call().input(), asked.call().input()));
    Call call = request.call();
    compare(path(call), next == null ? null : describe(next.call()), describe(call));
    Authorization then = recording.served(requireNonNull(next).id()).authorization();
    Authorization now = authorizeAgain(request, then);
    compare(path(call), describe(then), describe(now));
    compare(path(call), traits(then), traits(now));
    stopAt(
        new CallBounds(recording, request, now, rules(call))
            .changed()
            .or(() -> new LimitChanges(recording, next, rules(call)).changed())
            .map(change -> DifferenceValue.replayed(recorded.id(), change.under(path(call)))));
    // The step gets the recorded wording of a refusal, which an upgrade of Writ may have changed.
    copy(call, then);
    if (isOver()) {
      throw new Unwind(new Ending.Abandoned());
    }
  }

  /**
   * The next recorded call. Replacements were made in the order in which their approvers answered.
   */
  private @Nullable CallState take(CallId id) {
    CallState next = id.isReplacement() ? recorded.calls().get(id.key()) : expected.peek();
    expected.removeFirstOccurrence(next);
    return next;
  }

  private void copy(Call call, Authorization authorization) {
    state.apply(new CallEvent.Requested(call, authorization));
    recording.served(call.id()).events().forEach(state::apply);
  }

  private Authorization authorizeAgain(Request request, Authorization then) {
    EffectivePolicy rules = rules(request.call());
    Signature signature = request.signature();
    if (then.isDecidedBy(GateCheck.ENTROPY)) {
      // Which call met the end of an entropy budget was a matter of timing.
      return then;
    } else if (signature != null && request.tool() == null) {
      // Without the tool's code, what that code decided has to be taken from the record.
      Ruling own = then.isDecidedBy(GateCheck.ASK_WHEN) ? then.ruling() : Ruling.ALLOWED;
      return Stream.of(GateCheck.SCHEMA, GateCheck.GRANTS, GateCheck.TOOL_SETTINGS)
              .anyMatch(then::isDecidedBy)
          ? then
          : rules.judge(
              signature, Authorization.of(then.input(), own, then.kind(), then.businessKey()));
    }
    Outcome refusal = then.refusal();
    return CallAuthorizer.authorize(
        request,
        refusal == null && drawsItsOwnValues(request) ? then : null,
        rules,
        (tool, input) -> {
          if (refusal != null && then.isDecidedBy(GateCheck.GRANTS)) {
            throw new FailureException(requireNonNull(refusal.failure()), refusal.told(), null);
          }
          return tool.resolver() == null ? input : then.input();
        },
        this::log);
  }

  /**
   * Whether the input's constructor fills in a random id or the time, which no replay can repeat.
   */
  private static boolean drawsItsOwnValues(Request request) {
    ToolValue<?> tool = request.tool();
    JsonValue given = request.call().input();
    try {
      JsonValue once = tool == null ? given : tool.normalise(given);
      return tool != null && !once.equals(given) && !once.equals(tool.normalise(given));
    } catch (WritException e) {
      return false;
    }
  }

  /**
   * Today's rules. They read the history that the recording had, since steps are replayed one by
   * one.
   */
  private EffectivePolicy rules(Call call) {
    RunState then = recording.state();
    return EffectivePolicy.of(
            state, recorded.id(), ceiling == null ? recording.served(call.id()).ceiling() : ceiling)
        .with(state.facts().seeing(then.facts(), then.calls().get(call.id()).position()));
  }

  /**
   * Judges each call that a host reported again. No code makes those, so they are copied. Returns
   * whether all match.
   */
  boolean copyReports() {
    while (difference.isEmpty() && !expected.isEmpty() && expected.element().isReported()) {
      CallState report = expected.remove();
      Authorization then = recording.served(report.id()).authorization();
      PlanValue plan = state.setup().plan();
      if (report.isToTool(plan)) {
        Authorization own = Authorization.allowed(then.input());
        Authorization now =
            rules(report.call())
                .judge(report.tool(), report.actions(plan), false, Tracing.NONE, own);
        difference = between(recorded.id(), path(report.call()), describe(then), describe(now));
      }
      difference =
          difference.or(
              () ->
                  new LimitChanges(recording, report, rules(report.call()))
                      .changed()
                      .map(
                          change ->
                              DifferenceValue.replayed(
                                  recorded.id(), change.under(path(report.call())))));
      copy(report.call(), then);
    }
    return difference.isEmpty();
  }

  /** Whatever followed a request was copied along with it. */
  @Override
  public List<String> settle(List<Request> requests) {
    return List.of();
  }

  /**
   * Whether the recording ends here. Code that was cut short may never end, so it is not run on.
   */
  boolean isOver() {
    return expected.isEmpty() && recording.wasCutShort(recorded);
  }

  private void compare(String path, @Nullable JsonObject then, JsonObject now) {
    // The arguments of two different tools are not worth comparing.
    stopAt(
        then != null && !then.find("tool").equals(now.find("tool"))
            ? between(recorded.id(), path + ".tool", then.get("tool"), now.get("tool"))
            : between(recorded.id(), path, then, now));
  }

  /** Abandons the step if a difference was found. */
  private void stopAt(Optional<Difference> found) {
    difference = found;
    if (found.isPresent()) {
      throw new Unwind(new Ending.Abandoned());
    }
  }

  private static JsonObject traits(Authorization found) {
    return Json.object()
        .with("businessKey", found.businessKey())
        .with("kind", found.kind() == null ? null : found.kind().toString());
  }

  private static String path(Call call) {
    return JsonPaths.member("calls", call.key());
  }

  private static JsonObject describe(Call call) {
    return Json.object().with("tool", call.tool()).with("input", call.input());
  }

  private static JsonObject describe(Authorization found) {
    Failure refusal = found.refusal() == null ? null : found.refusal().failure();
    return Json.object()
        .with("decision", found.ruling().decision().toString())
        .with("input", found.input())
        .with("refusal", refusal == null ? null : refusal.code().code());
  }
}
