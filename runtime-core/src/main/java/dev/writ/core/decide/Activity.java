package dev.writ.core.decide;

import dev.writ.core.event.CallId;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Dispatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What this process is doing for one run. The journal knows none of it, and a crash loses it. Only
 * the dispatches whose intents may be in the journal outlive a store failure, so that an outcome
 * which the process learns is kept.
 */
public final class Activity {
  final Map<String, Entry> entries = new LinkedHashMap<>();
  final List<Flight> flights = new ArrayList<>();
  final Map<CallId, Question> questions = new HashMap<>();

  /** The calls in doubt whose hooks should be asked, and what each hook last answered about. */
  final Set<CallId> toLookUp = new LinkedHashSet<>();

  final Map<CallId, List<Dispatch>> lookedUp = new HashMap<>();
  final Map<Command.FollowUp, Stage> followUps = new EnumMap<>(Command.FollowUp.class);

  /** How far something that the runtime does on its own time has come. */
  enum Stage {
    NOT_BEGUN,
    BEGUN,
    OVER
  }

  /** The host's code on one of the runtime's threads. */
  public sealed interface Work {}

  /** One entry into a step's code, with the calls that the code is waiting for. */
  public static final class Entry implements Work {
    private final String step;
    final Map<CallId, Pending> pending = new LinkedHashMap<>();
    final Map<CallId, List<String>> held = new HashMap<>();
    final List<Pending> toPrepare = new ArrayList<>();
    boolean stopping;

    Entry(String step) {
      this.step = step;
    }

    public String step() {
      return step;
    }

    /** Whether the step's thread has calls to prepare, or may go on. */
    public boolean hasNews() {
      return pending.isEmpty() || !toPrepare.isEmpty();
    }

    public List<Pending> toPrepare() {
      return List.copyOf(toPrepare);
    }

    /** The waits that hold up the calls which were not settled. */
    public List<String> waits() {
      return held.isEmpty()
          ? List.of()
          : held.values().stream().flatMap(List::stream).distinct().sorted().toList();
    }
  }

  /** A call that its step is waiting for. */
  public static final class Pending {
    private final CallId id;
    @Nullable Terms terms;
    Instant termsTime = Instant.EPOCH;
    Stage backOff = Stage.NOT_BEGUN;

    Pending(CallId id) {
      this.id = id;
    }

    public CallId id() {
      return id;
    }
  }

  /**
   * One dispatch. Once its intent may be in the journal, it is kept until its report is committed,
   * however late that comes.
   */
  public static final class Flight implements Work {
    private final CallState call;
    final boolean hasFallback;
    boolean sent;
    boolean interrupted;
    boolean committed;
    @Nullable Report report;

    Flight(CallState call, boolean hasFallback) {
      this.hasFallback = hasFallback;
      this.call = call;
    }

    /** The call just after this dispatch's intent. */
    public CallState call() {
      return call;
    }

    /** A read is often sent and over before its intent is committed. A write never is. */
    boolean isDurable() {
      return committed || call.isWrite();
    }

    /** Whether it will report or time out. */
    public boolean isAwaited() {
      return report == null && !interrupted;
    }
  }

  /** One question to a look-up hook. */
  public static final class Question implements Work {
    private final CallState call;
    private final boolean running;
    final Instant time;

    Question(CallState call, boolean running, Instant time) {
      this.call = call;
      this.running = running;
      this.time = time;
    }

    public CallState call() {
      return call;
    }

    /** Whether a dispatch was still in the tool's code here when the hook was asked. */
    public boolean wasRunning() {
      return running;
    }
  }

  public boolean isCurrent(Work work) {
    return work instanceof Entry entry
        ? entry.equals(entries.get(entry.step))
        : work instanceof Question question
            ? question.equals(questions.get(question.call.id()))
            : flights.contains(work);
  }

  /** The entry into the step that made the call, if there is one. */
  public Optional<Entry> entryOf(Flight flight) {
    return Optional.ofNullable(entries.get(flight.call.id().step()));
  }

  /** Whether nothing is going on that takes the run further by itself. */
  public boolean isIdle() {
    return entries.isEmpty() && questions.isEmpty() && !followUps.containsValue(Stage.BEGUN);
  }

  public boolean isEmpty() {
    return isIdle() && flights.isEmpty();
  }

  /** Whether a write or a model call is in flight. Losing one costs a doubt or a second bill. */
  public boolean awaitsCostlyCall() {
    return awaits(flight -> flight.call.isWrite() || flight.call.spendsTokens());
  }

  /** When the oldest write that may yet go out or is still in its tool's code was intended. */
  public Optional<Instant> oldestWrite() {
    return flights.stream()
        .filter(flight -> flight.report == null && flight.call.isWrite())
        .map(flight -> flight.call.lastDispatch().intended())
        .min(Comparator.naturalOrder());
  }

  int awaited() {
    int count = 0;
    for (Flight flight : flights) {
      count += flight.isAwaited() ? 1 : 0;
    }
    return count;
  }

  boolean awaits(Predicate<Flight> which) {
    return any(flight -> flight.isAwaited() && which.test(flight));
  }

  private boolean any(Predicate<Flight> which) {
    for (Flight flight : flights) {
      if (which.test(flight)) {
        return true;
      }
    }
    return false;
  }

  /** Whether any dispatch of the call is still in the tool's code. */
  boolean isRunning(CallId call) {
    return any(flight -> flight.report == null && flight.call.id().equals(call));
  }

  /** Notes that a dispatch has been handed to its tool. */
  public void sent(Flight flight) {
    flight.sent = true;
  }

  /** Keeps a dispatch's report for the decider. Returns false if nobody wants it any more. */
  public boolean land(Flight flight, Report report) {
    flight.report = report;
    return isCurrent(flight);
  }

  /** The dispatches that have reported, and whose reports are not known to be committed. */
  public List<Flight> landed() {
    List<Flight> landed = new ArrayList<>(flights);
    landed.removeIf(flight -> flight.report == null);
    return landed;
  }

  /** Whether a write has an outcome that a crash would lose. */
  public boolean hasLandedWrite() {
    return any(flight -> flight.report != null && flight.call.isWrite());
  }

  /** Returns what to run once the events so far are committed. */
  public Runnable beforeCommit() {
    List<Flight> intended = List.copyOf(flights);
    List<Flight> reported = landed();
    return () -> {
      intended.forEach(flight -> flight.committed = true);
      flights.removeAll(reported);
    };
  }

  /** After a store failure, the intents that were waiting for their commit are never sent. */
  public void forgetUnsent() {
    flights.removeIf(flight -> !flight.sent);
  }

  Stage stageOf(Command.FollowUp followUp) {
    return followUps.getOrDefault(followUp, Stage.NOT_BEGUN);
  }

  /** Notes that a follow-up is done, cannot be done, or must be tried again. */
  public void ended(Command.FollowUp followUp, boolean again) {
    followUps.compute(followUp, (unused, stage) -> again ? null : Stage.OVER);
  }

  /** Drops all that is safe to do again, and returns the work that must be interrupted. */
  public List<Work> abandon(boolean closing) {
    List<Work> dropped = new ArrayList<>(entries.values());
    dropped.addAll(questions.values());
    for (Flight flight : flights) {
      if (closing || !flight.isDurable()) {
        flight.interrupted = true;
        dropped.add(flight);
      }
    }
    flights.removeIf(
        flight ->
            !flight.isDurable() || (closing && flight.report == null && !flight.call.isWrite()));
    entries.clear();
    questions.clear();
    lookedUp.clear();
    return dropped;
  }
}
