package dev.writ.core.event;

import static dev.writ.core.event.EventCodec.form;

import dev.writ.core.document.Durations;
import dev.writ.core.event.EventCodec.Form;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.json.JsonObject;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/** The part of {@link EventCodec} for limits, pauses, and approvals that are under way. */
final class AuthorityForms {
  static final List<Form<? extends JournalEvent>> ALL =
      List.of(
          form(
              "approval.endorsed",
              CallEvent.Endorsed.class,
              (e, out) -> out.put("wait", e.waitId()).actor(e.by()),
              in -> new CallEvent.Endorsed(in.call(), in.text("wait"), in.actor())),
          form(
              "approval.reminded",
              CallEvent.Reminded.class,
              (e, out) -> out.put("wait", e.waitId()),
              in -> new CallEvent.Reminded(in.call(), in.text("wait"))),
          form(
              "approval.escalated",
              CallEvent.Escalated.class,
              (e, out) -> out.put("wait", e.waitId()).put("rule", e.rule()).put("role", e.role()),
              in ->
                  new CallEvent.Escalated(
                      in.call(), in.text("wait"), in.text("rule"), in.text("role"))),
          form(
              "effect.limited",
              CallEvent.Limited.class,
              (e, out) ->
                  out.text("decision", e.ruling().decision())
                      .some("rule", e.ruling().rule())
                      .some("limits", write(e.limits()))
                      .some("shared", e.shared()),
              in -> new CallEvent.Limited(in.call(), in.ruling(), limits(in), in.flag("shared"))),
          form(
              "effect.held",
              CallEvent.Held.class,
              (e, out) ->
                  out.text("kind", e.kind())
                      .put("wait", e.waitId())
                      .message("reason", e.reason())
                      .text("room", e.room())
                      .text("recheck", e.recheck())
                      .some("limits", write(e.limits()))
                      .text("place", e.place()),
              in ->
                  new CallEvent.Held(
                      in.call(),
                      new Wait.Kind(in.text("kind")),
                      in.text("wait"),
                      in.text("reason"),
                      in.time("room"),
                      Instant.parse(in.text("recheck")),
                      limits(in),
                      in.time("place"))));

  private AuthorityForms() {}

  static JsonObject write(Demand demand) {
    return demand
        .toJson()
        .with("rule", demand.rule())
        .with("limit", demand.limit().isEmpty() ? null : demand.limit());
  }

  static Demand demand(DataReader in) {
    return Demand.fromJson(in.text("rule"), in.textOrEmpty("limit"), in.json());
  }

  static List<DataWriter> write(List<LimitUse> limits) {
    return limits.stream()
        .map(
            use ->
                new DataWriter()
                    .put("limit", use.limit())
                    .put("key", use.key())
                    .put("amount", use.amount())
                    .some("counter", use.counter())
                    .put("within", use.within() == null ? null : Durations.format(use.within()))
                    .put("max", use.max())
                    .text("over", use.over())
                    .put("used", use.used())
                    .put("ahead", use.ahead().signum() == 0 ? null : use.ahead())
                    .some("renewed", use.renewed()))
        .toList();
  }

  static List<LimitUse> limits(DataReader data) {
    return data.objects(
        "limits",
        in ->
            new LimitUse(
                in.text("limit"),
                in.text("key"),
                in.get("amount").asNumber(),
                in.textOrEmpty("counter"),
                in.orNull("within", time -> Durations.parse(time.asText())),
                in.get("max").asNumber(),
                in.choice("over", Limit.Over.class),
                in.get("used").asNumber(),
                in.has("ahead") ? in.get("ahead").asNumber() : BigDecimal.ZERO,
                in.flag("renewed")));
  }
}
