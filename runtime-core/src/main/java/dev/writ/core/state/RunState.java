package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.event.Simulated;
import dev.writ.core.event.StepEvent;
import dev.writ.core.guard.Receipt;
import dev.writ.core.plan.StepSpec;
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
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
  private final Mailbox mailbox;
  private final Relatives relatives;
  private final ReadableArtifacts readable;
  private final @Nullable SessionState session;
  private final LookUpTimers lookUps = new LookUpTimers();

  private final Map<String, Inverse> inverses = new HashMap<>();
  private final List<ArtifactValue> artifacts = new ArrayList<>();
  private final List<Receipt> attested = new ArrayList<>();

  private final List<CallId> assumptions = new ArrayList<>();
  private final Map<Class<?>, Object> indexes = new HashMap<>();
  private @Nullable PolicyValue ceiling;
  private @Nullable Failure block;
  private @Nullable Failure cancellation;
  private @Nullable RunEvent ending;

  private boolean lateWrite;
  private long position;
  private long bytes;

  /** Of the last event. A replay has no times. */
  private Instant time = Instant.EPOCH;

  /** The state after the first event. */
  public RunState(RunSetup setup) {
    this(setup, Instant.EPOCH, 0);
  }

  RunState(RunSetup setup, Instant began, long size) {
    SessionPart part = setup.lineage().session();
    this.setup = setup;
    this.given = Results.givenTo(setup);
    this.byHost = Results.givenByHost(setup);
    this.successes = Results.inheritedBy(setup);
    this.ceiling = setup.ceiling();
    this.generations = new Generations(setup.facts().generation());
    this.calls = new Calls(setup.lineage().writes());
    this.waits = new Waits(setup.id(), () -> time, id -> steps().wake(id));
    this.spending = new Spending(setup, waits);
    this.steps = new StepTree(setup, waits::isOpen);
    this.approvals = new Approvals(setup.starters());
    this.reservations = new Reservations(setup);
    this.mailbox = new Mailbox(part);
    this.session = part == null ? null : new SessionState(part, setup, mailbox, began, size);
    this.relatives = new Relatives(setup, session);
    this.readable = new ReadableArtifacts(setup);
    setup
        .lineage()
        .inverses()
        .forEach(inverse -> inverses.put(Inverse.PREFIX + inverse.step(), inverse));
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
    boolean aboutRelatives =
        event instanceof RunEvent.Claimed || event instanceof RunEvent.Reported;
    Invariants.check(
        ending == null || event instanceof CallEvent || aboutRelatives,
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
        Results.noteReused(successes, setup, step.id(), position);
      }
    } else if (aboutRelatives) {
      relatives.apply((RunEvent) event, ending != null);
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
    } else if (event instanceof RunEvent.Received received) {
      mailbox.add(received.mail());
      readable.given(received.mail().value());
      if (session != null
          && received.mail().isMessage()
          && spending.hasWaits()
          && calls.all().stream().anyMatch(session::isUnsentWrite)) {
        spending.closeWaits(event); // The write gives way, and so needs no budget.
      }
    } else if (event instanceof RunEvent.TurnStarted turn) {
      requireNonNull(session).begin(turn);
      steps.addTurn(session.count(), setup.inputs(turn.message().value(), session.conversation()));
      Results.noteSaid(successes, turn.message().value(), position);
      Optional.ofNullable(turn.message().by()).ifPresent(approvals::addStarter);
    } else if (event instanceof RunEvent.TurnEnded turn) {
      requireNonNull(session).end(turn, time);
    } else if (event instanceof RunEvent.Redeployed next) {
      requireNonNull(session).redeploy(next);
    } else if (event instanceof RunEvent.Closed closed) {
      requireNonNull(session).close(closed);
    } else if (event instanceof RunEvent.Blocked blocked) {
      block = blocked.why();
    } else if (event instanceof RunEvent.Unblocked) {
      block = null;
      waits.outages.clear();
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
      follow(event, call);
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
    follow(event, after);
    approvals.follow(event, time);
    reservations.follow(event, before, after, time, position);
    if (before.outcome() == null) {
      Results.note(
          successes, event, after, position, () -> "call " + calls.entry(after.id()).number());
    }
    lateWrite |= ending != null && after.isWrite() && after.output().isPresent();
    waits.follow(event, before, after, approvals);
  }

  private void follow(CallEvent event, CallState call) {
    generations.apply(event, call);
    relatives.follow(event, call);
    reservations.followKeys(event, call, calls, time, position);
    if (session != null) {
      session.follow(event, call, call.isToTool(setup.plan()));
    }
    if (event instanceof CallEvent.Answered answer
        && answer.answer() == CallEvent.Answer.SIGNALLED) {
      mailbox.take(call.awaitedName(), answer.messageId());
      call.output().ifPresent(readable::given);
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
    own.forEach(one -> readable.add(one.digest()));
    Stream.iterate(step, Objects::nonNull, inner -> inner.group.owner)
        .forEach(holder -> holder.artifacts.addAll(own));
    return own;
  }

  public RunStatus status() {
    if (ending != null) {
      return ending instanceof RunEvent.Stopped stopped ? stopped.status() : RunStatus.SUCCEEDED;
    } else if (block != null && cancellation == null) {
      return RunStatus.BLOCKED;
    } else if (takesReports() || takesMessage()) {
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

  /** Whether the run is a session's, and has nothing to do until a message comes. */
  public boolean takesMessage() {
    return session != null && session.takesMessage() && cancellation == null;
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

  public Mailbox mailbox() {
    return mailbox;
  }

  /** The digests that its calls may open. Any thread may read the set, which only grows. */
  public Set<String> readableArtifacts() {
    return readable.digests();
  }

  public Relatives relatives() {
    return relatives;
  }

  public Optional<SessionState> session() {
    return Optional.ofNullable(session);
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
    return Optional.ofNullable(waits.outages.get(call));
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

  /**
   * The policies of the ancestors and sub-flows around a step, or around the step that it undoes.
   */
  public List<PolicyValue> narrowing(StepState step) {
    return inverse(step).map(Inverse::policies).orElse(step.frame().policies());
  }

  /** Whether a run that does not succeed undoes its steps by itself. A cancel undoes nothing. */
  public boolean undoesItsSteps() {
    return cancellation == null && ending == null && setup.plan().compensatesOnFailure();
  }

  /**
   * When the next timer or look-up is due, or the next approval, signal or idle session expires.
   */
  public Optional<Instant> nextExpiry() {
    return earliest(Optional.empty(), lookUps.next(false));
  }

  private Optional<Instant> earliest(Optional<Instant> now, Optional<Instant> lookUp) {
    Optional<Instant> idle =
        session()
            .filter(open -> ending == null && cancellation == null)
            .flatMap(SessionState::expiry);
    return earlier(earlier(now, waits.nextExpiry()), earlier(lookUp, idle));
  }

  private static Optional<Instant> earlier(Optional<Instant> one, Optional<Instant> other) {
    return one.isEmpty() || (other.isPresent() && other.get().isBefore(one.get())) ? other : one;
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
    return earliest(
        Optional.of(time).filter(now -> behind || relatives.areOwedReport(status)),
        lookUps.next(status != RunStatus.BLOCKED));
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
