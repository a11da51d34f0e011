package dev.writ.core.event;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.event.Authorization.Remarks;
import dev.writ.core.event.Authorization.Reported;
import dev.writ.core.policy.TraceValue;
import dev.writ.tool.EffectKind;

/** The part of {@link EventCodec} for a call's request and its authorisation. */
final class RequestCodec {
  private RequestCodec() {}

  static void write(CallEvent.Requested event, DataWriter out) {
    Call call = event.call();
    Authorization found = event.authorization();
    Reported reported = found.remarks().reported();
    DataWriter remarks =
        new DataWriter()
            .some("reminders", found.remarks().reminders())
            .some("shadow", found.remarks().shadow())
            .some(
                "traces",
                found.remarks().traces().stream()
                    .map(
                        one ->
                            new DataWriter()
                                .put("argument", one.argument())
                                .put("value", one.value())
                                .put("set", one.set())
                                .put("trusted", one.trusted())
                                .put("origin", one.origin()))
                    .toList())
            .some("id", reported.id())
            .some("undeclared", reported.undeclared())
            .some("actions", reported.actions())
            .some("counted", reported.counted())
            .some("overBudget", reported.overBudget());
    out.put("tool", call.tool())
        .put("input", call.input())
        .put("inputDigest", call.inputDigest())
        .put("idempotencyKey", call.idempotencyKey())
        .put("resolved", found.input().equals(call.input()) ? null : found.input())
        .put("normalised", found.normalised())
        .text("decision", found.ruling().decision())
        .some("rule", found.ruling().rule())
        .outcome(found.refusal())
        .text("kind", found.kind())
        .some("businessKey", found.businessKey())
        .some("remarks", remarks.toJson())
        .some("entropy", event.entropy())
        .some("overrun", event.overrun());
  }

  static CallEvent.Requested read(DataReader in) {
    Call call =
        new Call(
            in.call(),
            in.text("tool"),
            in.get("input"),
            in.text("inputDigest"),
            in.text("idempotencyKey"));

    Authorization found =
        new Authorization(
            requireNonNullElse(in.anyValue("resolved"), call.input()),
            in.anyValue("normalised"),
            in.ruling(),
            in.anyOutcome(),
            in.has("kind") ? in.choice("kind", EffectKind.class) : null,
            in.textOrEmpty("businessKey"),
            in.has("remarks") ? remarks(in.nested("remarks")) : Remarks.NONE);
    return new CallEvent.Requested(call, found, in.textOrEmpty("entropy"), in.flag("overrun"));
  }

  private static Remarks remarks(DataReader in) {
    return new Remarks(
        in.texts("reminders"),
        in.textOrEmpty("shadow"),
        new Reported(
            in.textOrEmpty("id"),
            in.flag("undeclared"),
            in.texts("actions"),
            in.amounts("counted"),
            in.texts("overBudget")),
        in.objects(
            "traces",
            one ->
                new TraceValue(
                    one.text("argument"),
                    one.text("value"),
                    one.text("set"),
                    one.flag("trusted"),
                    one.text("origin"))));
  }
}
