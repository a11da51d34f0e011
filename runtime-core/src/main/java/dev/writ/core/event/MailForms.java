package dev.writ.core.event;

import static dev.writ.core.event.EventCodec.form;

import dev.writ.core.event.EventCodec.Form;
import dev.writ.core.policy.PolicyValue;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of {@link EventCodec} for a run's mailbox, its session and its relatives. */
final class MailForms {
  static final List<Form<? extends JournalEvent>> ALL =
      List.of(
          form(
              "message.received",
              RunEvent.Received.class,
              (e, out) -> write(e.mail(), out),
              in -> new RunEvent.Received(mail(in))),
          form(
              "turn.started",
              RunEvent.TurnStarted.class,
              (e, out) -> write(e.message(), out),
              in -> new RunEvent.TurnStarted(mail(in))),
          turnEnded("turn.succeeded", RunStatus.SUCCEEDED),
          turnEnded("turn.failed", RunStatus.FAILED),
          turnEnded("turn.superseded", RunStatus.CANCELLED),
          form(
              "session.redeployed",
              RunEvent.Redeployed.class,
              (e, out) -> out.put("setup", e.setup()),
              in -> new RunEvent.Redeployed(in.get("setup").asObject())),
          closed("session.closed", RunEvent.Closing.CLOSED),
          closed("session.expired", RunEvent.Closing.EXPIRED),
          closed("session.continued", RunEvent.Closing.CONTINUED),
          form(
              "run.reported",
              RunEvent.Reported.class,
              (e, out) -> {},
              in -> new RunEvent.Reported()));

  private MailForms() {}

  static DataWriter write(Mail mail, DataWriter out) {
    return out.put("name", mail.isMessage() ? null : mail.name())
        .put("id", mail.id())
        .put("value", mail.value())
        .actor(mail.by());
  }

  static Mail mail(DataReader in) {
    return new Mail(
        in.findText("name").orElse(Mail.MESSAGE), in.text("id"), in.get("value"), in.anyActor());
  }

  private static Form<RunEvent.TurnEnded> turnEnded(String type, RunStatus status) {
    return new Form<>(
        type,
        RunEvent.TurnEnded.class,
        e -> e.status() == status,
        (e, out) ->
            out.put("id", e.messageId())
                .some("outputs", e.outputs())
                .some("simulated", e.simulated())
                .failure(e.failure())
                .put("conversation", e.conversation()),
        in ->
            new RunEvent.TurnEnded(
                in.text("id"),
                in.object("outputs"),
                in.texts("simulated"),
                in.has("error") ? in.failure() : null,
                JsonArray.of(in.get("conversation").asList())));
  }

  private static Form<RunEvent.Closed> closed(String type, RunEvent.Closing why) {
    return new Form<>(
        type,
        RunEvent.Closed.class,
        e -> e.why() == why,
        (e, out) -> out.actor(e.by()),
        in -> new RunEvent.Closed(why, in.anyActor()));
  }

  static @Nullable DataWriter write(@Nullable SessionPart part) {
    return part == null
        ? null
        : new DataWriter()
            .put("id", part.session().value())
            .put("part", part.number())
            .text("expiresAfter", part.expiresAfter())
            .put("conversation", part.conversation())
            .some("closed", part.closed())
            .some("said", part.said())
            .some("received", part.received())
            .some("children", part.children().stream().map(RunId::value).toList())
            .some("kept", part.kept().stream().map(mail -> write(mail, new DataWriter())).toList());
  }

  static SessionPart sessionPart(DataReader in) {
    return new SessionPart(
        RunId.of(in.text("id")),
        in.count("part"),
        in.orNull("expiresAfter", idle -> Duration.parse(idle.asText())),
        in.orNull("conversation", messages -> JsonArray.of(messages.asList())),
        in.list("said", message -> message),
        in.each("received", JsonValue::asText),
        in.objects("kept", MailForms::mail),
        in.list("children", id -> RunId.of(id.asText())),
        in.flag("closed"));
  }

  static @Nullable DataWriter write(@Nullable Parent parent) {
    return parent == null
        ? null
        : new DataWriter()
            .put("run", parent.run().value())
            .put("depth", parent.depth())
            .put("policies", parent.policies().stream().map(PolicyValue::toJson).toList());
  }

  static @Nullable DataWriter write(@Nullable Family family) {
    return family == null
        ? null
        : new DataWriter()
            .put("founder", family.founder().value())
            .some("claimed", family.claimed().stream().sorted().toList());
  }

  static Family family(DataReader in) {
    return new Family(RunId.of(in.text("founder")), Set.copyOf(in.texts("claimed")));
  }

  static Parent parent(DataReader in) {
    return new Parent(
        RunId.of(in.text("run")),
        in.count("depth"),
        in.list("policies", policy -> PolicyValue.fromJson(policy.asObject())));
  }
}
