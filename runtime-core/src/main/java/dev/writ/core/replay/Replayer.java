package dev.writ.core.replay;

import static dev.writ.core.replay.DifferenceValue.between;
import static java.util.Objects.requireNonNull;

import dev.writ.core.agent.Declarations;
import dev.writ.core.agent.PinnedAgents;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.Scheduler;
import dev.writ.core.decide.StepEnd;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.state.StepState;
import dev.writ.core.step.Gate;
import dev.writ.core.tool.Catalog;
import dev.writ.core.verify.Arbiters;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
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
  private final Catalog given;
  private final Limits limits;
  private final @Nullable PolicyValue ceiling;

  /** What was given, and what the manifest declares. */
  private final Catalog catalog;

  /** The replayed run. */
  private final RunState state;

  private final AsRecorded order;

  /** Without a flow it replays the recorded manifest, and without a ceiling the recorded ones. */
  Replayer(
      Recording recording,
      @Nullable FlowValue flow,
      @Nullable PolicyValue ceiling,
      Catalog host,
      Limits limits) {
    this.ceiling = ceiling;
    this.recording = recording;
    this.recorded = recording.state();
    this.given =
        (flow == null ? host : PinnedAgents.withAgentsOf(flow, host))
            .pinnedTo(recorded.setup().plan().signatures());
    this.limits = limits;
    PlanValue plan = TodaysPlan.of(recorded.setup().plan(), flow, given, limits);
    this.catalog = Declarations.forReplay(given, plan);
    this.state =
        new RunState(
            recorded.setup().with(plan, ceiling == null ? recorded.setup().ceiling() : ceiling));
    this.order = new AsRecorded();
  }

  /**
   * Runs the replay.
   *
   * @param environment how this process differs from the environment that the recording pinned
   */
  Replay replay(List<String> caveats, Optional<Difference> environment) {
    PlanValue plan = state.setup().plan();
    List<String> warnings = new ArrayList<>(caveats);
    requireCode(plan, warnings);
    SetupChanges setup = new SetupChanges(recording, state.setup(), given);
    Optional<Difference> difference = setup.blocking().or(this::steps).or(this::end);
    Changes changes = new Changes();
    ManifestChanges.judge(recording, plan, changes);
    setup.judgeModels(changes);
    if (difference.isEmpty()) {
      // These would only repeat the cause of a difference, or need the whole tree of steps.
      setup.warnOfOthers(changes);
      setup.warnOfAdditions(catalog, changes);
      RecordedOrder.judge(recording, state, changes);
    }
    List<Difference> differences = new ArrayList<>(environment.stream().toList());
    difference.ifPresent(differences::add);
    changes.addTo(differences, warnings);
    Verdict verdict = ReplayValue.verdict(differences, caveats.isEmpty(), warnings);
    return new ReplayValue(verdict, differences, warnings, List.copyOf(state.calls().all()));
  }

  /** Steps, rules and the arbiter must be given. A tool that is not given only adds a warning. */
  private void requireCode(PlanValue plan, List<String> warnings) {
    for (Signature used : plan.signatures().values()) {
      String name = used.name();
      if (!used.isTool() && !catalog.signatures().containsKey(name)) {
        throw new WritException(
            ErrorCode.TOOL_MISSING,
            "Replay runs the code of %s, and was not given it. Replay this envelope from Java, and pass the %s."
                .formatted(
                    used.isRule() ? name : "Java step " + name, used.isRule() ? "rule" : "step"));
      } else if (used.isTool() && catalog.tool(name) == null) {
        warnings.add(
            "Tool %s was not given, so its schema and its own conditions were not compared."
                .formatted(name));
      }
    }
    String arbiter = plan.verificationPolicy().arbiter();
    if (Arbiters.find(catalog, arbiter).isEmpty()) {
      throw new WritException(
          ErrorCode.TOOL_MISSING,
          "Replay runs the arbiter " + arbiter + ", and was not given it. Pass it.");
    }
  }

  private Optional<Difference> steps() {
    Optional<Difference> difference = Optional.empty();
    while (difference.isEmpty()) {
      JournalEvent next = Scheduler.next(state, order, limits).orElse(null);
      if (next instanceof StepEvent event) {
        difference = apply(event);
      } else if (next instanceof RunEvent.Verifying
          && recorded.steps().find(state.steps().pathOf(StepSpec.FINAL.id())).isPresent()) {
        state.apply(next);
      } else if (next instanceof RunEvent.TurnEnded now
          && recordedTurn(-1).map(SessionState.Turn::end).isPresent()) {
        state.apply(now);
        difference = outcome(requireNonNull(recordedTurn(-1).orElseThrow().end()), now);
      } else if (state.session().filter(session -> session.open().isEmpty()).isPresent()
          && recordedTurn(0).isPresent()) {
        state.apply(new RunEvent.TurnStarted(recordedTurn(0).orElseThrow().message()));
      } else if (state.setup().isSession() && addedStep().isPresent()) {
        return addedStep();
      } else {
        StepState left = order.queue.peek();
        return left == null ? Optional.empty() : between(left.id(), "status", status(left), null);
      }
    }
    return difference;
  }

  /** The recording's turn that is that far from the next one to begin here. */
  private Optional<SessionState.Turn> recordedTurn(int offset) {
    int index = state.session().orElseThrow().turns().size() + offset;
    List<SessionState.Turn> turns = recorded.session().orElseThrow().turns();
    return index < turns.size() ? Optional.of(turns.get(index)) : Optional.empty();
  }

  private Optional<Difference> outcome(RunEvent.TurnEnded then, RunEvent.TurnEnded now) {
    String turn = state.steps().pathOf("").replace("/", "");
    return outcome(
            turn,
            then.status().toString(),
            Optional.ofNullable(then.failure()),
            now.status().toString(),
            Optional.ofNullable(now.failure()))
        .or(() -> between(turn, "outputs", then.outputs(), now.outputs()));
  }

  /** The steps that the recording began, each as soon as today's needs allow. */
  private final class AsRecorded implements Scheduler.Order {
    final Deque<StepState> queue = new ArrayDeque<>(recorded.steps().begun());

    /** The steps that the recording never let end by themselves. */
    final Set<StepState> cutShort = new HashSet<>();

    @Override
    public Optional<StepState> ready(RunState run) {
      for (int left = run.steps().ready().isEmpty() ? 0 : queue.size(); left > 0; left--) {
        StepState then = queue.remove();
        Optional<StepState> now = run.steps().find(then.id()).filter(run.steps().ready()::contains);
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

  private Optional<Difference> apply(StepEvent event) {
    StepState then = recorded.step(event.step());
    StepState now = state.step(event.step());
    boolean begins = now.status().isEmpty();
    boolean repeats = event instanceof StepEvent.Repeating;
    if (!begins && !repeats && recording.wasCutShort(then)) {
      order.cutShort.add(now);
      return Optional.empty();
    }
    state.apply(event);
    return begins ? begun(then, now) : repeats ? Optional.empty() : outcome(then, now);
  }

  private Optional<Difference> begun(StepState then, StepState now) {
    Optional<Difference> difference =
        between(now.id(), "uses", then.spec().uses(), now.spec().uses());
    if (now.isFinished() || !then.wasStarted()) {
      return difference
          .or(() -> outcome(then, now))
          .or(() -> between(now.id(), "input", then.input(), now.input()));
    }
    return difference
        .or(() -> between(now.id(), "nested", !then.isLeaf(), !now.isLeaf()))
        .or(() -> between(now.id(), "input", then.input(), now.input()))
        .or(() -> now.isLeaf() ? execute(then, now) : Optional.empty());
  }

  private Optional<Difference> execute(StepState then, StepState now) {
    RecordedStep runtime = new RecordedStep(recording, then, state, ceiling);
    Ending ending =
        !runtime.copyReports() || runtime.isOver()
            ? new Ending.Abandoned()
            : Gate.enter(now.id(), runtime, new Gate.Host(catalog, limits, Clock.systemUTC()));
    if (ending instanceof Ending.Blocked diverged) {
      return between(now.id(), "status", status(then), diverged.failure().message());
    } else if (runtime.difference().isPresent()) {
      return runtime.difference();
    } else if (recording.wasCutShort(then)) {
      then.failure()
          .ifPresent(why -> state.apply(StepEnd.stopped(now, then.status().orElseThrow(), why)));
      return Optional.empty();
    }
    Ending end =
        ending instanceof Ending.Returned returned
            ? new Ending.Returned(
                recording.withMasks(then.output().orElse(JsonNull.NULL), returned.output()))
            : ending;
    StepEnd.of(state, now, end, limits).ifPresent(state::apply);
    return outcome(then, now);
  }

  private static Optional<Difference> outcome(StepState then, StepState now) {
    JsonValue output = now.output().orElse(null);
    return outcome(now.id(), status(then), then.failure(), status(now), now.failure())
        .or(() -> between(now.id(), "output", then.output().orElse(null), output));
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
    return between(
        step,
        "status",
        then + thenFailure.map(why -> " (" + why + ")").orElse(""),
        now + nowFailure.map(why -> " (" + why + ")").orElse(""));
  }

  private Optional<Difference> addedStep() {
    for (StepState step : state.steps().all()) {
      Optional<StepState> owner = step.owner();
      if (recorded.steps().find(step.id()).isEmpty()
          && (owner.isEmpty() || !recording.wasCutShort(recorded.step(owner.get().id())))) {
        return between(step.id(), "uses", null, step.spec().uses());
      }
    }
    return Optional.empty();
  }

  private Optional<Difference> end() {
    Optional<Difference> added = addedStep();
    if (added.isPresent() || !recorded.status().isFinished()) {
      return added;
    }
    recorded
        .session()
        .flatMap(
            session ->
                session.isContinued() ? Optional.of(RunEvent.Closing.CONTINUED) : session.closing())
        .ifPresent(why -> state.apply(new RunEvent.Closed(why, null)));
    recorded.cancellation().ifPresent(why -> state.apply(new RunEvent.CancelRequested(why, null)));
    Optional<JournalEvent> next;
    do {
      next = Scheduler.next(state, Scheduler.LIVE, limits);
      next.ifPresent(state::apply);
    } while (next.isPresent()
        && recorded.cancellation().isPresent()
        && !state.status().isFinished());
    String then = recorded.status().toString();
    // The scheduler may have added the step that verifies the run.
    return addedStep()
        .or(() -> outcome("", then, recorded.failure(), state.status().toString(), state.failure()))
        .or(() -> between("", "outputs", recorded.outputs(), state.outputs()));
  }

  private static String status(StepState step) {
    return step.status().orElseThrow().toString();
  }
}
