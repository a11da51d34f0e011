package dev.writ.core.event;

import static dev.writ.core.event.EventCodec.form;

import dev.writ.core.event.EventCodec.Form;
import dev.writ.core.event.StepEvent.Cause;
import dev.writ.core.event.StepEvent.Notes;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The part of {@link EventCodec} for the events about a step. */
final class StepForms {
  private static final List<String> CONDITIONS = List.of("when", "while", "route");
  private static final Map<Simulated, String> SIMULATED =
      Map.of(Simulated.NONE, "", Simulated.VALUE, "value", Simulated.BRANCH, "branch");

  static final List<Form<? extends JournalEvent>> ALL =
      List.of(
          form(
              "step.started",
              StepEvent.Started.class,
              (e, out) -> out.put("uses", e.uses()).put("input", e.input()),
              in ->
                  new StepEvent.Started(
                      in.step(), in.text("uses"), in.anyValue("input"), notes(in))),
          form(
              "step.repeating",
              StepEvent.Repeating.class,
              (e, out) ->
                  out.put("backoffMillis", e.backoff() == null ? null : e.backoff().toMillis()),
              in ->
                  new StepEvent.Repeating(
                      in.step(),
                      in.orNull("backoffMillis", time -> Duration.ofMillis(time.asLong())),
                      notes(in))),
          form(
              "step.waiting",
              StepEvent.Waiting.class,
              (e, out) -> out.put("waits", e.waits()),
              in -> new StepEvent.Waiting(in.step(), in.texts("waits"))),
          form(
              "step.resumed",
              StepEvent.Resumed.class,
              (e, out) -> {},
              in -> new StepEvent.Resumed(in.step())),
          form(
              "step.succeeded",
              StepEvent.Succeeded.class,
              (e, out) -> out.put("output", e.output()).some("remembered", e.remembered()),
              in ->
                  new StepEvent.Succeeded(
                      in.step(), in.get("output"), in.object("remembered"), notes(in))),
          stepEnded("step.failed", RunStatus.FAILED),
          stepEnded("step.skipped", RunStatus.SKIPPED),
          stepEnded("step.cancelled", RunStatus.CANCELLED));

  private StepForms() {}

  private static Form<StepEvent.Ended> stepEnded(String type, RunStatus status) {
    return new Form<>(
        type,
        StepEvent.Ended.class,
        e -> e.status() == status,
        (e, out) ->
            out.failure(e.failure())
                .some("halted", e.cause() == Cause.HALTED)
                .some("stopped", e.cause() == Cause.STOPPED),
        in ->
            new StepEvent.Ended(
                in.step(),
                status,
                status == RunStatus.SKIPPED ? null : in.failure(),
                in.flag("halted") ? Cause.HALTED : in.flag("stopped") ? Cause.STOPPED : Cause.OWN,
                notes(in)));
  }

  static void write(Notes notes, DataWriter out) {
    out.some("simulated", SIMULATED.get(notes.simulated()));
    notes.conditions().forEach(out::put);
    if (!notes.text().isEmpty()) {
      out.message("note", notes.text());
    }
    if (notes.reuse() != null) {
      out.put("reused", true)
          .put("input", notes.reuse().input())
          .artifacts(notes.reuse().artifacts());
    }
  }

  private static Notes notes(DataReader in) {
    Simulated simulated = Simulated.BRANCH;
    for (Simulated level : Simulated.values()) {
      simulated = in.textOrEmpty("simulated").equals(SIMULATED.get(level)) ? level : simulated;
    }
    Map<String, JsonValue> conditions = new HashMap<>();
    for (String key : CONDITIONS) {
      if (in.has(key)) {
        conditions.put(key, in.get(key));
      }
    }
    return new Notes(
        simulated,
        in.textOrEmpty("note"),
        Map.copyOf(conditions),
        in.flag("reused") ? new StepEvent.Reuse(in.get("input"), in.artifacts()) : null);
  }
}
