package dev.writ.core.eval;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.Signature;
import dev.writ.core.replay.RunSpecificText;
import dev.writ.core.state.CallState;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;

/**
 * What tells a call from others to its tool, without the ids and times that are one run's own.
 *
 * @param given as the step gave them
 * @param normal as the tool's type and resolver left them
 */
record Arguments(JsonValue given, JsonValue normal) {
  static Arguments of(CallState call, RunSpecificText ownText) {
    if (call.tool().startsWith(Signature.MODEL)) {
      // The request to a model is what an evaluation changes.
      return new Arguments(JsonNull.NULL, JsonNull.NULL);
    } else if (call.tool().equals(Intrinsics.SIGNAL)) {
      // A named signal comes whatever the prompt says. Any other is the answer to its prompt.
      JsonValue question =
          call.awaitedName().isEmpty()
              ? ownText.mask(call.input().asObject().with("answer", null))
              : Json.from(call.awaitedName());
      return new Arguments(question, question);
    }
    return new Arguments(ownText.mask(call.call().input()), ownText.mask(call.input()));
  }

  boolean matches(Arguments other) {
    return given.equals(other.given) || normal.equals(other.normal);
  }
}
