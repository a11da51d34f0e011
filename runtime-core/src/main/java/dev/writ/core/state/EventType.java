package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** Every kind of event, by its stored name. */
public enum EventType {
  RUN_STARTED("run.started"),
  CEILING_CHANGED("run.ceiling_changed"),
  RUN_RECOVERED("run.recovered"),
  BUDGET_EXHAUSTED("budget.exhausted"),
  BUDGET_RAISED("budget.raised"),
  RUN_BLOCKED("run.blocked"),
  RUN_UNBLOCKED("run.unblocked"),
  EVIDENCE_ATTESTED("evidence.attested"),
  RUN_VERIFYING("run.verifying"),
  RESUME_REQUESTED("run.resume_requested"),
  CANCEL_REQUESTED("run.cancel_requested"),
  RUN_SUCCEEDED("run.succeeded"),
  RUN_FAILED("run.failed"),
  RUN_CANCELLED("run.cancelled"),
  RUN_CLAIMED("run.claimed"),
  STEP_REPEATING("step.repeating"),
  STEP_STARTED("step.started"),
  STEP_WAITING("step.waiting"),
  STEP_RESUMED("step.resumed"),
  STEP_SUCCEEDED("step.succeeded"),
  STEP_FAILED("step.failed"),
  STEP_SKIPPED("step.skipped"),
  STEP_CANCELLED("step.cancelled"),
  EFFECT_REQUESTED("effect.requested"),
  EFFECT_INTENT("effect.intent"),
  EFFECT_PROGRESS("effect.progress"),
  EFFECT_SUCCEEDED("effect.succeeded"),
  EFFECT_FAILED("effect.failed"),
  EFFECT_WITHDRAWN("effect.withdrawn"),
  EFFECT_LOST("effect.lost"),
  EFFECT_LOOKED_UP("effect.looked_up"),
  EFFECT_LOOK_UP_DUE("effect.look_up_due"),
  EFFECT_IN_DOUBT("effect.in_doubt"),
  EFFECT_RECONCILED("effect.reconciled"),
  TIMER_SET("timer.set"),
  TIMER_FIRED("timer.fired"),
  SIGNAL_REQUESTED("signal.requested"),
  SIGNAL_RECEIVED("signal.received"),
  APPROVAL_REQUESTED("approval.requested"),
  APPROVAL_GRANTED("approval.granted"),
  APPROVAL_DENIED("approval.denied"),
  APPROVAL_EXPIRED("approval.expired"),
  APPROVAL_VOIDED("approval.voided");

  private static final Map<String, EventType> BY_NAME =
      Arrays.stream(values())
          .collect(Collectors.toUnmodifiableMap(type -> type.name, type -> type));

  private final String name;

  EventType(String name) {
    this.name = name;
  }

  public static EventType of(Draft event) {
    EventType type = BY_NAME.get(event.type());
    if (type == null) {
      throw new WritException(
          ErrorCode.STORE_TOO_NEW,
          "The run has an event of type "
              + event.type()
              + ", which a later version of Writ wrote. Upgrade Writ.");
    }
    return type;
  }

  public boolean isTypeOf(Event event) {
    return name.equals(event.type());
  }

  /** An event about the whole run. */
  public Draft draft(JsonObject data) {
    return new Draft(name, "", data);
  }

  /** An event about a step. */
  public Draft draft(StepState step, JsonObject data) {
    return new Draft(name, step.id(), data);
  }

  /** An event about an effect. */
  public Draft draft(Call call, JsonObject data) {
    return new Draft(name, call.step(), data.with("effect", call.key()));
  }
}
