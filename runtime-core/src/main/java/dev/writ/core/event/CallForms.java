package dev.writ.core.event;

import static dev.writ.core.event.EventCodec.form;

import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallEvent.Loss;
import dev.writ.core.event.EventCodec.Form;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of {@link EventCodec} for the events about a call. */
final class CallForms {
  static final List<Form<? extends JournalEvent>> ALL =
      List.of(
          form(
              "effect.requested",
              CallEvent.Requested.class,
              RequestCodec::write,
              (step, in) -> RequestCodec.read(id(step, in), in)),
          waitOpened("approval.requested", Wait.Kind.APPROVAL),
          waitOpened("timer.set", Wait.Kind.TIMER),
          waitOpened("signal.requested", Wait.Kind.SIGNAL),
          waitOpened("effect.in_doubt", Wait.Kind.IN_DOUBT),
          answered("approval.granted", Answer.APPROVED),
          answered("approval.denied", Answer.DENIED),
          answered("approval.expired", Answer.EXPIRED),
          answered("approval.voided", Answer.VOIDED),
          answered("timer.fired", Answer.FIRED),
          answered("signal.received", Answer.SIGNALLED),
          form(
              "effect.intent",
              CallEvent.Intent.class,
              (e, out) ->
                  out.put("dispatch", e.dispatch())
                      .process(e.process())
                      .charge("reserved", e.reserved()),
              (step, in) ->
                  new CallEvent.Intent(
                      id(step, in), in.count("dispatch"), in.process(), in.charge("reserved"))),
          form(
              "effect.progress",
              CallEvent.Progress.class,
              (e, out) ->
                  out.put("dispatch", e.dispatch())
                      .put("characters", e.characters())
                      .put("tail", e.tail()),
              (step, in) ->
                  new CallEvent.Progress(
                      id(step, in),
                      in.count("dispatch"),
                      in.get("characters").asLong(),
                      in.name("tail"))),
          settled("effect.succeeded", false),
          settled("effect.failed", true),
          form(
              "effect.withdrawn",
              CallEvent.Withdrawn.class,
              (e, out) -> out.put("dispatch", e.dispatch()).message("reason", e.reason()),
              (step, in) ->
                  new CallEvent.Withdrawn(id(step, in), in.count("dispatch"), in.name("reason"))),
          form(
              "effect.lost",
              CallEvent.Lost.class,
              (e, out) ->
                  out.put("dispatch", e.dispatch())
                      .put("ended", e.loss() == Loss.ENDED)
                      .some("timedOut", e.loss() == Loss.TIMED_OUT)
                      .some("uncounted", e.uncounted())
                      .message("reason", e.reason())
                      .charge("charged", e.charged()),
              (step, in) ->
                  new CallEvent.Lost(
                      id(step, in),
                      in.count("dispatch"),
                      loss(in),
                      in.flag("uncounted"),
                      in.name("reason"),
                      in.charged())),
          form(
              "effect.looked_up",
              CallEvent.LookedUp.class,
              (e, out) ->
                  out.some("notApplied", e.notApplied())
                      .message("remark", e.remark())
                      .text("again", e.again()),
              (step, in) ->
                  new CallEvent.LookedUp(
                      id(step, in), in.flag("notApplied"), in.name("remark"), in.time("again"))),
          form(
              "effect.look_up_due",
              CallEvent.LookUpDue.class,
              (e, out) -> {},
              (step, in) -> new CallEvent.LookUpDue(id(step, in))),
          form(
              "effect.reconciled",
              CallEvent.Reconciled.class,
              (e, out) ->
                  out.put("outcome", finding(e.outcome()))
                      .outcome(e.outcome())
                      .some("wait", e.waitId())
                      .actor(e.by())
                      .some("lookUp", e.byHook())
                      .some("unproven", e.unproven()),
              (step, in) ->
                  new CallEvent.Reconciled(
                      id(step, in),
                      in.anyOutcome(),
                      in.text("wait"),
                      in.actor(),
                      in.flag("lookUp"),
                      in.flag("unproven"))));

  private CallForms() {}

  private static CallId id(String step, DataReader in) {
    return new CallId(step, in.name("effect"));
  }

  private static Form<CallEvent.WaitOpened> waitOpened(String type, Wait.Kind kind) {
    return new Form<>(
        type,
        CallEvent.WaitOpened.class,
        e -> e.kind().equals(kind),
        (e, out) ->
            out.put("wait", e.waitId()).message("reason", e.reason()).text("expires", e.expires()),
        (step, in) ->
            new CallEvent.WaitOpened(
                id(step, in), kind, in.name("wait"), in.name("reason"), in.time("expires")));
  }

  private static Form<CallEvent.Answered> answered(String type, Answer answer) {
    return new Form<>(
        type,
        CallEvent.Answered.class,
        e -> e.answer() == answer,
        (e, out) ->
            out.put("wait", e.waitId())
                .outcome(e.outcome())
                .actor(e.by())
                .some("inputDigest", e.inputDigest()),
        (step, in) ->
            new CallEvent.Answered(
                id(step, in),
                answer,
                in.name("wait"),
                in.anyOutcome(),
                in.anyActor(),
                in.text("inputDigest")));
  }

  private static Form<CallEvent.Settled> settled(String type, boolean failed) {
    return new Form<>(
        type,
        CallEvent.Settled.class,
        e -> failed == (e.outcome().failure() != null),
        (e, out) ->
            out.outcome(e.outcome())
                .put("dispatch", e.dispatch() == 0 ? null : e.dispatch())
                .put(
                    "mayHaveChanged",
                    (failed && e.dispatch() > 0) ? e.outcome().mayHaveChanged() : null)
                .charge("charged", e.charged())
                .artifacts(e.artifacts())
                .some(
                    "further",
                    e.further().stream()
                        .map(one -> Map.of("input", one.input(), "allowed", one.allowed()))
                        .toList()),
        (step, in) ->
            new CallEvent.Settled(
                id(step, in),
                in.outcome(),
                in.has("dispatch") ? in.count("dispatch") : 0,
                in.charged(),
                in.artifacts(step),
                in.list("further", DataReader::new).stream()
                    .map(one -> new CallEvent.Judged(one.get("input"), one.flag("allowed")))
                    .toList()));
  }

  private static Loss loss(DataReader in) {
    if (in.flag("ended")) {
      return Loss.ENDED;
    }
    return in.flag("timedOut") ? Loss.TIMED_OUT : Loss.UNATTENDED;
  }

  private static String finding(@Nullable Outcome outcome) {
    return outcome == null ? "not_applied" : outcome.failure() == null ? "applied" : "compensated";
  }
}
