package dev.writ.core.engine;

import dev.writ.core.document.Durations;
import dev.writ.core.journal.Draft;
import dev.writ.core.secret.Vault;
import dev.writ.core.state.Call;
import dev.writ.core.state.Charge;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.state.EventType;
import dev.writ.core.state.Fields;
import dev.writ.core.state.Report;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The dispatches of one run that this process has started. {@link #send} is the only place where a
 * tool's code is called. A flight has its own thread, so a step can time out without it, and it is
 * kept until its report is durable, however late that comes. Used under the run's lock.
 */
final class Flights {
  static final String TIMED_OUT = "It did not answer within its timeout of ";

  private static final String STOPPED = "The call was stopped before it began.";

  private final RunDriver driver;
  private final List<Flight> flights = new ArrayList<>();

  private static final class Flight {
    final Job job = new Job();
    final Call call;
    final int dispatch;
    final boolean write;
    final Charge reservation;
    @Nullable Report report;

    Flight(EffectState effect, Charge reservation) {
      this.reservation = reservation;
      this.call = effect.call();
      this.dispatch = effect.dispatches() + 1;
      this.write = effect.isWrite();
    }

    boolean isAwaited() {
      return report == null && !job.wasInterrupted();
    }

    boolean isAwaitedWrite() {
      return write && isAwaited();
    }
  }

  Flights(RunDriver driver) {
    this.driver = driver;
  }

  /**
   * Records the intent and dispatches. The intent is durable first if the call is a write, uses
   * tokens or counts against a limit, and so is any write's outcome.
   */
  void send(ToolValue<?> tool, EffectState effect, Charge reservation, Vault vault) {
    Engine engine = driver.engine();
    RunState state = driver.state();
    driver.record(List.of(Effects.intent(effect, engine.process().name(), reservation)));
    boolean budgeted =
        reservation.amounts().keySet().stream()
            .anyMatch(counter -> counter.equals(Budget.TOKENS) || state.spending().limits(counter));
    if (effect.isWrite() || budgeted || hasUncommittedOutcome()) {
      driver.commit();
    }
    driver.commitSoon();
    Flight flight = new Flight(effect, reservation);
    ToolCallValue call =
        new ToolCallValue(
            state,
            state.effect(effect.call()),
            engine,
            vault,
            (length, tail) -> driver.inBackground(() -> progress(flight, length, tail)));
    flights.add(flight);
    engine
        .workers()
        .run(
            () -> {
              Future<?> timer =
                  engine
                      .workers()
                      .after(
                          tool.limit(),
                          () -> driver.inBackground(() -> timeOut(flight, tool.limit())));
              Report report =
                  flight
                      .job
                      .run(() -> call.dispatch(tool, flight.job), timer)
                      .orElse(
                          new Report.Failed(
                              new Failure(ErrorCode.CANCELLED, STOPPED),
                              STOPPED,
                              false,
                              Charge.NOTHING));
              driver.inBackground(() -> land(flight, report));
            });
  }

  private void progress(Flight flight, long length, String tail) {
    if (flights.contains(flight) && driver.entries().has(flight.call.step())) {
      driver.record(List.of(Effects.progress(flight.call, flight.dispatch, length, tail)));
      driver.commitSoon();
    }
  }

  private void timeOut(Flight flight, Duration limit) {
    if (flights.contains(flight) && flight.report == null) {
      flight.job.interrupt();
      tell(
          flight,
          new Report.Lost(TIMED_OUT + Durations.format(limit) + ".", false, Charge.NOTHING));
    }
  }

  private void land(Flight flight, Report report) {
    if (!flights.contains(flight)) {
      return;
    }
    flight.report = report;
    if (!flight.write) {
      flights.remove(flight);
    }
    tell(flight, report);
  }

  private void tell(Flight flight, Report report) {
    if (driver.entries().has(flight.call.step())) {
      record(flight, report);
      EffectState effect = driver.state().effect(flight.call);
      if (effect.phase() == EffectState.Phase.IN_DOUBT) {
        driver.lookUps().start(effect);
      }
      driver.commitSoon();
      return;
    }
    // Nothing waits for it: the step was stopped, or the store failed.
    driver.takeCharge();
    record(flight, report);
    driver.lookUps().start(driver.state().effect(flight.call));
    driver.advance();
  }

  private void record(Flight flight, Report report) {
    RunState state = driver.state();
    EffectState effect = state.effect(flight.call);
    if (flight.write || effect.phase() != EffectState.Phase.SETTLED) {
      Optional<Draft> news = Effects.reported(state, effect, flight.dispatch, report);
      driver.record(news.stream().toList());
      if (news.isPresent()
          && report instanceof Report.Blocked blocked
          && !state.status().isFinished()) {
        driver.record(List.of(EventType.RUN_BLOCKED.draft(Fields.error(blocked.failure()))));
      }
    }
  }

  /** Tells a history that has been read again about the reports that it may lack. */
  void recordReports() {
    for (Flight flight : List.copyOf(flights)) {
      if (flight.report != null) {
        record(flight, flight.report);
      }
    }
  }

  /** Called after a commit. */
  void forgetReported() {
    flights.removeIf(flight -> flight.report != null);
  }

  /** A read's request may have been lost with the history, and it is safe to send again. */
  void abandonReads() {
    flights.stream().filter(flight -> !flight.write).forEach(flight -> flight.job.interrupt());
    flights.removeIf(flight -> !flight.write);
  }

  void interrupt(String step) {
    flights.stream()
        .filter(flight -> flight.call.step().equals(step))
        .forEach(flight -> flight.job.interrupt());
  }

  void interruptAll() {
    abandonReads();
    flights.forEach(flight -> flight.job.interrupt());
  }

  /** Whether a write has reported since the last commit. */
  boolean hasUncommittedOutcome() {
    return flights.stream().anyMatch(flight -> flight.write && flight.report != null);
  }

  boolean isEmpty() {
    return flights.isEmpty();
  }

  /** Whether any dispatch of the call is still in the tool's code. */
  boolean isRunning(Call call) {
    return flights.stream()
        .anyMatch(flight -> flight.report == null && flight.call.isSameEffect(call));
  }

  /** Whether the effect's last dispatch is ours, and will report or time out. */
  boolean isInFlight(EffectState effect) {
    return flights.stream()
        .anyMatch(
            flight ->
                flight.dispatch == effect.dispatches()
                    && flight.isAwaited()
                    && flight.call.isSameEffect(effect.call()));
  }

  /** How many dispatches are being waited for. */
  long count() {
    return flights.stream().filter(Flight::isAwaited).count();
  }

  /** Whether one of them may yet give back some of what it reserved of a counter. */
  boolean mayRelease(String counter) {
    return Charge.isReleasable(counter)
        && flights.stream()
            .anyMatch(
                flight -> flight.isAwaited() && flight.reservation.amounts().containsKey(counter));
  }

  boolean awaitsWrite(String step) {
    return flights.stream()
        .anyMatch(flight -> flight.isAwaitedWrite() && flight.call.step().equals(step));
  }

  boolean awaitsAnyWrite() {
    return flights.stream().anyMatch(Flight::isAwaitedWrite);
  }
}
