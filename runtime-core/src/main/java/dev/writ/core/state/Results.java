package dev.writ.core.state;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Successes;
import dev.writ.json.Json;
import dev.writ.run.Effect;
import java.util.function.Supplier;

/** Adds what a run reads to its {@link Successes}, each with a label for people. */
final class Results {
  private Results() {}

  /** Notes a call's result, if it has one. The supplier says which call it is. */
  static void note(Successes seen, Effect call, long position, Supplier<String> which) {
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
