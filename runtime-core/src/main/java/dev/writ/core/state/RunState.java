package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.Simulated;
import dev.writ.core.event.StepEvent;
import dev.writ.core.guard.Receipt;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.TrustInputs;
import dev.writ.core.policy.Given;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.RunFacts;
import dev.writ.core.policy.Successes;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run as the fold of its events. It is changed in place, and is not thread-safe. */
public final class RunState {
  private final RunSetup setup;
  private final StepTree steps;
  private final Calls calls;
  private final Waits waits;
  private final Spending spending;
  private final Generations generations;
  private final Approvals approvals;
  private final Given given;
  private final Given byHost;
  private final Reservations reservations;
  private final Successes successes;
  private final LookUpTimers lookUps = new LookUpTimers();
  private final Map<CallId, Outage> outages = new HashMap<>();
  private final Map<String, Inverse> inverses = new HashMap<>();
  private final List<ArtifactValue> artifacts = new ArrayList<>();
  private final List<Receipt> attested = new ArrayList<>();
  private final List<RunEvent.Claimed> claims = new ArrayList<>();
  private final List<CallId> assumptions = new ArrayList<>();
  private final Map<Class<?>, Object> indexes = new HashMap<>();
  private @Nullable PolicyValue ceiling;
  private @Nullable Failure block;
  private @Nullable Failure cancellation;
  private @Nullable RunEvent ending;
  private @Nullable RunId ownCompensation;
  private boolean lateWrite;
  private long position;
  private long bytes;

  /** Of the last event. A replay has no times. */
  private Instant time = Instant.EPOCH;

  /** The state after the first event. */
  public RunState(RunSetup setup) {
    this.setup = setup;
    TrustInputs trust = setup.plan().trust();
    this.given = new Given(setup.context(), setup.inputs(), trust.user(), trust.vouched());
    this.byHost =
        new Given(setup.givenContext(), setup.given(), trust.user().forHost(), trust.vouched());
    this.ceiling = setup.ceiling();
    this.generations = new Generations(setup.facts().generation());
    this.calls = new Calls(setup.lineage().writes());
    this.waits = new Waits(setup.id(), () -> time, id -> steps().wake(id));
    this.spending = new Spending(setup, waits);
    this.steps = new StepTree(setup, waits::isOpen);
    this.approvals = new Approvals(setup.starters());
    this.reservations = new Reservations(setup);
    this.successes = new Successes(setup.mode() == RunMode.OBSERVE);
    setup
        .lineage()
        .inverses()
        .forEach(inverse -> inverses.put(Inverse.PREFIX + inverse.step(), inverse));
    if (setup.lineage().is(Derivation.Kind.COMPENSATE)) {
      setup.lineage().reused(Lineage.SEEN).stream()
          .flatMap(source -> source.calls().stream())
          .forEach(
              call -> Results.note(successes, call, 0, () -> "in the run that is compensated"));
    }
  }

  /** Folds in the next event of a history, which has a time and a size. */
  void apply(JournalEvent event, Instant at, long size) {
    time = at;
    bytes += size;
    spending.tick(at, isExecuting() && !(event instanceof RunEvent.Recovered));
    apply(event);
  }

  /** Folds in the next event, or throws if it cannot follow the others. */
  public void apply(JournalEvent event) {
    position++;
    Invariants.check(
        ending == null || event instanceof CallEvent || event instanceof RunEvent.Claimed,
        event,
        "follows the run's end");
    if (event instanceof CallEvent.Reconciled finding && finding.unproven()) {
      assumptions.add(finding.id());
    }
    if (event instanceof CallEvent about) {
      applyToCall(about, step(about.id().step()));
    } else if (event instanceof StepEvent about) {
      StepState step = step(about.step());
      if (step.status().isEmpty() && spending.counts(step, about)) {
        spending.add(Budget.STEPS, BigDecimal.ONE);
      }
      steps.apply(about, step);
      keep(step, about.notes().reuse() == null ? List.of() : about.notes().reuse().artifacts());
      if (about.notes().reuse() != null) {
        setup
            .lineage()
            .reused(step.id())
            .ifPresent(
                reused ->
                    reused
                        .calls()
                        .forEach(
                            call ->
                                Results.note(
                                    successes,
                                    call,
                                    position,
                                    () -> "in the reused step " + step.id())));
      }
    } else {
      applyToRun((RunEvent) event);
    }
    reservations.follow(event, calls, position);
  }

  private void applyToRun(RunEvent event) {
    Invariants.check(!(event instanceof RunEvent.Started), event, "is out of place");
    if (event instanceof RunEvent.CeilingChanged changed) {
      ceiling = changed.ceiling();
    } else if (event instanceof RunEvent.Attested word) {
      attested.add(new Receipt.Attestation(word.kind(), word.details(), position));
    } else if (event instanceof RunEvent.Verifying) {
      steps.addFinal(event);
    } else if (event instanceof RunEvent.Claimed claim) {
      claims.add(claim);
      ownCompensation =
          ending == null && ownCompensation == null ? claim.successor() : ownCompensation;
    } else if (event instanceof RunEvent.Blocked blocked) {
      block = blocked.why();
    } else if (event instanceof RunEvent.Unblocked) {
      block = null;
      outages.clear();
    } else if (event instanceof RunEvent.Restored || event instanceof RunEvent.Released) {
      generations.apply(event);
    } else if (event instanceof RunEvent.CancelRequested cancel) {
      cancellation = cancel.why();
    } else if (event instanceof RunEvent.Succeeded || event instanceof RunEvent.Stopped) {
      ending = event;
      spending.closeWaits(event);
    } else {
      spending.apply(event);
    }
  }

  private void applyToCall(CallEvent event, StepState step) {
    boolean acts = event instanceof CallEvent.Requested || event instanceof CallEvent.Intent;
    Invariants.check(
        !acts || (step.status == RunStatus.RUNNING && cancellation == null),
        event,
        "comes from a step that may not act");
    CallState before = step.calls.get(event.id().key());
    Invariants.check(
        (before == null) == (event instanceof CallEvent.Requested), event, "is out of order");
    if (event instanceof CallEvent.Requested request) {
      CallState call =
          CallState.of(request, setup.plan().signatures().get(request.call().tool()), position);
      step.calls.put(event.id().key(), call);
      calls.add(request, call, position, call.isToTool(setup.plan()));
      generations.apply(event, call);
      call.authorization().remarks().reported().counted().forEach(spending::add);
      return;
    }
    CallState after = requireNonNull(before).after(event, time);
    step.calls.put(event.id().key(), after);
    step.simulated = step.simulated.and(after.simulated() ? Simulated.VALUE : Simulated.NONE);
    calls.update(
        event,
        after,
        keep(step, event instanceof CallEvent.Settled settled ? settled.artifacts() : List.of()),
        position);
    spending.replace(before.sent(), after.sent());
    lookUps.follow(event, after);
    generations.apply(event, after);
    approvals.follow(event, time);
    reservations.follow(event, before, after, time, position);
    if (before.outcome() == null) {
      Results.note(
          successes, event, after, position, () -> "call " + calls.entry(after.id()).number());
    }
    lateWrite |= ending != null && after.isWrite() && after.output().isPresent();
    followWaits(event, before, after);
  }

  private void followWaits(CallEvent event, CallState before, CallState after) {
    if (!before.openWait().isEmpty() && !before.openWait().equals(after.openWait())) {
      waits.close(before.openWait(), event);
    }
    if (event instanceof CallEvent.WaitOpened wait) {
      waits.add(
          new WaitState(
              wait.waitId(),
              wait.kind(),
              after.step(),
              after.id(),
              wait.reason(),
              wait.expires(),
              wait.expires()));
      if (after.phase() == CallState.Phase.BACKING_OFF) {
        outages.merge(
            after.id(),
            new Outage(time, 1),
            (old, one) -> new Outage(old.since(), old.backOffs() + 1));
      }
    } else if (event instanceof CallEvent.Held held) {
      waits.add(
          new WaitState(
              held.waitId(),
              held.kind(),
              after.step(),
              after.id(),
              held.reason(),
              held.room(),
              held.recheck()));
    }
    if (waits
        .find(after.openWait())
        .filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL))
        .isPresent()) {
      waits.schedule(after.openWait(), approvals.of(after.id()).nextTimer());
    }
  }

  /** Adds artifacts to the run, to their step, and to the steps around that. */
  private List<ArtifactValue> keep(StepState step, List<ArtifactValue> stored) {
    if (stored.isEmpty()) {
      return stored;
    }
    List<ArtifactValue> own =
        stored.stream()
            .map(one -> one.of(StepState.withoutAttempt(step.id()), one.parents()))
            .toList();
    artifacts.addAll(own);
    Stream.iterate(step, Objects::nonNull, inner -> inner.group.owner)
        .forEach(holder -> holder.artifacts.addAll(own));
    return own;
  }

  public RunStatus status() {
    if (ending != null) {
      return ending instanceof RunEvent.Stopped stopped ? stopped.status() : RunStatus.SUCCEEDED;
    } else if (block != null && cancellation == null) {
      return RunStatus.BLOCKED;
    } else if (takesReports()) {
      return RunStatus.WAITING;
    }
    boolean heldUp = !steps.waiting().isEmpty() || spending.waitFor(Budget.STEPS).isPresent();
    return heldUp && steps.running().isEmpty() && steps.idle().isEmpty() && !canBegin()
        ? RunStatus.WAITING
        : RunStatus.RUNNING;
  }

  /** Whether the run is observed, and its host has yet to finish or cancel it. */
  public boolean takesReports() {
    return setup.mode() == RunMode.OBSERVE
        && cancellation == null
        && !step(StepSpec.OBSERVED).calls.containsKey(Intrinsics.OUTPUT)
        && !step(StepSpec.OBSERVED).isFinished();
  }

  /** Whether a step is ready, and the budget does not hold it back. Skipping one costs nothing. */
  public boolean canBegin() {
    return !steps.ready().isEmpty()
        && (spending.waitFor(Budget.STEPS).isEmpty() || steps.ready().first().isHalted());
  }

  /** Whether steps are executing, as far as the events tell. */
  public boolean isExecuting() {
    return !steps.running().isEmpty() && status() == RunStatus.RUNNING;
  }

  public RunSetup setup() {
    return setup;
  }

  public StepTree steps() {
    return steps;
  }

  public Calls calls() {
    return calls;
  }

  public Waits waits() {
    return waits;
  }

  public Spending spending() {
    return spending;
  }

  public Approvals approvals() {
    return approvals;
  }

  public Reservations reservations() {
    return reservations;
  }

  /** What rules can read of the run as it stands. It stays so while the run goes on. */
  public RunFacts facts() {
    return new RunFacts(given, byHost, setup.behaviour(), successes, position);
  }

  public LookUpTimers lookUps() {
    return lookUps;
  }

  /** Present once the call has backed off for an outage. */
  public Optional<Outage> outage(CallId call) {
    return Optional.ofNullable(outages.get(call));
  }

  public Generations generations() {
    return generations;
  }

  /** Whether a write was found to have succeeded only after the run had ended. */
  public boolean hasLateWrite() {
    return lateWrite;
  }

  public StepState step(String id) {
    return steps
        .find(id)
        .orElseThrow(
            () -> new WritException(ErrorCode.INTERNAL, "The run has no step " + id + "."));
  }

  public JsonObject outputs() {
    return ending instanceof RunEvent.Succeeded end ? end.outputs() : JsonObject.EMPTY;
  }

  public List<String> simulatedOutputs() {
    return ending instanceof RunEvent.Succeeded end ? end.simulated() : List.of();
  }

  /** Why the run failed, was cancelled or is blocked. */
  public Optional<Failure> failure() {
    return Optional.ofNullable(
        ending instanceof RunEvent.Stopped end ? end.why() : ending == null ? block : null);
  }

  /** Present once somebody has asked to cancel the run. */
  public Optional<Failure> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  /** The host's ceiling when the run last advanced. */
  public @Nullable PolicyValue ceiling() {
    return ceiling;
  }

  /** The inverse that a compensation's step executes. */
  public Optional<Inverse> inverse(StepState step) {
    return Optional.ofNullable(inverses.get(step.id()));
  }

  /** The policies of the sub-flows around a step, or around the step that it undoes. */
  public List<PolicyValue> narrowing(StepState step) {
    return inverse(step).map(Inverse::policies).orElse(step.frame().policies());
  }

  /** The runs that have claimed this one, in that order. */
  public List<RunId> successors() {
    return claims.stream().map(RunEvent.Claimed::successor).distinct().toList();
  }

  /** The retry or repair that has claimed this run. */
  public Optional<RunId> supersededBy() {
    return claims.stream()
        .filter(claim -> claim.kind() != Derivation.Kind.COMPENSATE)
        .map(RunEvent.Claimed::successor)
        .findFirst();
  }

  /** Whether a run that does not succeed undoes its steps by itself. A cancel undoes nothing. */
  public boolean undoesItsSteps() {
    return cancellation == null && ending == null && setup.plan().compensatesOnFailure();
  }

  /** The compensation that the run started by itself. Any other claim comes after the run's end. */
  public Optional<RunId> ownCompensation() {
    return Optional.ofNullable(ownCompensation);
  }

  /** When the next timer or look-up is due, or the next approval or signal expires. */
  public Optional<Instant> nextExpiry() {
    Optional<Instant> lookUp = lookUps.next(false);
    return waits
        .nextExpiry()
        .filter(wait -> lookUp.isEmpty() || wait.isBefore(lookUp.get()))
        .or(() -> lookUp);
  }

  /**
   * When the run must next be advanced, if nobody answers it. That is at once if it has an answer
   * or a cancel that no runtime has acted on yet.
   */
  public Optional<Instant> wake() {
    RunStatus status = status();
    boolean behind =
        status == RunStatus.WAITING
            && !takesReports()
            && (cancellation != null
                || !steps.woken().isEmpty()
                || steps.haltedWaiting().isPresent());
    // A look-up whose timer has fired is owed until its hook answers, unless the run is blocked.
    return Stream.of(
            Optional.of(time).filter(now -> behind),
            waits.nextExpiry(),
            lookUps.next(status != RunStatus.BLOCKED))
        .flatMap(Optional::stream)
        .min(Comparator.naturalOrder());
  }

  public List<ArtifactValue> artifacts() {
    return Collections.unmodifiableList(artifacts);
  }

  /**
   * The writes that somebody called not applied, where Writ could not rule out that they were still
   * being made.
   */
  public List<CallId> assumptions() {
    return List.copyOf(assumptions);
  }

  /** What the host has vouched for. */
  public List<Receipt> attested() {
    return Collections.unmodifiableList(attested);
  }

  /**
   * The run's one index of that class, which is made on first use. An index holds only what can be
   * worked out from this state, and catches up with it when it is read.
   */
  public synchronized <T> T index(Class<T> type, Function<RunState, T> create) {
    return type.cast(indexes.computeIfAbsent(type, unused -> create.apply(this)));
  }

  /** The size of the events after the first, as {@link Limits#runBytes} counts it. */
  public long bytes() {
    return bytes;
  }
}
