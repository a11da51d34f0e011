package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.replay.ManifestDiff.Edit;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Judges each edit to a manifest by what running the recording again cannot show. An edit is
 * refused if it drops an order or changes who answers a call, or if the recorded run could have
 * gone another way under it. Any other gets a warning, so that no key passes unnoticed.
 */
final class ManifestChanges {
  private final Recording recording;
  private final RunState recorded;
  private final PlanValue then;
  private final PlanValue now;
  private final boolean halted;
  private final Set<String> usedFlows = new HashSet<>();
  private final Map<List<String>, Set<String>> looser = new HashMap<>();

  /** The recorded steps that executed, by the name of their sub-flow and their id in it. */
  private final Map<List<String>, List<StepState>> executed = new HashMap<>();

  private ManifestChanges(Recording recording, PlanValue now) {
    this.recording = recording;
    this.recorded = recording.state();
    this.then = recorded.setup().plan();
    this.now = now;
    this.halted =
        hasFailed() && recorded.steps().begun().stream().anyMatch(Recording::wasHaltedOrCancelled);
    then.allSpecs().stream()
        .map(StepSpec::flow)
        .filter(Objects::nonNull)
        .forEach(flow -> usedFlows.add(flow.name()));
    for (StepState step : recorded.steps().begun()) {
      if (step.isLeaf() && step.wasStarted()) {
        List<String> key = List.of(flowOf(step), step.spec().id());
        executed.computeIfAbsent(key, unused -> new ArrayList<>()).add(step);
      }
    }
  }

  static void judge(Recording recording, PlanValue now, Changes changes) {
    List<Edit> edits =
        ManifestDiff.between(recording.state().setup().plan().manifest(), now.manifest());
    if (!edits.isEmpty()) {
      ManifestChanges judge = new ManifestChanges(recording, now);
      edits.forEach(edit -> changes.add(edit.change(""), judge.refuses(edit)));
    }
  }

  private String flowOf(StepState step) {
    int cut = step.id().lastIndexOf('/');
    // What comes before the slash is no step if it is a session's turn.
    return recorded
        .steps()
        .find(step.id().substring(0, Math.max(0, cut)))
        .map(owner -> requireNonNull(owner.spec().flow()).name())
        .orElse("");
  }

  private boolean refuses(Edit edit) {
    String flow = edit.flows().isEmpty() ? "" : edit.flows().get(edit.flows().size() - 1);
    if (!flow.isEmpty() && !usedFlows.contains(flow)) {
      return false;
    }
    return switch (edit.key(0)) {
      case "steps" ->
          edit.keys().size() == 1
              ? halted
              : refusesInStep(edit, executed.getOrDefault(List.of(flow, edit.key(1)), List.of()));
      // Which steps a failure stops depends on which of them have started by then.
      case "concurrency" -> halted;
      case "onFailure" -> hasFailed();

      case "models" -> isUsed("model:" + edit.key(1));
      case "agents" -> false;
      // A description reaches only a model, and requests to one are compared.
      default ->
          Compiler.declaresTools(edit.key(0))
              && !edit.key(2).equals("description")
              && isUsed(edit.key(0) + ":" + edit.key(1));
    };
  }

  private boolean refusesInStep(Edit edit, List<StepState> steps) {
    return switch (edit.key(2)) {
      case "needs" -> looser.computeIfAbsent(edit.flows(), this::looserSteps).contains(edit.key(1));
      case "timeout" -> steps.stream().anyMatch(step -> changesAnEnding(edit, step));
      case "compensate" -> hasFailed() && then.compensatesOnFailure() && !steps.isEmpty();
      default -> false;
    };
  }

  private Set<String> looserSteps(List<String> flows) {
    return needs(then, flows).looserIn(needs(now, flows));
  }

  private static Needs needs(PlanValue plan, List<String> flows) {
    JsonObject flow = plan.manifest();
    for (String name : flows) {
      flow = flow.get("flows").asObject().get(name).asObject();
    }
    return new Needs(flow);
  }

  private boolean changesAnEnding(Edit timeout, StepState step) {
    boolean timedOut =
        recording.wasCutShort(step)
            && step.failure().filter(why -> why.code().equals(ErrorCode.TIMEOUT)).isPresent();
    return timedOut || cutsShort(timeout, recording.longestStretch(step.id()));
  }

  private static boolean cutsShort(Edit limit, Duration taken) {
    Duration today = ManifestDiff.limit(limit.after());
    return today.compareTo(ManifestDiff.limit(limit.before())) < 0 && today.compareTo(taken) <= 0;
  }

  private boolean hasFailed() {
    return recorded.status() == RunStatus.FAILED;
  }

  /** Whether the recorded plan can call what is declared under this name, or a member of it. */
  private boolean isUsed(String declared) {
    return then.signatures().keySet().stream()
        .anyMatch(name -> name.equals(declared) || name.startsWith(declared + "/"));
  }
}
