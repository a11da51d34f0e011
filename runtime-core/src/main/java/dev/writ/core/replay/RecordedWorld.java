package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.gate.Examiner;
import dev.writ.core.gate.Request;
import dev.writ.core.gate.StepHandle;
import dev.writ.core.gate.Unwind;
import dev.writ.core.gate.World;
import dev.writ.core.journal.Draft;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.Call;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Entropy;
import dev.writ.core.state.Jurisdiction;
import dev.writ.core.state.Reports;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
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
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The world of one step in a replay. It holds each call to the recording, and copies what followed.
 */
final class RecordedWorld implements World, StepHandle {
  private final Recording recording;
  private final StepState recorded;
  private final RunState state;
  private final Deque<EffectState> expected;
  private Optional<Difference> difference = Optional.empty();

  RecordedWorld(Recording recording, StepState recorded, RunState state) {
    this.recording = recording;
    this.recorded = recorded;
    this.state = state;
    this.expected = new ArrayDeque<>(recorded.effects().values());
  }

  /** How the step's calls left the recording, once the step has ended. */
  Optional<Difference> difference() {
    return difference.or(
        () ->
            Optional.ofNullable(expected.peek())
                .flatMap(
                    missing ->
                        DifferenceValue.between(
                            recorded.id(), path(missing.call()), describe(missing.call()), null)));
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return view.apply(state);
  }

  @Override
  public void record(Function<RunState, Draft> decision) {
    Draft event = decision.apply(state);
    state.apply(event);
    recording
        .served(event.step(), event.data().get("effect").asText())
        .events()
        .forEach(state::apply);
    if (isOver()) {
      throw new Unwind(new Ending.Abandoned());
    }
  }

  /**
   * Which call met the end of an entropy budget was a matter of timing, so the recording says it.
   */
  @Override
  public Draft request(RunState run, Call call, Clearance clearance) {
    return clearance.requested(call);
  }

  @Override
  public Clearance examine(Request request) {
    Call call = request.call();
    EffectState next = expected.poll();
    compare(path(call), next == null ? null : describe(next.call()), describe(call));
    Clearance then = requireNonNull(next).clearance();
    Clearance now = examineAgain(request, then);
    compare(path(call), describe(then), describe(now));
    compare(path(call), traits(then), traits(now));
    // The step gets the recorded wording of a refusal, which an upgrade of Writ may have changed.
    return then;
  }

  private Clearance examineAgain(Request request, Clearance then) {
    Jurisdiction rules = rules(request.call());
    String rule = then.ruling().rule();
    Signature signature = request.signature();
    if (rule.equals(Entropy.RULE)) {
      return then;
    } else if (signature != null && request.tool() == null) {
      // Without the tool's code, what that code decided has to be taken from the record.
      if (Set.of(Examiner.SCHEMA, Examiner.GRANTS, Examiner.SETTINGS).contains(rule)) {
        return then;
      }
      Ruling own = rule.equals(Examiner.ASK_WHEN) ? then.ruling() : Ruling.ALLOWED;
      return Examiner.judge(
          signature, Clearance.of(then.input(), own, then.kind(), then.businessKey()), rules);
    }
    return Examiner.examine(
        request,
        drawsItsOwnValues(request) && then.refusal() == null ? then : null,
        rules,
        (tool, input) -> {
          Failure refusal = then.refusal();
          if (refusal != null && rule.equals(Examiner.GRANTS)) {
            throw new WritException(refusal.code(), refusal.message());
          }
          return tool.resolver() == null ? input : then.input();
        },
        (what, thrown) -> {});
  }

  /**
   * Whether the input's constructor fills in a random id or the time, which no replay can repeat.
   */
  private static boolean drawsItsOwnValues(Request request) {
    ToolValue<?> tool = request.tool();
    if (tool == null) {
      return false;
    }
    try {
      JsonValue given = request.call().input();
      JsonValue once = tool.normalise(given);
      return !once.equals(given) && !once.equals(tool.normalise(given));
    } catch (WritException e) {
      return false;
    }
  }

  private Jurisdiction rules(Call call) {
    return Jurisdiction.of(
        state, recorded.id(), recording.served(recorded.id(), call.key()).ceiling());
  }

  /**
   * Judges each call that a host reported again. No code makes those, so they are copied. Returns
   * whether all match.
   */
  boolean copyReports() {
    while (difference.isEmpty() && !expected.isEmpty() && Reports.isReported(expected.element())) {
      EffectState report = expected.remove();
      Clearance then = report.clearance();
      PlanValue plan = state.setup().plan();
      if (report.isToTool(plan)) {
        Clearance now =
            rules(report.call())
                .judge(report.tool(), report.actions(plan), false, Clearance.allowed(then.input()));
        difference =
            DifferenceValue.between(
                recorded.id(), path(report.call()), describe(then), describe(now));
      }
      state.apply(then.requested(report.call()));
      recording.served(recorded.id(), report.call().key()).events().forEach(state::apply);
    }
    return difference.isEmpty();
  }

  /** Whatever followed a request was copied along with it. */
  @Override
  public List<String> settle(List<Request> requests) {
    return List.of();
  }

  /**
   * What a step did after its last call and before it was cut short is unknown, and may not end.
   */
  boolean isOver() {
    return expected.isEmpty() && recording.wasCutShort(recorded);
  }

  private void compare(String path, @Nullable JsonValue then, JsonValue now) {
    difference = DifferenceValue.between(recorded.id(), path, then, now);
    if (difference.isPresent()
        && then != null
        && !then.asObject().find("tool").equals(now.asObject().find("tool"))) {
      // The arguments of two different tools are not worth comparing.
      difference =
          DifferenceValue.between(
              recorded.id(),
              path + ".tool",
              then.asObject().get("tool"),
              now.asObject().get("tool"));
    }
    if (difference.isPresent()) {
      throw new Unwind(new Ending.Abandoned());
    }
  }

  private static JsonObject traits(Clearance clearance) {
    return Json.object()
        .with("businessKey", clearance.businessKey())
        .with("kind", clearance.kind() == null ? null : clearance.kind().toString());
  }

  private static String path(Call call) {
    return JsonPaths.member("calls", call.key());
  }

  private static JsonObject describe(Call call) {
    return Json.object().with("tool", call.tool()).with("input", call.input());
  }

  private static JsonObject describe(Clearance clearance) {
    Failure refusal = clearance.refusal();
    return Json.object()
        .with("decision", clearance.ruling().decision().toString())
        .with("input", clearance.input())
        .with("refusal", refusal == null ? null : refusal.code().code());
  }
}
