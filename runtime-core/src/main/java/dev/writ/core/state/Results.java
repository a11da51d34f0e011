package dev.writ.core.state;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.TrustInputs;
import dev.writ.core.policy.Given;
import dev.writ.core.policy.Successes;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunMode;
import java.util.function.Supplier;

/**
 * Gives rules what a run was given, and adds what it reads to its {@link Successes}, with labels.
 */
final class Results {
  private Results() {}

  static Given givenTo(RunSetup run) {
    TrustInputs trust = run.plan().trust();
    return new Given(run.context(), run.inputs(), trust.user(), trust.vouched());
  }

  /**
   * A child's inputs are not from the host or a user. Its parent may have had them from a model.
   */
  static Given givenByHost(RunSetup run) {
    TrustInputs trust = run.plan().trust();
    JsonObject inputs = run.lineage().parent() == null ? run.given() : JsonObject.EMPTY;
    return new Given(run.givenContext(), inputs, trust.user().forHost(), trust.vouched());
  }

  /** What a run has seen before its first step. */
  static Successes inheritedBy(RunSetup run) {
    Successes seen = new Successes(run.mode() == RunMode.OBSERVE);
    SessionPart part = run.lineage().session();
    String where = part == null ? "in the run that is compensated" : "earlier in the session";
    run.lineage().seen().forEach(call -> note(seen, call, 0, () -> where));
    if (part != null) {
      part.said().forEach(message -> noteSaid(seen, message, 0));
    }
    return seen;
  }

  static void noteReused(Successes seen, RunSetup run, String step, long position) {
    run.lineage().reused(step).stream()
        .flatMap(reused -> reused.calls().stream())
        .forEach(call -> note(seen, call, position, () -> "in the reused step " + step));
  }

  /** Notes a message that a session's user wrote. */
  static void noteSaid(Successes seen, JsonValue message, long position) {
    seen.add(
        new Successes.Success(
            Successes.Kind.USER,
            Intrinsics.USER,
            Intrinsics.USER,
            message,
            JsonNull.NULL,
            position));
  }

  /** Notes a call's result, if it has one. The supplier says which call it is. */
  private static void note(Successes seen, Effect call, long position, Supplier<String> which) {
    String tool = call.tool();
    Successes.Kind kind = kindOf(tool);
    String label =
        kind == Successes.Kind.TOOL
            ? "the result of " + tool + ", " + which.get()
            : tool.equals(Intrinsics.SIGNAL) ? "a signal" : tool;
    call.output()
        .ifPresent(
            output ->
                seen.add(new Successes.Success(kind, tool, label, call.input(), output, position)));
  }

  /** The same, and the other texts of an outcome. No rule reads those, so they name no tool. */
  static void note(
      Successes seen, CallEvent event, CallState call, long position, Supplier<String> which) {
    note(seen, call, position, which);
    if (event instanceof CallEvent.Answered answer && answer.replacement() != null) {
      String label = "the arguments that an approver gave for " + which.get();
      seen.add(
          new Successes.Success(
              Successes.Kind.OTHER, "", label, call.input(), answer.replacement(), position));
    } else if (event instanceof CallEvent.Settled settled
        && settled.dispatch() > 0
        && settled.outcome().failure() != null) {
      String label = "the error of " + call.tool() + ", " + which.get();
      seen.add(
          new Successes.Success(
              Successes.Kind.OTHER,
              "",
              label,
              call.input(),
              Json.from(settled.outcome().told()),
              position));
    }
  }

  private static Successes.Kind kindOf(String tool) {
    if (tool.startsWith(Intrinsics.PREFIX)) {
      return tool.equals(Intrinsics.USER) ? Successes.Kind.USER : Successes.Kind.OTHER;
    }
    return tool.startsWith(Signature.MODEL) ? Successes.Kind.MODEL : Successes.Kind.TOOL;
  }
}
