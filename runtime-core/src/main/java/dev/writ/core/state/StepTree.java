package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.TextForm;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's steps as the fold of their events. It keeps its own work lists, so that an event costs
 * the same in a run of ten steps as in one of ten thousand.
 */
public final class StepTree {
  private final Map<String, StepState> byId = new LinkedHashMap<>();
  private final List<StepState> begun = new ArrayList<>();
  private final List<StepState> finished = new ArrayList<>();
  private final Map<String, Set<StepState>> parked = new HashMap<>();
  private final Predicate<String> waitIsOpen;

  final Group root = new Group(null);
  final Frame rootFrame;

  /** Not begun, with every need finished. */
  final NavigableSet<StepState> ready = new TreeSet<>(StepState.PLAN_ORDER);

  /** The leaves that are executing. Only they count against the concurrency. */
  final NavigableSet<StepState> running = new TreeSet<>(StepState.PLAN_ORDER);

  final NavigableSet<StepState> waiting = new TreeSet<>(StepState.PLAN_ORDER);

  /** The waiting steps that have an answer, in the order in which they got it. */
  final Set<StepState> woken = new LinkedHashSet<>();

  /**
   * The unfinished steps that have children, and those of them whose children have all finished.
   */
  final NavigableSet<StepState> open = new TreeSet<>(StepState.PLAN_ORDER);

  final NavigableSet<StepState> idle = new TreeSet<>(StepState.PLAN_ORDER);

  boolean anyHalted;

  StepTree(PlanValue plan, JsonObject inputs, TextForm form, Predicate<String> waitIsOpen) {
    this.waitIsOpen = waitIsOpen;
    this.rootFrame = new Frame(plan, inputs, form, List.of());
    addFlow("", rootFrame, root);
  }

  private void addFlow(String prefix, Frame frame, Group group) {
    for (StepSpec spec : frame.flow.specs()) {
      StepState step =
          new StepState(
              prefix + spec.id(), spec, StepState.Level.WHOLE, frame, group, JsonObject.EMPTY);
      for (String id : spec.needs()) {
        StepState need = requireNonNull(frame.steps.get(id));
        step.needs.add(need);
        need.dependents.add(step);
      }
      frame.steps.put(spec.id(), step);
      add(step);
    }
  }

  void addFinal(Draft event) {
    Fields.check(
        root.unfinished == 0 && !byId.containsKey(StepSpec.FINAL.id()), event, "is out of place");
    add(
        new StepState(
            StepSpec.FINAL.id(),
            StepSpec.FINAL,
            StepState.Level.WHOLE,
            rootFrame,
            root,
            JsonObject.EMPTY));
  }

  private void add(StepState step) {
    byId.put(step.id(), step);
    step.group.members.add(step);
    step.group.unfinished++;
    step.unfinishedNeeds = step.needs.size();
    if (step.needs.isEmpty()) {
      ready.add(step);
    }
  }

  private void addPass(StepState owner, Group passes, String variable, @Nullable JsonValue value) {
    int index = passes.members.size();
    add(
        new StepState(
            owner.id() + "[" + index + "]",
            owner.spec,
            StepState.Level.PASS,
            owner.frame,
            passes,
            Json.object().with("index", index).with(variable, value)));
  }

  void apply(EventType type, Draft event, StepState step) {
    Fields.check(!step.isFinished(), event, "follows the end of the step");
    if (step.status == null) {
      Fields.check(ready.remove(step), event, "comes before the steps that it needs");
      begun.add(step);
    }
    List.of(running, waiting, woken, idle).forEach(list -> list.remove(step));
    JsonObject data = event.data();
    RunStatus status = statusAfter(type, event);
    step.status = status;
    step.input = data.find("input").orElse(step.input);
    step.output = data.find("output").orElse(null);
    step.failure = Fields.failure(data);
    step.note = Fields.unlessEmpty(Fields.text(data, "note")).orElse(step.note);
    step.taint = step.taint.and(Taint.of(data));
    step.stoppedAt = Fields.texts(data, "waits");
    step.started |= type == EventType.STEP_STARTED;
    if (status.isFinished()) {
      finish(step, event);
    } else if (!step.isLeaf()) {
      grow(step, type == EventType.STEP_STARTED, data);
    } else if (status == RunStatus.RUNNING) {
      running.add(step);
    } else {
      park(step);
    }
  }

  private static RunStatus statusAfter(EventType type, Draft event) {
    return switch (type) {
      case STEP_STARTED, STEP_RESUMED, STEP_REPEATING -> RunStatus.RUNNING;
      case STEP_WAITING -> RunStatus.WAITING;
      case STEP_SUCCEEDED -> RunStatus.SUCCEEDED;
      case STEP_FAILED -> RunStatus.FAILED;
      case STEP_SKIPPED -> RunStatus.SKIPPED;
      case STEP_CANCELLED -> RunStatus.CANCELLED;
      default ->
          throw new WritException(
              ErrorCode.INTERNAL, "Event " + event.type() + " is not about a step.");
    };
  }

  /**
   * Items and sub-flows get all their children at the start; loops and retries one for each
   * repetition.
   */
  private void grow(StepState step, boolean starts, JsonObject data) {
    Group children = starts ? new Group(step) : requireNonNull(step.children);
    step.children = children;
    open.add(step);
    StepState.Role role = step.role();
    if (role == StepState.Role.EACH) {
      step.input().asList().forEach(item -> addPass(step, children, "item", item));
    } else if (role == StepState.Role.FLOW) {
      PlanValue flow = requireNonNull(step.spec.flow());
      addFlow(
          step.id() + "/",
          new Frame(
              flow,
              step.input().asObject(),
              step.frame.textForm(),
              Stream.concat(step.frame.policies.stream(), Stream.of(flow.policy())).toList()),
          children);
    } else if (!starts && role == StepState.Role.LOOP) {
      addPass(
          step, children, "previous", children.last().map(pass -> pass.output).orElse(step.input));
    } else if (!starts) {
      StepState attempt =
          new StepState(
              step.id() + "~" + (children.members.size() + 1),
              step.spec,
              StepState.Level.ATTEMPT,
              step.frame,
              children,
              step.variables);
      attempt.pause = Duration.ofMillis(data.get("backoffMillis").asLong());
      add(attempt);
    }
    if (children.unfinished == 0) {
      idle.add(step);
    }
  }

  private void finish(StepState step, Draft event) {
    Fields.check(
        step.status == RunStatus.CANCELLED
            || step.effects.values().stream().noneMatch(EffectState::isUnresolved),
        event,
        "leaves an intent unresolved");
    step.halted = Fields.flag(event.data(), "halted");
    step.reused = Fields.flag(event.data(), "reused");
    step.frame.remember(step, event.data().find("remembered").orElse(JsonObject.EMPTY).asObject());
    finished.add(step);
    open.remove(step);
    step.group.finished(step);
    anyHalted |= step.group.halted;
    for (StepState dependent : step.dependents) {
      if (--dependent.unfinishedNeeds == 0) {
        ready.add(dependent);
      }
    }
    if (step.group.unfinished == 0 && step.group.owner != null) {
      idle.add(step.group.owner);
    }
  }

  private void park(StepState step) {
    waiting.add(step);
    if (step.stoppedAt.isEmpty() || !step.stoppedAt.stream().allMatch(waitIsOpen)) {
      woken.add(step);
    } else {
      step.stoppedAt.forEach(
          wait -> parked.computeIfAbsent(wait, unused -> new LinkedHashSet<>()).add(step));
    }
  }

  /**
   * A wait can hold up other steps than its own: those that share its budget or its business key.
   */
  void wake(String wait) {
    Optional.ofNullable(parked.remove(wait)).orElse(Set.of()).stream()
        .filter(step -> step.stoppedAt.contains(wait))
        .forEach(woken::add);
  }

  public Optional<StepState> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Every step so far. Those inside another appear when it begins. */
  public Collection<StepState> all() {
    return Collections.unmodifiableCollection(byId.values());
  }

  /** The steps that have begun or were skipped, in that order. */
  public List<StepState> begun() {
    return Collections.unmodifiableList(begun);
  }

  /** The steps that have finished, in that order. */
  public List<StepState> finished() {
    return Collections.unmodifiableList(finished);
  }

  public Collection<StepState> ready() {
    return Collections.unmodifiableCollection(ready);
  }

  /** The steps whose children have all finished, and that must now repeat or end. */
  public Collection<StepState> idle() {
    return Collections.unmodifiableCollection(idle);
  }
}
