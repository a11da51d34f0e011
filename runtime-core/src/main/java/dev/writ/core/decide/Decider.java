package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Activity.Flight;
import dev.writ.core.decide.Activity.Pending;
import dev.writ.core.decide.Activity.Question;
import dev.writ.core.decide.Activity.Stage;
import dev.writ.core.document.Durations;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.ProcessName;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Generations;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.StepTree;
import dev.writ.core.state.WaitState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides for one live or dry run. Each method is an input, which is decided at the time last given
 * to {@link #at}. {@link #advance} then takes the run as far as it goes without the host's code.
 * Steps are the {@link Scheduler}'s to decide, and calls the {@link Transition} table's.
 */
public final class Decider {
  private final RunState state;
  private final Activity activity;
  private final Host host;
  private final Output output;
  private final CallDecider calls;
  private Instant now = Instant.EPOCH;

  /**
   * What the host has registered and chosen. Only the settings of its tools are read.
   *
   * @param generation that of its store
   * @param started when it began to use that store
   */
  public record Host(
      Catalog catalog,
      Limits limits,
      @Nullable PolicyValue ceiling,
      ProcessName process,
      long generation,
      Instant started) {}

  /** Where decisions go. */
  public interface Output {
    /** Adds an event to the run. The state shows it when this returns. */
    void record(JournalEvent event);

    void command(Command command);

    /** Says which row of the table a call took. */
    void took(CallId call, Transition transition);
  }

  public Decider(RunState state, Activity activity, Host host, Output output) {
    this.state = state;
    this.activity = activity;
    this.host = host;
    this.output = output;
    this.calls = new CallDecider(state, activity, host, output);
  }

  public Decider at(Instant time) {
    now = time;
    return this;
  }

  /** What people and other systems can say to the run. */
  public Answers answers() {
    noteRestore();
    expire();
    return answering();
  }

  private Answers answering() {
    return new Answers(
        state, host.generation(), output, (call, input) -> calls.apply(call, input, now));
  }

  /**
   * Blocks the run if this host's code does not fit it, and records the host's ceiling.
   *
   * @param resuming whether to lift a block, and to ask the hooks of the writes in doubt
   */
  public void checkHost(boolean resuming) {
    noteRestore();
    PinnedCode.check(state, host.catalog().signatures(), host.ceiling(), resuming)
        .forEach(output::record);
    if (resuming) {
      state.waits().open().stream()
          .filter(wait -> wait.kind().equals(Wait.Kind.IN_DOUBT))
          .forEach(wait -> activity.toLookUp.add(wait.about()));
    }
  }

  private void noteRestore() {
    Generations own = state.generations();
    if (Math.max(own.known(), own.restoredIn()) < host.generation()
        && !state.status().isFinished()
        && state.setup().mode().dispatches()
        && !state.takesReports()) {
      output.record(new RunEvent.Restored(host.generation()));
    }
  }

  /** A step asks for a new call. Returns how its entry must end instead, if it may not. */
  public Optional<Ending> request(Call call, Authorization authorization) {
    if (state.cancellation().isPresent()) {
      return state.cancellation().map(Ending.Stopped::new);
    } else if (state.status() == RunStatus.BLOCKED) {
      return Optional.of(new Ending.Abandoned());
    }
    output.record(Entropy.request(state, call, authorization));
    return Optional.empty();
  }

  /** A step waits until each of these calls is settled or held up. */
  public void await(Entry entry, Collection<CallId> ids) {
    entry.held.clear();
    ids.forEach(id -> entry.pending.put(id, new Pending(id)));
  }

  public void prepared(Entry entry, Pending call, Terms terms) {
    entry.toPrepare.remove(call);
    call.terms = terms;
    call.termsTime = now;
  }

  public void queued(Duration time) {
    output.record(new RunEvent.Queued(Math.max(0, time.toMillis())));
  }

  public void backedOff(Pending call) {
    call.backOff = Stage.OVER;
  }

  public void streamed(Flight flight, long characters, String tail) {
    CallId id = flight.call().id();
    if (activity.entries.containsKey(id.step())) {
      output.record(new CallEvent.Progress(id, flight.call().dispatches(), characters, tail));
    }
  }

  public void timedOut(Flight flight, Duration limit) {
    if (flight.report == null) {
      interrupt(flight);
      calls.report(
          flight,
          new Report.Unknown(
              CallEvent.Loss.TIMED_OUT,
              Report.Cause.OUTAGE,
              Duration.ZERO,
              "It did not answer within its timeout of " + Durations.format(limit) + ".",
              Charge.NOTHING),
          now);
    }
  }

  /** Records the report that a dispatch has {@linkplain Activity#land landed} with. */
  public void landed(Flight flight) {
    if (!flight.isDurable()) {
      activity.flights.remove(flight);
    }
    calls.report(flight, requireNonNull(flight.report), now);
  }

  /**
   * A hook has answered.
   *
   * @param ended whether every dispatch had left the tool's code when the hook began to look
   */
  public void lookedUp(Question question, boolean ended, HookAnswer answer) {
    CallId id = question.call().id();
    activity.questions.remove(id);
    activity.lookedUp.put(id, question.call().sent());
    output.command(new Command.Interrupt(question));
    calls.apply(id, new CallInput.LookedUp(question, ended, answer), now);
  }

  /** An entry into a step is over. */
  public void ended(Entry entry, Ending ending) {
    StepState step = state.step(entry.step());
    if (ending instanceof Ending.Stopped stopped) {
      stop(step, state.cancellation().orElse(stopped.failure()), state.cancellation().isPresent());
    } else {
      leave(step);
      StepEnd.of(state, step, ending, host.limits()).ifPresent(output::record);
    }
  }

  public void advance() {
    while (expire() || decideSteps(true) || decideCalls()) {
      // Each decision may allow another.
    }
    if (state.status() != RunStatus.BLOCKED) {
      calls.lookUp(now);
    }
    // A write that was in doubt when the run ended may turn out to have begun remote work.
    if (state.hasLateWrite() && state.relatives().successors().isEmpty()) {
      compensateIfOwed();
    }
    if (state.relatives().areOwedReport(state.status())) {
      begin(Command.FollowUp.REPORT);
    }
    if (state.status() == RunStatus.RUNNING && state.cancellation().isEmpty()) {
      for (StepState step : state.steps().running()) {
        if (!activity.entries.containsKey(step.id())) {
          Entry entry = new Entry(step.id());
          activity.entries.put(step.id(), entry);
          output.command(new Command.Enter(entry));
        }
      }
    }
  }

  /**
   * For a node that may not execute the run: takes an answer just far enough for the journal to
   * show the run as running. A cancel goes on until it meets a running step, which only its node
   * can stop.
   */
  public void advanceUntilRunning() {
    while ((state.status() != RunStatus.RUNNING || state.cancellation().isPresent())
        && (expire() || decideSteps(false))) {
      // Each decision may allow another.
    }
  }

  private boolean expire() {
    if (state.nextExpiry().filter(due -> !now.isBefore(due)).isEmpty()) {
      return false;
    }
    Stream<CallId> waits =
        state.waits().expiring().stream()
            .takeWhile(wait -> !now.isBefore(wait.due()))
            .map(WaitState::about);
    Stream.concat(waits, state.lookUps().expired(now).stream())
        .toList()
        .forEach(id -> calls.apply(id, new CallInput.Expire(), now));
    if (state
        .session()
        .flatMap(SessionState::expiry)
        .filter(due -> !now.isBefore(due))
        .isPresent()) {
      answering().mail().close(RunEvent.Closing.EXPIRED, null);
    }
    return true;
  }

  private boolean decideSteps(boolean mayExecute) {
    StepTree steps = state.steps();
    if (state.status().isFinished()
        || state.status() == RunStatus.BLOCKED
        || state.takesReports()
        || activity.stageOf(Command.FollowUp.COMPENSATE) == Stage.BEGUN) {
      return false;
    } else if (state.cancellation().isPresent() && !steps.waiting().isEmpty()) {
      return stop(steps.waiting().first(), state.cancellation().get(), true);
    } else if (state.cancellation().isEmpty() && state.bytes() > host.limits().runBytes()) {
      return record(
          new RunEvent.Blocked(
              new Failure(
                  ErrorCode.LIMIT_EXCEEDED,
                  "The run's history has grown past the limit of %s bytes. Raise Limits.runBytes and resume it, or cancel it. Keep large results as artifacts, and split long work into several runs."
                      .formatted(host.limits().runBytes()))));
    }
    Optional<JournalEvent> next = Scheduler.next(state, Scheduler.LIVE, host.limits());
    if (next.isPresent()
        && next.get() instanceof RunEvent.Stopped
        && activity.stageOf(Command.FollowUp.COMPENSATE) == Stage.NOT_BEGUN) {
      if (!mayExecute && RemoteWork.mayExist(state)) {
        return false;
      } else if (compensateIfOwed()) {
        return false;
      }
    }
    if (next.orElse(null) instanceof RunEvent.TurnStarted) {
      // An idle session needs no code, so nobody may have checked that this host has it.
      checkHost(false);
      if (state.status() == RunStatus.BLOCKED) {
        return false;
      }
    }
    return next.map(this::record).orElseGet(this::stopHalted);
  }

  private boolean compensateIfOwed() {
    boolean owed =
        activity.stageOf(Command.FollowUp.COMPENSATE) == Stage.NOT_BEGUN
            && (state.undoesItsSteps() || !RemoteWork.stops(state, host.catalog()).isEmpty());
    if (owed) {
      begin(Command.FollowUp.COMPENSATE);
    }
    return owed;
  }

  private void begin(Command.FollowUp followUp) {
    if (activity.followUps.putIfAbsent(followUp, Stage.BEGUN) == null) {
      output.command(followUp);
    }
  }

  /**
   * Nobody should be asked to approve a call for a flow that is lost. A doubt still needs its
   * answer.
   */
  private boolean stopHalted() {
    return state
        .steps()
        .haltedWaiting()
        .map(step -> stop(step, StepEnd.HALTED, true))
        .orElse(false);
  }

  private boolean decideCalls() {
    if (state.cancellation().isPresent()) {
      return stopRunning(state.cancellation().get());
    }
    boolean changed = false;
    for (Entry entry : List.copyOf(activity.entries.values())) {
      if (state.status() != RunStatus.BLOCKED) {
        changed |= calls.proceed(entry, now);
      } else if (!calls.release(entry)
          && !activity.awaits(flight -> flight.call().id().step().equals(entry.step()))) {
        leave(state.step(entry.step()));
      }
    }
    return changed;
  }

  /** Interrupting a write at once would only make doubt, so its step gets a moment to finish. */
  private boolean stopRunning(Failure why) {
    for (StepState step : state.steps().running()) {
      Entry entry = activity.entries.get(step.id());
      boolean finishing = entry != null && entry.stopping && calls.release(entry);
      if (entry == null
          || !(finishing
              || activity.awaits(
                  flight ->
                      flight.call().isWrite() && flight.call().id().step().equals(step.id())))) {
        return stop(step, why, true);
      } else if (!entry.stopping) {
        entry.stopping = true;
        output.command(new Command.StopSoon(entry, why));
      }
    }
    return false;
  }

  /** Cuts a step short. Only a cancelled one can finish with a write in doubt; any other waits. */
  private boolean stop(StepState step, Failure why, boolean cancelled) {
    leave(step);
    activity.flights.stream()
        .filter(flight -> flight.call().id().step().equals(step.id()))
        .forEach(this::interrupt);
    List.copyOf(step.calls().values())
        .forEach(call -> calls.apply(call.id(), new CallInput.Stop(why), now));
    List<String> doubts =
        step.calls().values().stream()
            .filter(CallState::isUnknown)
            .map(CallState::openWait)
            .toList();
    return record(
        cancelled || doubts.isEmpty()
            ? StepEnd.stopped(step, cancelled ? RunStatus.CANCELLED : RunStatus.FAILED, why)
            : new StepEvent.Waiting(step.id(), doubts));
  }

  private void leave(StepState step) {
    Entry entry = activity.entries.remove(step.id());
    if (entry != null) {
      output.command(new Command.Interrupt(entry));
    }
  }

  private void interrupt(Flight flight) {
    flight.interrupted = true;
    output.command(new Command.Interrupt(flight));
  }

  private boolean record(JournalEvent event) {
    output.record(event);
    return true;
  }
}
