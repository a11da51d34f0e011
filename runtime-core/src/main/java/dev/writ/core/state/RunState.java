package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.EventValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run as the fold of its events. It is changed in place, and is not thread-safe. */
public final class RunState {
  private final RunSetup setup;
  private final List<Call> calls = new ArrayList<>();
  private final List<ArtifactValue> artifacts = new ArrayList<>();
  private final List<RunId> successors = new ArrayList<>();
  private final Map<List<String>, List<ArtifactValue>> artifactsByCall = new HashMap<>();
  private final Entropy entropy = new Entropy();
  private final Receipts receipts = new Receipts();
  private final Spending spending;

  final Waits waits = new Waits(id -> steps().wake(id));
  final StepTree steps;
  final LookUpTimers lookUps = new LookUpTimers();

  /** The calls that have a business key, by tool and key. */
  final Map<List<String>, List<Call>> byBusinessKey = new HashMap<>();

  private @Nullable PolicyValue ceiling;
  private @Nullable Failure block;
  private @Nullable Failure cancellation;
  private @Nullable RunStatus ending;
  private JsonObject result = JsonObject.EMPTY;

  /** Of the event that is being applied. A replay has no times. */
  private Instant time = Instant.EPOCH;

  /** The state after the first event. */
  public RunState(RunSetup setup) {
    this.setup = setup;
    this.ceiling = setup.ceiling();
    this.spending = new Spending(setup, waits);
    this.steps = new StepTree(setup.plan(), setup.inputs(), setup.textForm(), waits::isOpen);
  }

  /** Folds in the next event of a history, which has a time. */
  void apply(EventValue event) {
    time = event.time();
    spending.tick(event, isExecuting());
    apply(event.draft());
  }

  /** Folds in the next event, or throws if it cannot follow the others. */
  public void apply(Draft event) {
    EventType type = EventType.of(event);
    boolean aboutEffect = !event.step().isEmpty() && event.data().find("effect").isPresent();
    Fields.check(
        ending == null || aboutEffect || type == EventType.RUN_CLAIMED,
        event,
        "follows the run's end");
    if (event.step().isEmpty()) {
      applyToRun(type, event);
      return;
    }
    StepState step = step(event.step());
    if (aboutEffect) {
      applyToEffect(type, event, step);
    } else {
      if (step.status == null && spending.counts(step, event)) {
        spending.stepBegun();
      }
      steps.apply(type, event, step);
    }
    for (JsonValue stored :
        event.data().find("artifacts").map(JsonValue::asList).orElse(List.of())) {
      ArtifactValue artifact =
          ArtifactValue.fromJson(StepState.withoutAttempt(step.id()), stored.asObject());
      artifacts.add(artifact);
      artifactsByCall
          .computeIfAbsent(
              List.of(step.id(), Fields.text(event.data(), "effect")), unused -> new ArrayList<>())
          .add(artifact);
      Stream.iterate(step, Objects::nonNull, inner -> inner.group.owner)
          .forEach(holder -> holder.artifacts.add(artifact));
    }
  }

  private void applyToRun(EventType type, Draft event) {
    JsonObject data = event.data();
    switch (type) {
      case CEILING_CHANGED -> ceiling = RunSetup.ceilingIn(data);
      case RUN_RECOVERED, RESUME_REQUESTED -> {}
      case EVIDENCE_ATTESTED -> receipts.attested(data);
      case RUN_VERIFYING -> steps.addFinal(event);
      case RUN_CLAIMED -> successors.add(RunId.of(data.get("successor").asText()));
      case BUDGET_EXHAUSTED -> spending.exhausted(data);
      case BUDGET_RAISED -> spending.raised(event);
      case RUN_BLOCKED, RUN_UNBLOCKED -> block = Fields.failure(data);
      case CANCEL_REQUESTED -> cancellation = Fields.failure(data);
      case RUN_SUCCEEDED -> end(RunStatus.SUCCEEDED, event);
      case RUN_FAILED -> end(RunStatus.FAILED, event);
      case RUN_CANCELLED -> end(RunStatus.CANCELLED, event);
      default -> Fields.check(false, event, "is out of place");
    }
  }

  private void end(RunStatus status, Draft event) {
    ending = status;
    result = event.data();
    spending.closeWaits(event);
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
            : before.after(type, event, time);
    step.effects.put(key, after);
    receipts.follow(type, after);
    step.taint = step.taint.and(after.simulated() ? Taint.VALUE : Taint.NONE);
    if (before == null) {
      calls.add(after.call());
      entropy.count(event.data());
      spending.reported(after.clearance().remarks());
      Fields.unlessEmpty(after.clearance().businessKey())
          .ifPresent(
              about ->
                  byBusinessKey
                      .computeIfAbsent(List.of(after.tool(), about), unused -> new ArrayList<>())
                      .add(after.call()));
      return;
    }
    spending.replace(before.sent(), after.sent());
    if (before.isUnknown()) {
      lookUps.follow(type, event.data(), after);
    }
    if (!before.openWait().equals(after.openWait())) {
      waits.update(before, after, event);
    }
  }

  public RunSetup setup() {
    return setup;
  }

  public RunStatus status() {
    if (ending != null) {
      return ending;
    } else if (block != null && cancellation == null) {
      return RunStatus.BLOCKED;
    } else if (Reports.areOpen(this) && cancellation == null) {
      return RunStatus.WAITING;
    }
    boolean heldUp = !steps.waiting.isEmpty() || spending.waitFor(Budget.STEPS).isPresent();
    return heldUp && steps.running.isEmpty() && steps.idle.isEmpty() && !canBegin()
        ? RunStatus.WAITING
        : RunStatus.RUNNING;
  }

  /** Whether a step is ready, and the budget does not hold it back. Skipping one costs nothing. */
  boolean canBegin() {
    return !steps.ready.isEmpty()
        && (spending.waitFor(Budget.STEPS).isEmpty() || steps.ready.first().isHalted());
  }

  /** Whether steps are executing, as far as the events tell. */
  public boolean isExecuting() {
    return !steps.running.isEmpty() && status() == RunStatus.RUNNING;
  }

  public Spending spending() {
    return spending;
  }

  Receipts receipts() {
    return receipts;
  }

  public Entropy entropy() {
    return entropy;
  }

  public List<ArtifactValue> artifactsOf(Call call) {
    return List.copyOf(artifactsByCall.getOrDefault(List.of(call.step(), call.key()), List.of()));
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

  /** The policies of the sub-flows around a step, or around the step that it undoes. */
  public List<PolicyValue> narrowing(StepState step) {
    return setup.lineage().undo(step.id()).map(Undo::policies).orElse(step.frame.policies);
  }

  /** The runs that have claimed this one, in that order. */
  public List<RunId> successors() {
    return successors.stream().distinct().toList();
  }

  public StepTree steps() {
    return steps;
  }

  public StepState step(String id) {
    return steps
        .find(id)
        .orElseThrow(
            () -> new WritException(ErrorCode.INTERNAL, "The run has no step " + id + "."));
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

  /** Why a wait is open, as of now. */
  public String reasonOf(WaitState wait) {
    return wait.call() == null ? wait.reason() : wait.reason() + lookUps.remark(wait.about());
  }

  public LookUpTimers lookUps() {
    return lookUps;
  }

  /** When the next timer or look-up is due, or the next approval or signal expires. */
  public Optional<Instant> nextExpiry() {
    return Stream.concat(waits.nextExpiry().stream(), lookUps.next().stream())
        .min(Comparator.naturalOrder());
  }

  public List<ArtifactValue> artifacts() {
    return Collections.unmodifiableList(artifacts);
  }
}
