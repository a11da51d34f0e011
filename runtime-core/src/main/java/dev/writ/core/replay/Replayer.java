package dev.writ.core.replay;

import dev.writ.core.agent.Declarations;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.Scheduler;
import dev.writ.core.decide.StepEnd;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.StepEvent;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.step.Gate;
import dev.writ.core.tool.Catalog;
import dev.writ.core.verify.Arbiters;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drives one replay, on the caller's thread.
 *
 * <p>It begins the steps that the recording began, each as soon as its needs allow, and only then
 * lets the scheduler finish the run. So the order in which parallel steps happened to finish, and
 * the moment at which a failure or a cancel stopped the others, are not differences. What running
 * again cannot show is judged afterwards, from the two plans.
 */
final class Replayer {
  private final Recording recording;
  private final RunState recorded;
  private final List<String> caveats;
  private final Catalog given;
  private final Limits limits;

  /** What was given, and what the manifest declares. */
  private Catalog catalog;

  Replayer(Recording recording, List<String> caveats, Catalog catalog, Limits limits) {
    this.recording = recording;
    this.recorded = recording.state();
    this.caveats = caveats;
    this.given = catalog;
    this.catalog = catalog;
    this.limits = limits;
  }

  Replay replay(@Nullable FlowValue flow) {
    RunSetup then = recorded.setup();
    if (flow != null) {
      given.requireAgentsOf(flow);
    }
    PlanValue plan = TodaysPlan.of(then.plan(), flow, given, limits);
    catalog = Declarations.forPlan(given, plan);
    List<String> warnings = new ArrayList<>(caveats);
    for (Signature used : plan.signatures().values()) {
      if (!used.isTool() && !catalog.signatures().containsKey(used.name())) {
        throw new WritException(
            ErrorCode.TOOL_MISSING,
            "Replay runs the code of "
                + (used.isRule() ? "" : "Java step ")
                + used.name()
                + ", and was not given it. Replay this envelope from Java, and pass the "
                + (used.isRule() ? "rule." : "step."));
      } else if (used.isTool() && catalog.tool(used.name()) == null) {
        warnings.add(
            "Tool "
                + used.name()
                + " was not given, so its schema and its own conditions were not compared.");
      }
    }
    String arbiter = plan.verificationPolicy().arbiter();
    if (Arbiters.of(catalog).noneMatch(known -> known.id().equals(arbiter))) {
      throw new WritException(
          ErrorCode.TOOL_MISSING,
          "Replay runs the arbiter " + arbiter + ", and was not given it. Pass it.");
    }
    RunState state = new RunState(then.withPlan(plan));
    Optional<Difference> difference =
        Pinned.compare(then, state.setup()).or(() -> steps(state)).or(() -> end(state));
    List<Difference> differences = new ArrayList<>(difference.stream().toList());
    Changes changes = new Changes();
    ManifestChanges.judge(recording, plan, changes);
    ComponentChanges.judgeModels(recorded, plan, given, changes);
    if (difference.isEmpty()) {
      // These would only repeat the cause of a difference, or need the whole tree of steps.
      ComponentChanges.nameOthers(then.plan(), plan, given, changes);
      RecordedOrder.judge(recording, state, changes);
    }
    changes.addTo(differences, warnings);
    Verdict verdict =
        !differences.isEmpty()
            ? Verdict.UNACCEPTABLE
            : !caveats.isEmpty()
                ? Verdict.NON_CERTIFIABLE
                : warnings.isEmpty() ? Verdict.ACCEPTABLE : Verdict.ACCEPTABLE_WITH_WARNINGS;
    return new Findings(
        verdict, List.copyOf(differences), List.copyOf(warnings), List.copyOf(state.calls().all()));
  }

  private Optional<Difference> steps(RunState state) {
    AsRecorded order = new AsRecorded();
    Optional<Difference> difference = Optional.empty();
    while (difference.isEmpty()) {
      JournalEvent next = Scheduler.next(state, order, limits).orElse(null);
      if (next instanceof StepEvent event) {
        difference = apply(state, event, order);
      } else if (next instanceof RunEvent.Verifying
          && recorded.steps().find(StepSpec.FINAL.id()).isPresent()) {
        state.apply(next);
      } else {
        return order.queue.stream()
            .findFirst()
            .flatMap(
                missing -> DifferenceValue.between(missing.id(), "status", status(missing), null));
      }
    }
    return difference;
  }

  /** The steps that the recording began, each as soon as today's needs allow. */
  private final class AsRecorded implements Scheduler.Order {
    final Deque<StepState> queue = new ArrayDeque<>(recorded.steps().begun());

    /** The steps that the recording never let end by themselves. */
    final Set<StepState> cutShort = new HashSet<>();

    @Override
    public Optional<StepState> ready(RunState state) {
      for (int left = queue.size(); left > 0; left--) {
        StepState then = queue.remove();
        Optional<StepState> now =
            state.steps().find(then.id()).filter(state.steps().ready()::contains);
        if (now.isPresent()) {
          return now;
        }
        // Today's manifest makes it wait for a step that was recorded later.
        queue.add(then);
      }
      return Optional.empty();
    }

    @Override
    public boolean isHalted(StepState step) {
      return recorded.step(step.id()).wasHalted();
    }

    @Override
    public boolean mayGoOn(StepState step) {
      return !cutShort.contains(step);
    }
  }

  private Optional<Difference> apply(RunState state, StepEvent event, AsRecorded order) {
    StepState then = recorded.step(event.step());
    StepState now = state.step(event.step());
    boolean begins = now.status().isEmpty();
    boolean repeats = event instanceof StepEvent.Repeating;
    if (!begins && !repeats && recording.wasCutShort(then)) {
      order.cutShort.add(now);
      return Optional.empty();
    }
    state.apply(event);
    return begins ? begun(state, then, now) : repeats ? Optional.empty() : outcome(then, now);
  }

  private Optional<Difference> begun(RunState state, StepState then, StepState now) {
    Optional<Difference> difference =
        DifferenceValue.between(now.id(), "uses", then.spec().uses(), now.spec().uses());
    if (now.isFinished() || !then.wasStarted()) {
      return difference
          .or(() -> outcome(then, now))
          .or(() -> DifferenceValue.between(now.id(), "input", then.input(), now.input()));
    }
    return difference
        .or(() -> DifferenceValue.between(now.id(), "nested", !then.isLeaf(), !now.isLeaf()))
        .or(() -> DifferenceValue.between(now.id(), "input", then.input(), now.input()))
        .or(() -> now.isLeaf() ? execute(state, then, now) : Optional.empty());
  }

  private Optional<Difference> execute(RunState state, StepState then, StepState now) {
    RecordedStep runtime = new RecordedStep(recording, then, state);
    Ending ending =
        !runtime.copyReports() || runtime.isOver()
            ? new Ending.Abandoned()
            : Gate.enter(now.id(), runtime, new Gate.Host(catalog, limits, Clock.systemUTC()));
    if (ending instanceof Ending.Blocked diverged) {
      return DifferenceValue.between(
          now.id(), "status", status(then), diverged.failure().message());
    } else if (runtime.difference().isPresent()) {
      return runtime.difference();
    } else if (recording.wasCutShort(then)) {
      then.failure()
          .ifPresent(why -> state.apply(StepEnd.stopped(now, then.status().orElseThrow(), why)));
      return Optional.empty();
    }
    StepEnd.of(state, now, ending, limits).ifPresent(state::apply);
    return outcome(then, now);
  }

  private static Optional<Difference> outcome(StepState then, StepState now) {
    return outcome(now.id(), status(then), then.failure(), status(now), now.failure())
        .or(
            () ->
                DifferenceValue.between(
                    now.id(), "output", then.output().orElse(null), now.output().orElse(null)));
  }

  /** Messages are shown and not compared, since their wording is not stable. */
  private static Optional<Difference> outcome(
      String step,
      String then,
      Optional<Failure> thenFailure,
      String now,
      Optional<Failure> nowFailure) {
    if (then.equals(now) && thenFailure.map(Failure::code).equals(nowFailure.map(Failure::code))) {
      return Optional.empty();
    }
    return DifferenceValue.between(
        step,
        "status",
        then + thenFailure.map(why -> " (" + why + ")").orElse(""),
        now + nowFailure.map(why -> " (" + why + ")").orElse(""));
  }

  private Optional<Difference> addedStep(RunState state) {
    return state.steps().all().stream()
        .filter(
            step ->
                recorded.steps().find(step.id()).isEmpty()
                    && step.owner()
                        .filter(owner -> recording.wasCutShort(recorded.step(owner.id())))
                        .isEmpty())
        .findFirst()
        .flatMap(step -> DifferenceValue.between(step.id(), "uses", null, step.spec().uses()));
  }

  private Optional<Difference> end(RunState state) {
    Optional<Difference> added = addedStep(state);
    if (added.isPresent() || !recorded.status().isFinished()) {
      return added;
    }
    recorded.cancellation().ifPresent(why -> state.apply(new RunEvent.CancelRequested(why, null)));
    Optional<JournalEvent> next;
    do {
      next = Scheduler.next(state, Scheduler.LIVE, limits);
      next.ifPresent(state::apply);
    } while (next.isPresent()
        && recorded.cancellation().isPresent()
        && !state.status().isFinished());
    // The scheduler may have added the step that verifies the run.
    return addedStep(state)
        .or(
            () ->
                outcome(
                    "",
                    recorded.status().toString(),
                    recorded.failure(),
                    state.status().toString(),
                    state.failure()))
        .or(() -> DifferenceValue.between("", "outputs", recorded.outputs(), state.outputs()));
  }

  private static String status(StepState step) {
    return step.status().orElseThrow().toString();
  }
}
