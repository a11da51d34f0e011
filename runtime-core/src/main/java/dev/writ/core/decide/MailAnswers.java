package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.writ.core.document.Names;
import dev.writ.core.event.Actor;
import dev.writ.core.event.CallId;
import dev.writ.core.event.EventCodec;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes mail into a run, and closes a session. What is refused throws, and records nothing. */
public final class MailAnswers {
  /** How much mail of one name may wait to be taken. */
  private static final int MAX_KEPT = 10_000;

  private final RunState state;
  private final Decider.Output output;
  private final BiConsumer<CallId, CallInput> calls;

  MailAnswers(RunState state, Decider.Output output, BiConsumer<CallId, CallInput> calls) {
    this.state = state;
    this.output = output;
    this.calls = calls;
  }

  /** Whether the run has had this mail already. Throws if its id was used for something else. */
  public static boolean isRepeat(RunState state, Mail mail) {
    String earlier = state.mailbox().received().get(mail.key());
    if (earlier != null && !earlier.equals(mail.fingerprint())) {
      throw new WritException(
          ErrorCode.RUN_CONFLICT,
          "Run %s has had another %s with the id '%s', so this one was not stored. Give each its own id."
              .formatted(
                  state.setup().address(),
                  mail.isMessage() ? "message" : "signal",
                  Names.brief(mail.id())));
    }
    return earlier != null;
  }

  /** Throws if the run would refuse this mail, which is no repeat. */
  public static void check(RunState state, Mail mail) {
    boolean over = state.status().isFinished() || state.cancellation().isPresent();
    if (mail.isMessage() && (over || state.session().flatMap(SessionState::closing).isPresent())) {
      throw new WritException(
          ErrorCode.SESSION_CLOSED,
          "Session %s has ended, so the message was not stored. Send it to a session with a new id."
              .formatted(state.setup().address()));
    } else if (over) {
      throw new WritException(
          ErrorCode.WAIT_CLOSED,
          "Run %s has ended, and takes no more signals.".formatted(state.setup().id()));
    } else if (state.mailbox().named(mail.name()).size() >= MAX_KEPT) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "Run %s has %s such messages that it has not taken, so this one was not stored. Send it again later."
              .formatted(state.setup().address(), MAX_KEPT));
    } else if (!mail.isMessage() && !mail.isFromChild()) {
      checkSignal(state, mail);
    }
  }

  /** Refuses a signal that no step could ever take, as far as the plan and the open waits show. */
  private static void checkSignal(RunState state, Mail signal) {
    List<Schema> open = awaiting(state, signal).map(MailAnswers::expectedBy).toList();
    List<Schema> schemas = new ArrayList<>(open);
    Set<String> names = new TreeSet<>();
    boolean unknown = false;
    for (StepSpec step : state.setup().plan().allSpecs()) {
      String name =
          step.uses().equals(StepSpec.SIGNAL)
              ? step.written().asObject().find("name").map(JsonValue::asText).orElse("")
              : "";
      unknown |= Template.appearsIn(name) || runsJava(state.setup().plan(), step);
      names.add(name);
      if (name.equals(signal.name())) {
        schemas.add(requireNonNullElse(step.output(), Schema.trusted(JsonObject.EMPTY)));
      }
    }
    names.remove("");
    if (schemas.isEmpty() && !unknown) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "Run %s never waits for a signal named '%s'. Its signals are %s."
              .formatted(state.setup().id(), signal.name(), names));
    } else if (!schemas.isEmpty()
        && schemas.stream().noneMatch(schema -> schema.check(signal.value()).isEmpty())) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The signal '%s' does not fit what the run waits for: %s"
              .formatted(signal.name(), Violation.describe(schemas.get(0).check(signal.value()))));
    }
  }

  private static boolean runsJava(PlanValue plan, StepSpec step) {
    return plan.neededBy(step).stream()
        .anyMatch(
            name ->
                !name.startsWith(Signature.AGENT)
                    && !requireNonNull(plan.signatures().get(name)).isTool());
  }

  static Schema expectedBy(CallState call) {
    return Schema.trusted(call.input().asObject().find("answer").orElse(JsonObject.EMPTY));
  }

  private static Stream<CallState> waiting(RunState state) {
    return state.waits().open().stream()
        .filter(wait -> wait.call() != null)
        .map(wait -> state.calls().get(wait.about()));
  }

  private static Stream<CallState> awaiting(RunState state, Mail mail) {
    return waiting(state).filter(call -> call.awaitedName().equals(mail.name()));
  }

  /**
   * Keeps the mail, and gives it to a step that waits for it. A message voids what it comes before.
   */
  public void receive(Mail mail) {
    if (isRepeat(state, mail)) {
      return;
    }
    check(state, mail);
    output.record(new RunEvent.Received(mail));
    awaiting(state, mail)
        .toList()
        .forEach(call -> calls.accept(call.id(), new CallInput.CheckMail()));
    if (mail.isMessage()) {
      waiting(state)
          .filter(call -> SessionMoves.givesWay(state, call))
          .toList()
          .forEach(call -> calls.accept(call.id(), new CallInput.Stop(SessionMoves.SUPERSEDED)));
    }
  }

  /** Has the session go on with another flow or other settings, once no turn is under way. */
  public void redeploy(RunEvent.Started admitted) {
    RunEvent.Redeployed next = EventCodec.redeployed(admitted);
    if (!state.session().orElseThrow().redeployed().equals(Optional.of(next))) {
      output.record(next);
    }
  }

  /** Has a session's run take no more messages. If it is idle, that ends it. */
  public void close(RunEvent.Closing why, @Nullable Actor by) {
    SessionState session = state.session().orElseThrow();
    if (session.closing().isEmpty()
        && !state.status().isFinished()
        && state.cancellation().isEmpty()) {
      output.record(new RunEvent.Closed(why, by));
      if (session.isIdle()) {
        output.record(SessionMoves.end(session));
      }
    }
  }
}
