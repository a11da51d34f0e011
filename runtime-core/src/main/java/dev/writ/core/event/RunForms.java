package dev.writ.core.event;

import static dev.writ.core.event.EventCodec.form;

import dev.writ.Derivation;
import dev.writ.core.event.EventCodec.Form;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.util.List;

/** The part of {@link EventCodec} for the events about a run as a whole. */
final class RunForms {
  static final List<Form<? extends JournalEvent>> ALL =
      List.of(
          form(
              "run.ceiling_changed",
              RunEvent.CeilingChanged.class,
              (e, out) -> out.ceiling(e.ceiling()),
              in -> new RunEvent.CeilingChanged(in.ceiling())),
          form(
              "run.recovered",
              RunEvent.Recovered.class,
              (e, out) -> out.process(e.process()),
              in -> new RunEvent.Recovered(in.has("process") ? in.process() : null)),
          form(
              "run.queued",
              RunEvent.Queued.class,
              (e, out) -> out.put("millis", e.millis()),
              in -> new RunEvent.Queued(in.get("millis").asLong())),
          form(
              "budget.exhausted",
              RunEvent.BudgetExhausted.class,
              (e, out) ->
                  out.put("wait", e.waitId())
                      .put("counter", e.counter())
                      .put("at", e.step())
                      .put("reason", e.reason()),
              in ->
                  new RunEvent.BudgetExhausted(
                      in.text("wait"), in.text("counter"), in.text("at"), in.text("reason"))),
          form(
              "budget.raised",
              RunEvent.BudgetRaised.class,
              (e, out) -> out.put("limits", e.limits()).actor(e.by()),
              in -> new RunEvent.BudgetRaised(in.amounts("limits"), in.actor())),
          form(
              "run.blocked",
              RunEvent.Blocked.class,
              (e, out) -> out.failure(e.why()),
              in -> new RunEvent.Blocked(in.failure())),
          form(
              "run.unblocked",
              RunEvent.Unblocked.class,
              (e, out) -> {},
              in -> new RunEvent.Unblocked()),
          form(
              "run.restored",
              RunEvent.Restored.class,
              (e, out) -> out.put("generation", e.generation()),
              in -> new RunEvent.Restored(in.get("generation").asLong())),
          form(
              "run.released",
              RunEvent.Released.class,
              (e, out) -> out.put("generation", e.generation()).actor(e.by()),
              in -> new RunEvent.Released(in.get("generation").asLong(), in.actor())),
          form(
              "evidence.attested",
              RunEvent.Attested.class,
              (e, out) -> out.put("kind", e.kind()).put("details", e.details()).actor(e.by()),
              in -> new RunEvent.Attested(in.text("kind"), in.object("details"), in.actor())),
          form(
              "run.verifying",
              RunEvent.Verifying.class,
              (e, out) -> {},
              in -> new RunEvent.Verifying()),
          form(
              "run.resume_requested",
              RunEvent.ResumeRequested.class,
              (e, out) -> out.actor(e.by()),
              in -> new RunEvent.ResumeRequested(in.actor())),
          form(
              "run.cancel_requested",
              RunEvent.CancelRequested.class,
              (e, out) -> out.failure(e.why()).actor(e.by()),
              in -> new RunEvent.CancelRequested(in.failure(), in.anyActor())),
          form(
              "run.succeeded",
              RunEvent.Succeeded.class,
              (e, out) -> out.put("outputs", e.outputs()).some("simulated", e.simulated()),
              in -> new RunEvent.Succeeded(in.object("outputs"), in.texts("simulated"))),
          runStopped("run.failed", RunStatus.FAILED),
          runStopped("run.cancelled", RunStatus.CANCELLED),
          form(
              "run.claimed",
              RunEvent.Claimed.class,
              (e, out) ->
                  out.text("kind", e.kind()).put("successor", e.successor().value()).actor(e.by()),
              in ->
                  new RunEvent.Claimed(
                      in.choice("kind", Derivation.Kind.class),
                      RunId.of(in.text("successor")),
                      in.actor())));

  private RunForms() {}

  private static Form<RunEvent.Stopped> runStopped(String type, RunStatus status) {
    return new Form<>(
        type,
        RunEvent.Stopped.class,
        e -> e.status() == status,
        (e, out) -> out.failure(e.why()),
        in -> new RunEvent.Stopped(status, in.failure()));
  }
}
