package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.StepEvent;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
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

  private final RunSetup run;

  /** The run's own flow. A session has it anew in each turn, with a prefix before its paths. */
  private Group root = new Group(null);

  private Frame rootFrame;
  private String prefix = "";
  private List<StepState> current = new ArrayList<>();

  /** Not begun, with every need finished. */
  private final NavigableSet<StepState> ready = new TreeSet<>(StepState.PLAN_ORDER);

  /** The leaves that are executing. Only they count against the concurrency. */
  private final NavigableSet<StepState> running = new TreeSet<>(StepState.PLAN_ORDER);

  private final NavigableSet<StepState> waiting = new TreeSet<>(StepState.PLAN_ORDER);

  /** The waiting steps that have an answer, in the order in which they got it. */
  private final Set<StepState> woken = new LinkedHashSet<>();

  /**
   * The unfinished steps that have children, and those of them whose children have all finished.
   */
  private final NavigableSet<StepState> open = new TreeSet<>(StepState.PLAN_ORDER);

  private final NavigableSet<StepState> idle = new TreeSet<>(StepState.PLAN_ORDER);

  private boolean anyHalted;

  StepTree(RunSetup run, Predicate<String> waitIsOpen) {
    this.waitIsOpen = waitIsOpen;
    this.run = run;
    this.rootFrame = new Frame(run.plan(), run.inputs(), run, run.lineage().policies());
    if (!run.isSession()) {
      addFlow(prefix, rootFrame, root);
    }
  }

  void addTurn(int number, JsonObject inputs) {
    root = new Group(null);
    rootFrame = new Frame(run.plan(), inputs, run, rootFrame.policies());
    prefix = "turn[" + number + "]/";
    current = new ArrayList<>();
    addFlow(prefix, rootFrame, root);
  }

  private void addFlow(String path, Frame frame, Group group) {
    for (StepSpec spec : frame.flow().specs()) {
      StepState step =
          new StepState(
              path + spec.id(), spec, StepState.Level.WHOLE, frame, group, JsonObject.EMPTY);
      for (String id : spec.needs()) {
        StepState need = requireNonNull(frame.steps.get(id));
        step.needs.add(need);
        need.dependents.add(step);
      }
      frame.steps.put(spec.id(), step);
      add(step);
    }
  }

  void addFinal(RunEvent event) {
    Invariants.check(root.unfinished == 0 && !hasFinal(), event, "is out of place");
    add(
        new StepState(
            pathOf(StepSpec.FINAL.id()),
            StepSpec.FINAL,
            StepState.Level.WHOLE,
            rootFrame,
            root,
            JsonObject.EMPTY));
  }

  private void add(StepState step) {
    byId.put(step.id(), step);
    current.add(step);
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
            owner.spec(),
            StepState.Level.PASS,
            owner.frame(),
            passes,
            Json.object().with("index", index).with(variable, value)));
  }

  void apply(StepEvent event, StepState step) {
    Invariants.check(!step.isFinished(), event, "follows the end of the step");
    if (step.status == null) {
      Invariants.check(ready.remove(step), event, "comes before the steps that it needs");
      begun.add(step);
    }
    List.of(running, waiting, woken, idle).forEach(list -> list.remove(step));
    StepEvent.Notes notes = event.notes();
    step.note = notes.text().isEmpty() ? step.note : notes.text();
    step.simulated = step.simulated.and(notes.simulated());
    step.stoppedAt = List.of();
    step.status = RunStatus.RUNNING;
    if (event instanceof StepEvent.Started start) {
      step.started = true;
      step.input = start.input();
    } else if (notes.reuse() != null) {
      step.reused = true;
      step.input = notes.reuse().input();
    }
    if (event instanceof StepEvent.Succeeded success) {
      step.output = success.output();
      finish(step, RunStatus.SUCCEEDED, success.remembered(), event);
    } else if (event instanceof StepEvent.Ended end) {
      step.failure = end.failure();
      step.halted = end.cause() == StepEvent.Cause.HALTED;
      finish(step, end.status(), JsonObject.EMPTY, event);
    } else if (event instanceof StepEvent.Waiting wait) {
      step.status = RunStatus.WAITING;
      step.stoppedAt = wait.waits();
      park(step);
    } else if (step.isLeaf()) {
      running.add(step);
    } else {
      grow(step, event);
    }
  }

  /**
   * Items and sub-flows get all their children at the start; loops and retries one for each
   * repetition.
   */
  private void grow(StepState step, StepEvent event) {
    boolean starts = event instanceof StepEvent.Started;
    Group children = starts ? new Group(step) : requireNonNull(step.children);
    step.children = children;
    open.add(step);
    StepState.Role role = step.role();
    if (role == StepState.Role.EACH) {
      step.input().asList().forEach(item -> addPass(step, children, "item", item));
    } else if (role == StepState.Role.FLOW) {
      PlanValue flow = requireNonNull(step.spec().flow());
      addFlow(
          step.id() + "/",
          new Frame(
              flow,
              step.input().asObject(),
              step.frame().run,
              Stream.concat(step.frame().policies().stream(), Stream.of(flow.policy())).toList()),
          children);
    } else if (!starts && role == StepState.Role.LOOP) {
      addPass(
          step, children, "previous", children.last().map(pass -> pass.output).orElse(step.input));
    } else if (event instanceof StepEvent.Repeating again) {
      StepState attempt =
          new StepState(
              step.id() + "~" + (children.members.size() + 1),
              step.spec(),
              StepState.Level.ATTEMPT,
              step.frame(),
              children,
              step.variables);
      attempt.pause = requireNonNull(again.backoff());
      add(attempt);
    }
    if (children.unfinished == 0) {
      idle.add(step);
    }
  }

  private void finish(StepState step, RunStatus status, JsonObject remembered, StepEvent event) {
    step.status = status;
    Invariants.check(
        step.status == RunStatus.CANCELLED
            || step.calls.values().stream().noneMatch(CallState::isUnresolved),
        event,
        "leaves an intent unresolved");
    step.frame().remember(step, remembered);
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

  /** The path of a step of the run's own flow. In a session it is that of the newest turn. */
  public String pathOf(String id) {
    return prefix + id;
  }

  /** Whether the step that verifies the flow's end has joined it. */
  public boolean hasFinal() {
    return byId.containsKey(pathOf(StepSpec.FINAL.id()));
  }

  /** Every step so far or, in a session, those of the newest turn. */
  public List<StepState> current() {
    return Collections.unmodifiableList(current);
  }

  /** What those steps have stored. */
  public List<ArtifactValue> currentArtifacts() {
    return root.members.stream().flatMap(step -> step.artifacts.stream()).toList();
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

  public NavigableSet<StepState> ready() {
    return Collections.unmodifiableNavigableSet(ready);
  }

  /** The steps whose children have all finished, and that must now repeat or end. */
  public Collection<StepState> idle() {
    return Collections.unmodifiableCollection(idle);
  }

  public NavigableSet<StepState> running() {
    return Collections.unmodifiableNavigableSet(running);
  }

  public NavigableSet<StepState> waiting() {
    return Collections.unmodifiableNavigableSet(waiting);
  }

  public NavigableSet<StepState> open() {
    return Collections.unmodifiableNavigableSet(open);
  }

  public Set<StepState> woken() {
    return Collections.unmodifiableSet(woken);
  }

  /**
   * A waiting step that a failure elsewhere has made pointless, and that has no write to resolve.
   */
  public Optional<StepState> haltedWaiting() {
    return !anyHalted
        ? Optional.empty()
        : waiting.stream()
            .filter(
                step ->
                    step.isHalted()
                        && !woken.contains(step)
                        && step.calls.values().stream().noneMatch(CallState::isUnresolved))
            .findFirst();
  }

  public Group root() {
    return root;
  }

  public Frame rootFrame() {
    return rootFrame;
  }
}
