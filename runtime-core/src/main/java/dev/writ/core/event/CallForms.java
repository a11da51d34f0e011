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
              RequestCodec::read),
          waitOpened("approval.requested", Wait.Kind.APPROVAL),
          waitOpened("timer.set", Wait.Kind.TIMER),
          waitOpened("signal.requested", Wait.Kind.SIGNAL),
          waitOpened("effect.in_doubt", Wait.Kind.IN_DOUBT),
          answered("approval.granted", Answer.APPROVED),
          answered("approval.amended", Answer.AMENDED),
          answered("approval.denied", Answer.DENIED),
          answered("effect.hold_ended", Answer.RECHECK),
          answered("approval.expired", Answer.EXPIRED),
          answered("approval.voided", Answer.VOIDED),
          answered("timer.fired", Answer.FIRED),
          answered("signal.received", Answer.SIGNALLED),
          waitOpened("child.awaited", Wait.Kind.CHILD),
          answered("child.ended", Answer.CHILD_ENDED),
          form(
              "effect.intent",
              CallEvent.Intent.class,
              (e, out) ->
                  out.put("dispatch", e.dispatch())
                      .process(e.process())
                      .charge("reserved", e.reserved())
                      .some("limits", AuthorityForms.write(e.limits())),
              in ->
                  new CallEvent.Intent(
                      in.call(),
                      in.count("dispatch"),
                      in.process(),
                      in.charge("reserved"),
                      AuthorityForms.limits(in))),
          form(
              "effect.progress",
              CallEvent.Progress.class,
              (e, out) ->
                  out.put("dispatch", e.dispatch())
                      .put("characters", e.characters())
                      .put("tail", e.tail()),
              in ->
                  new CallEvent.Progress(
                      in.call(),
                      in.count("dispatch"),
                      in.get("characters").asLong(),
                      in.text("tail"))),
          settled("effect.succeeded", false),
          settled("effect.failed", true),
          form(
              "effect.withdrawn",
              CallEvent.Withdrawn.class,
              (e, out) -> out.put("dispatch", e.dispatch()).message("reason", e.reason()),
              in -> new CallEvent.Withdrawn(in.call(), in.count("dispatch"), in.text("reason"))),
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
              in ->
                  new CallEvent.Lost(
                      in.call(),
                      in.count("dispatch"),
                      loss(in),
                      in.flag("uncounted"),
                      in.text("reason"),
                      in.charged())),
          form(
              "effect.looked_up",
              CallEvent.LookedUp.class,
              (e, out) ->
                  out.some("notApplied", e.notApplied())
                      .message("remark", e.remark())
                      .text("again", e.again()),
              in ->
                  new CallEvent.LookedUp(
                      in.call(), in.flag("notApplied"), in.text("remark"), in.time("again"))),
          form(
              "effect.look_up_due",
              CallEvent.LookUpDue.class,
              (e, out) -> {},
              in -> new CallEvent.LookUpDue(in.call())),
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
              in ->
                  new CallEvent.Reconciled(
                      in.call(),
                      in.anyOutcome(),
                      in.textOrEmpty("wait"),
                      in.actor(),
                      in.flag("lookUp"),
                      in.flag("unproven"))));

  private CallForms() {}

  private static Form<CallEvent.WaitOpened> waitOpened(String type, Wait.Kind kind) {
    return new Form<>(
        type,
        CallEvent.WaitOpened.class,
        e -> e.kind().equals(kind),
        (e, out) ->
            out.put("wait", e.waitId())
                .message("reason", e.reason())
                .text("expires", e.expires())
                .some("demands", e.demands().stream().map(AuthorityForms::write).toList()),
        in ->
            new CallEvent.WaitOpened(
                in.call(),
                kind,
                in.text("wait"),
                in.text("reason"),
                in.time("expires"),
                in.objects("demands", AuthorityForms::demand)));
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
                .some("inputDigest", e.inputDigest())
                .put("input", e.replacement())
                .some("id", e.messageId()),
        in ->
            new CallEvent.Answered(
                in.call(),
                answer,
                in.text("wait"),
                in.anyOutcome(),
                in.anyActor(),
                in.textOrEmpty("inputDigest"),
                in.anyValue("input"),
                in.textOrEmpty("id")));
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
        in ->
            new CallEvent.Settled(
                in.call(),
                in.outcome(),
                in.findCount("dispatch").orElse(0),
                in.charged(),
                in.artifacts(),
                in.objects(
                    "further",
                    one -> new CallEvent.Judged(one.get("input"), one.flag("allowed")))));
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
