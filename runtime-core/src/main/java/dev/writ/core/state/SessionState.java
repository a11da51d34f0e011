package dev.writ.core.state;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonArray;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session's turns in one of its runs, as the fold of their events. */
public final class SessionState {
  private final SessionPart part;
  private final Mailbox mailbox;
  private final long firstBytes;
  private final List<Turn> turns = new ArrayList<>();
  private JsonArray conversation;
  private RunEvent.@Nullable Closing closing;
  private boolean continued;
  private RunEvent.@Nullable Redeployed redeployed;
  private Instant idleSince;

  /** In this turn, the steps whose model has replied, and those that have written since. */
  private final Set<String> advised = new HashSet<>();

  private final Set<String> writing = new HashSet<>();
  private final Set<CallId> midway = new HashSet<>();
  private final Set<CallId> lateStarts = new HashSet<>();
  private boolean superseded;

  /** A turn that has begun. It has no end while it goes on. */
  public record Turn(Mail message, RunEvent.@Nullable TurnEnded end) {}

  SessionState(SessionPart part, RunSetup run, Mailbox mailbox, Instant began, long firstBytes) {
    this.firstBytes = firstBytes;
    this.part = part;
    this.mailbox = mailbox;
    this.idleSince = began;
    this.closing = part.closed() ? RunEvent.Closing.CLOSED : null;
    this.conversation =
        part.conversation() != null
            ? part.conversation()
            : run.inputs().members().get(SessionPart.MESSAGES) instanceof JsonArray given
                ? given
                : JsonArray.of(List.of());
  }

  void begin(RunEvent.TurnStarted event) {
    Invariants.check(open().isEmpty(), event, "comes during a turn");
    mailbox.take(Mail.MESSAGE, event.message().id());
    turns.add(new Turn(event.message(), null));
    Stream.of(advised, writing, midway, lateStarts).forEach(Set::clear);
    superseded = false;
  }

  void end(RunEvent.TurnEnded event, Instant time) {
    Invariants.check(open().isPresent(), event, "ends no turn");
    turns.set(turns.size() - 1, new Turn(open().orElseThrow(), event));
    conversation = event.conversation();
    idleSince = time;
  }

  void close(RunEvent.Closed event) {
    if (event.why() == RunEvent.Closing.CONTINUED) {
      continued = true;
    } else {
      closing = event.why();
    }
  }

  void redeploy(RunEvent.Redeployed event) {
    redeployed = event;
  }

  /** What the session's next turn is to run, if that is not this run's flow. */
  public Optional<RunEvent.Redeployed> redeployed() {
    return Optional.ofNullable(redeployed);
  }

  void follow(CallEvent event, CallState call, boolean toTool) {
    String step = call.id().step();
    if (event instanceof CallEvent.Requested) {
      if (advised.contains(step) ? writing.contains(step) : !writing.isEmpty()) {
        midway.add(call.id());
      } else if (call.tool().equals(Intrinsics.START) && next().isPresent()) {
        lateStarts.add(call.id());
      }
    } else if ((event instanceof CallEvent.Intent && toTool && call.isWrite())
        || Writes.startedChild(call)) {
      writing.add(step);
    } else if (call.tool().startsWith(Signature.MODEL) && call.output().isPresent()) {
      advised.add(step);
      writing.remove(step);
    }
    superseded |= call.failure().filter(why -> why.code().equals(ErrorCode.SUPERSEDED)).isPresent();
  }

  public SessionPart part() {
    return part;
  }

  /** The turns that this run has begun. */
  public List<Turn> turns() {
    return Collections.unmodifiableList(turns);
  }

  /** How many turns the whole session has begun. */
  int count() {
    return part.said().size() + turns.size();
  }

  private Optional<Turn> last() {
    return turns.isEmpty() ? Optional.empty() : Optional.of(turns.get(turns.size() - 1));
  }

  /** The message whose turn is going on. */
  public Optional<Mail> open() {
    return last().filter(turn -> turn.end() == null).map(Turn::message);
  }

  /** The oldest message that waits for its turn. */
  public Optional<Mail> next() {
    return mailbox.named(Mail.MESSAGE).stream().findFirst();
  }

  /** Whether every message has had its turn. */
  public boolean isIdle() {
    return open().isEmpty() && next().isEmpty();
  }

  boolean takesMessage() {
    return isIdle() && closing == null && !continued;
  }

  /** The size of the run's first event, which holds what it took over. */
  public long firstBytes() {
    return firstBytes;
  }

  /** How the newest turn ended, if it has. */
  public Optional<RunEvent.TurnEnded> answer() {
    return last().map(Turn::end);
  }

  /** The conversation as the last turn to end has left it. */
  public JsonArray conversation() {
    return conversation;
  }

  /** Why the session takes no more messages. */
  public Optional<RunEvent.Closing> closing() {
    return Optional.ofNullable(closing);
  }

  /** Whether the session goes on in its next run. */
  public boolean isContinued() {
    return continued;
  }

  /** When the session expires, unless a message comes. */
  public Optional<Instant> expiry() {
    return Optional.ofNullable(part.expiresAfter())
        .filter(idle -> closing == null && isIdle())
        .map(idleSince::plus);
  }

  /**
   * Whether code asked for the call after it had made a write, with no model's reply in between.
   * Such a call may be the second half of a transfer.
   */
  public boolean isMidway(CallId call) {
    return midway.contains(call);
  }

  boolean isUnsentWrite(CallState call) {
    return call.isWrite() && call.phase() == CallState.Phase.REQUESTED && !isMidway(call.id());
  }

  /**
   * Whether a message was already waiting when this child run was asked for. A message that comes
   * any later is too late, since the child can exist before its start is recorded.
   */
  public boolean isLateStart(CallId call) {
    return lateStarts.contains(call);
  }

  /** Whether a call of this turn has given way to a later message. */
  public boolean isSuperseded() {
    return superseded;
  }
}
