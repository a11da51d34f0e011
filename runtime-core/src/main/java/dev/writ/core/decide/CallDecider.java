package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Activity.Flight;
import dev.writ.core.decide.Activity.Pending;
import dev.writ.core.decide.Activity.Question;
import dev.writ.core.decide.Activity.Stage;
import dev.writ.core.decide.Move.Next;
import dev.writ.core.event.CallId;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;

/** Takes calls through the {@link Transition} table, and turns its moves into commands. */
final class CallDecider {
  private final RunState state;
  private final Activity activity;
  private final Decider.Host host;
  private final Decider.Output output;

  CallDecider(RunState state, Activity activity, Decider.Host host, Decider.Output output) {
    this.state = state;
    this.activity = activity;
    this.host = host;
    this.output = output;
  }

  /** Takes the transition for an input, and records its events. */
  Move apply(CallId id, CallInput input, Instant now) {
    CallMoves call = new CallMoves(state, id, activity, host, now);
    Transition transition = Transition.select(call, input);
    if (transition == null) {
      return Move.record();
    }
    output.took(id, transition);
    Move move = transition.apply(call, input);
    move.events().forEach(output::record);
    if (move.next() == Next.LOOK_UP && !activity.questions.containsKey(id)) {
      Question question = new Question(call.call, activity.isRunning(id), now);
      activity.questions.put(id, question);
      output.command(new Command.LookUp(question));
    }
    return move;
  }

  /**
   * Takes the calls that a step waits for as far as they go: in order, and as many at once as the
   * flow's concurrency allows. Returns whether that could let another step's call go on.
   */
  boolean proceed(Entry entry, Instant now) {
    boolean changed = false;
    int lanes = state.setup().plan().concurrency();
    for (Iterator<Pending> calls = entry.pending.values().iterator();
        calls.hasNext() && lanes > 0; ) {
      Pending call = calls.next();
      Move move = Move.record();
      while (move.next() == Next.AGAIN && !isSettled(call)) {
        move =
            apply(
                call.id(),
                new CallInput.Proceed(call.terms, call.termsTime, call.backOff == Stage.OVER),
                now);
        changed |= !move.events().isEmpty() || move.next() == Next.HOLD;
      }
      follow(move, entry, call);
      if (move.next() == Next.AGAIN || move.next() == Next.HOLD) {
        calls.remove();
      } else if (move.next() != Next.STAND_ASIDE) {
        lanes--;
      }
    }
    return changed;
  }

  private void follow(Move move, Entry entry, Pending call) {
    if (move.next() == Next.HOLD) {
      entry.held.put(call.id(), move.waits());
    } else if (move.next() == Next.PREPARE && !entry.toPrepare.contains(call)) {
      call.terms = null;
      entry.toPrepare.add(call);
    } else if (move.next() == Next.BACK_OFF && call.backOff == Stage.NOT_BEGUN) {
      call.backOff = Stage.BEGUN;
      output.command(
          new Command.BackOff(entry, call, BackOff.afterLoss(state.calls().get(call.id()))));
    } else if (move.next() == Next.SEND) {
      send(state.calls().get(call.id()), requireNonNull(call.terms).hasFallback());
      call.terms = null;
      call.backOff = Stage.NOT_BEGUN;
    }
  }

  /**
   * The intent is committed first if the call is a write, uses tokens or counts against a budget or
   * a limit. So is the outcome of any write that has gone before.
   */
  private void send(CallState call, boolean hasFallback) {
    boolean commitFirst =
        call.isWrite()
            || activity.hasLandedWrite()
            || call.spendsTokens()
            || state.reservations().limits(call)
            || call.lastDispatch().reserved().amounts().keySet().stream()
                .anyMatch(state.spending()::limits);
    Flight flight = new Flight(call, hasFallback);
    activity.flights.add(flight);
    output.command(new Command.Send(flight, commitFirst));
  }

  /**
   * Lets a step have the outcomes that its calls already have. Returns whether that is all of them.
   */
  boolean release(Entry entry) {
    entry.toPrepare.clear();
    entry.pending.values().removeIf(this::isSettled);
    return entry.pending.isEmpty();
  }

  private boolean isSettled(Pending call) {
    return state.calls().get(call.id()).outcome() != null;
  }

  void report(Flight flight, Report report, Instant now) {
    CallId id = flight.call().id();
    if (!apply(
                id,
                new CallInput.Reported(flight.call().dispatches(), report, flight.hasFallback),
                now)
            .events()
            .isEmpty()
        && state.calls().get(id).phase() == CallState.Phase.IN_DOUBT) {
      activity.toLookUp.add(id);
    }
  }

  /**
   * Asks the hooks that may know more than they did. One that is being asked has its turn later.
   */
  void lookUp(Instant now) {
    for (CallId id : state.lookUps().due()) {
      if (!activity.questions.containsKey(id)) {
        activity.toLookUp.add(id);
      }
    }
    for (CallId id : List.copyOf(activity.toLookUp)) {
      if (!activity.questions.containsKey(id)) {
        activity.toLookUp.remove(id);
        apply(id, new CallInput.Reconsider(), now);
      }
    }
  }
}
