package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.expr.Scope;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A run as the fold of its events. It is changed in place and keeps its own work lists, so that an
 * event costs the same in a run of ten steps as in one of ten thousand. Not thread-safe.
 */
public final class RunState implements Scope {
  private static final Comparator<StepState> PLAN_ORDER =
      Comparator.comparingInt(step -> step.position);

  private final RunSetup setup;
  private final JsonObject inputs;
  private final Map<String, StepState> steps = new LinkedHashMap<>();
  private final List<StepState> begun = new ArrayList<>();
  private final List<Call> calls = new ArrayList<>();
  private final List<ArtifactValue> artifacts = new ArrayList<>();

  final NavigableSet<StepState> ready = new TreeSet<>(PLAN_ORDER);
  final NavigableSet<StepState> running = new TreeSet<>(PLAN_ORDER);
  final NavigableSet<StepState> waiting = new TreeSet<>(PLAN_ORDER);

  /** The waiting steps that have an answer, in the order in which they got it. */
  final Set<StepState> woken = new LinkedHashSet<>();

  final NavigableSet<StepState> failed = new TreeSet<>(PLAN_ORDER);
  final Waits waits = new Waits();
  private final Spending spending;

  /** The calls that have a business key, by tool and key. */
  final Map<List<String>, List<Call>> byBusinessKey = new HashMap<>();

  private @Nullable PolicyValue ceiling;
  private @Nullable Failure block;
  private @Nullable Failure cancellation;
  private @Nullable RunStatus ending;
  private JsonObject result = JsonObject.EMPTY;

  /** The state after the first event. */
  public RunState(RunSetup setup) {
    this.setup = setup;
    this.inputs = setup.inputs();
    this.ceiling = setup.ceiling();
    this.spending = new Spending(setup, waits);
    for (StepSpec spec : setup.plan().specs()) {
      StepState step = new StepState(spec, steps.size());
      for (String need : spec.needs()) {
        step.needs.add(step(need));
        step(need).dependents.add(step);
      }
      step.unfinishedNeeds = step.needs.size();
      steps.put(spec.id(), step);
      if (step.needs.isEmpty()) {
        ready.add(step);
      }
    }
  }

  /** Folds in the next event, or throws if it cannot follow the others. */
  public void apply(Draft event) {
    EventType type = EventType.of(event);
    if (event.step().isEmpty()) {
      applyToRun(type, event);
    } else if (event.data().find("effect").isPresent()) {
      applyToEffect(type, event, step(event.step()));
    } else {
      applyToStep(type, event, step(event.step()));
    }
  }

  private void applyToRun(EventType type, Draft event) {
    Fields.check(ending == null, event, "follows the run's end");
    JsonObject data = event.data();
    switch (type) {
      case CEILING_CHANGED -> ceiling = RunSetup.ceilingIn(data);
      case RUN_RECOVERED -> {}
      case BUDGET_EXHAUSTED -> spending.exhausted(data);
      case BUDGET_RAISED -> {
        spending.raised(event);
        waiting.forEach(this::wakeIfAnswered);
      }
      case RUN_BLOCKED, RUN_UNBLOCKED -> block = Fields.failure(data);
      case CANCEL_REQUESTED -> cancellation = Fields.failure(data);
      case RUN_SUCCEEDED -> ending = RunStatus.SUCCEEDED;
      case RUN_FAILED -> ending = RunStatus.FAILED;
      case RUN_CANCELLED -> ending = RunStatus.CANCELLED;
      default -> Fields.check(false, event, "is out of place");
    }
    if (ending != null) {
      result = data;
      spending.closeWaits(event);
    }
  }

  private void applyToStep(EventType type, Draft event, StepState step) {
    Fields.check(ending == null && !step.isFinished(), event, "follows the end of the step or run");
    if (step.status == null) {
      Fields.check(ready.remove(step), event, "comes before the steps that it needs");
      begun.add(step);
      spending.stepBegun();
    }
    running.remove(step);
    waiting.remove(step);
    woken.remove(step);
    JsonObject data = event.data();
    RunStatus status =
        switch (type) {
          case STEP_STARTED, STEP_RESUMED -> RunStatus.RUNNING;
          case STEP_WAITING -> RunStatus.WAITING;
          case STEP_SUCCEEDED -> RunStatus.SUCCEEDED;
          case STEP_FAILED -> RunStatus.FAILED;
          case STEP_SKIPPED -> RunStatus.SKIPPED;
          case STEP_CANCELLED -> RunStatus.CANCELLED;
          default ->
              throw new WritException(
                  ErrorCode.INTERNAL, "Event " + event.type() + " is not about a step.");
        };
    step.status = status;
    step.input = data.find("input").orElse(step.input);
    step.output = data.find("output").orElse(null);
    step.failure = Fields.failure(data);
    step.note = Fields.unlessEmpty(Fields.text(data, "note")).orElse(step.note);
    step.taint = step.taint.and(Taint.of(data));
    step.stoppedAt = Fields.texts(data, "waits");
    Fields.check(
        !status.isFinished()
            || status == RunStatus.CANCELLED
            || step.effects.values().stream().noneMatch(EffectState::isUnresolved),
        event,
        "leaves an intent unresolved");
    file(step, status);
  }

  private void file(StepState step, RunStatus status) {
    switch (status) {
      case RUNNING -> running.add(step);
      case WAITING -> {
        waiting.add(step);
        wakeIfAnswered(step);
      }
      case FAILED -> failed.add(step);
      case SUCCEEDED, SKIPPED -> {
        for (StepState dependent : step.dependents) {
          if (--dependent.unfinishedNeeds == 0) {
            ready.add(dependent);
          }
        }
      }
      default -> {}
    }
  }

  private void applyToEffect(EventType type, Draft event, StepState step) {
    String key = event.data().get("effect").asText();
    boolean starts = type == EventType.EFFECT_REQUESTED || type == EventType.EFFECT_INTENT;
    Fields.check(
        !starts || (step.status == RunStatus.RUNNING && cancellation == null),
        event,
        "comes from a step that may not act");
    EffectState before = step.effects.get(key);
    Fields.check(
        (before == null) == (type == EventType.EFFECT_REQUESTED), event, "is out of order");
    EffectState after =
        before == null
            ? EffectState.requested(event, setup.plan().signatures())
            : before.after(type, event);
    step.effects.put(key, after);
    if (before == null) {
      calls.add(after.call());
      Fields.unlessEmpty(after.clearance().businessKey())
          .ifPresent(
              about ->
                  byBusinessKey
                      .computeIfAbsent(List.of(after.tool(), about), unused -> new ArrayList<>())
                      .add(after.call()));
    } else {
      spending.replace(before.sent(), after.sent());
    }
    if (before != null && !before.openWait().equals(after.openWait())) {
      waits.update(before, after, event);
      wakeIfAnswered(step);
    }
    step.taint = step.taint.and(after.simulated() ? Taint.VALUE : Taint.NONE);
    for (JsonValue stored :
        event.data().find("artifacts").map(JsonValue::asList).orElse(List.of())) {
      ArtifactValue artifact = ArtifactValue.fromJson(step.id(), stored.asObject());
      step.artifacts.add(artifact);
      artifacts.add(artifact);
    }
  }

  private void wakeIfAnswered(StepState step) {
    if (step.stoppedAt.isEmpty()
        ? step.status == RunStatus.WAITING
        : !step.stoppedAt.stream().allMatch(waits::isOpen)) {
      woken.add(step);
    }
  }

  public RunSetup setup() {
    return setup;
  }

  public RunStatus status() {
    if (ending != null) {
      return ending;
    } else if (block != null) {
      return RunStatus.BLOCKED;
    }
    boolean heldUp = !waiting.isEmpty() || spending.waitFor(Budget.STEPS).isPresent();
    return running.isEmpty() && heldUp && !canBegin() ? RunStatus.WAITING : RunStatus.RUNNING;
  }

  /** Whether a step is ready, and neither a failure nor the budget holds it back. */
  boolean canBegin() {
    return !ready.isEmpty() && failed.isEmpty() && spending.waitFor(Budget.STEPS).isEmpty();
  }

  public Spending spending() {
    return spending;
  }

  public JsonObject inputs() {
    return inputs;
  }

  public JsonObject outputs() {
    return result.find("outputs").orElse(JsonObject.EMPTY).asObject();
  }

  public List<String> simulatedOutputs() {
    return Fields.texts(result, "simulated");
  }

  /** Why the run failed, was cancelled or is blocked. */
  public Optional<Failure> failure() {
    return Optional.ofNullable(ending == null ? block : Fields.failure(result));
  }

  /** Present once somebody has asked to cancel the run. */
  public Optional<Failure> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  /** The host's ceiling when the run last advanced. */
  public @Nullable PolicyValue ceiling() {
    return ceiling;
  }

  public StepState step(String id) {
    return findStep(id)
        .orElseThrow(
            () -> new WritException(ErrorCode.INTERNAL, "The plan has no step " + id + "."));
  }

  public Optional<StepState> findStep(String id) {
    return Optional.ofNullable(steps.get(id));
  }

  /** Every step of the plan. */
  public Collection<StepState> steps() {
    return Collections.unmodifiableCollection(steps.values());
  }

  /** The steps that have begun or were skipped, in that order. */
  public List<StepState> begun() {
    return Collections.unmodifiableList(begun);
  }

  /** The steps that have not begun and whose needs are finished. */
  public Collection<StepState> ready() {
    return Collections.unmodifiableCollection(ready);
  }

  public EffectState effect(Call call) {
    return requireNonNull(step(call.step()).effects.get(call.key()));
  }

  /** Every effect, in the order of the requests. */
  public List<EffectState> effects() {
    return calls.stream().map(this::effect).toList();
  }

  public Collection<WaitState> openWaits() {
    return waits.open();
  }

  /** When the next approval expires. */
  public Optional<Instant> nextExpiry() {
    return waits.nextExpiry();
  }

  public List<ArtifactValue> artifacts() {
    return Collections.unmodifiableList(artifacts);
  }

  @Override
  public Optional<JsonValue> variable(String name) {
    return name.equals("inputs") ? Optional.of(inputs) : Optional.empty();
  }

  @Override
  public Optional<JsonValue> stepOutput(String id) {
    return findStep(id).flatMap(StepState::output);
  }
}
