package dev.writ.core.step;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Terms;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Charge;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the host's code that the decider needs to hear from before a call can go out. */
public final class CallPreparer {
  private CallPreparer() {}

  /**
   * The call's terms as of now.
   *
   * @param justAuthorized what was found at its request, if nothing can have changed since
   */
  public static Terms terms(
      Request request, @Nullable Authorization justAuthorized, StepRuntime runtime, Limits limits) {
    CallState call = runtime.read(state -> state.calls().get(request.call().id()));
    boolean dry = !runtime.read(RunState::setup).mode().dispatches();
    Authorization first = call.authorization();
    if (request.draw() != null) {
      return new Terms(
          first,
          Charge.NOTHING,
          Outcome.supplied(
              request.draw().get(),
              dry && Set.of(Intrinsics.SIGNAL, Intrinsics.AWAIT).contains(call.tool())),
          false);
    }
    ToolValue<?> tool = requireNonNull(request.tool());
    if (dry) {
      return new Terms(
          first, tool.reservation(call.input()), simulate(tool, call.input(), limits), false);
    }
    Authorization now =
        justAuthorized != null
            ? justAuthorized
            : CallAuthorizer.authorize(request, first, runtime.rules(request), runtime);
    if (now.refusal() == null && !now.input().equals(call.input())) {
      now =
          Authorization.refused(
              call.input(),
              GateCheck.GRANTS,
              new Failure(
                  ErrorCode.DENIED,
                  "The arguments of "
                      + call
                      + " no longer resolve to what they did when the call was examined."));
    }
    return new Terms(
        now,
        now.refusal() == null ? tool.reservation(call.input()) : Charge.NOTHING,
        null,
        request.hasFallback());
  }

  private static <I> Outcome simulate(ToolValue<I> tool, JsonValue input, Limits limits) {
    Tool.Action<I> simulation = tool.simulation();
    Schema schema = tool.signature().output();
    try {
      return Outcome.supplied(
          simulation == null
              ? Samples.of(schema)
              : Payloads.output(
                  limits, "Its result", Json.from(simulation.apply(tool.decode(input))), schema),
          true);
    } catch (Exception e) {
      Thrown.rethrowHostError(e);
      return Outcome.failed(
          new Failure(
              ErrorCode.TOOL_FAILED,
              "The simulation of " + tool.name() + " failed: " + Thrown.describe(e)),
          Thrown.forModel(e, "The call failed."),
          false);
    }
  }
}
