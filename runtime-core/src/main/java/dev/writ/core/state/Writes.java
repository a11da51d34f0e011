package dev.writ.core.state;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.PlanValue;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;

/** What a model must be told of calls whose results it never got, lest it ask for them again. */
public final class Writes {
  private static final int MAX_EXCERPT = 3000;

  private Writes() {}

  /** Whether the call may have changed something, itself or through a child run that it started. */
  public static boolean isMade(CallState call, PlanValue plan) {
    return startedChild(call)
        || (call.isWrite()
            && call.isToTool(plan)
            && call.dispatches() > 0
            && (call.outcome() == null || call.outcome().mayHaveChanged()));
  }

  static boolean startedChild(CallState call) {
    return call.tool().equals(Intrinsics.START)
        && call.output().filter(JsonString.class::isInstance).isPresent();
  }

  /** Words that go on from "it had". */
  public static String describe(CallState call) {
    return startedChild(call)
        ? "started the child run %s. That run may have done its work."
            .formatted(excerpt(call.input()))
        : "called %s with %s. That call %s."
            .formatted(
                call.tool(),
                excerpt(call.input()),
                call.output().isPresent() ? "succeeded" : "failed, and may have changed something");
  }

  public static String excerpt(JsonValue value) {
    String text = value.toString();
    return text.length() <= MAX_EXCERPT
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_EXCERPT, -1)) + "…";
  }
}
