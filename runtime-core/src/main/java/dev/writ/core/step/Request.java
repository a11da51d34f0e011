package dev.writ.core.step;

import dev.writ.core.event.Call;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call on its way through the gate.
 *
 * @param signature null if the step may not call that tool, and for the clock and randomness
 * @param tool the code; null as above, and in a replay that was not given it
 * @param draw for what needs no tool and no authority: the time, a random value, or what a dry run
 *     takes a timer or a signal to give
 * @param oversize why the input cannot be recorded, in which case the call holds a stand-in for it
 * @param discovered the input schema that the tool's discovery found
 * @param hasFallback whether the step has another way to go on, and should not wait out an outage
 */
public record Request(
    Call call,
    @Nullable Signature signature,
    @Nullable ToolValue<?> tool,
    @Nullable Supplier<JsonValue> draw,
    @Nullable Failure oversize,
    @Nullable Schema discovered,
    boolean hasFallback) {
  public Request with(JsonValue input) {
    return with(new Call(call.id(), call.tool(), input, call.inputDigest(), call.idempotencyKey()));
  }

  Request with(Call other) {
    return new Request(other, signature, tool, draw, oversize, discovered, hasFallback);
  }
}
