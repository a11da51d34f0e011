package dev.writ.core.gate;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Effects;
import dev.writ.core.state.Pauses;
import dev.writ.core.state.Payloads;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import java.util.List;

/**
 * The world of a dry run. It examines calls as a live run would, asks nobody and dispatches
 * nothing.
 */
public record SimulatedWorld(StepHandle handle, Limits limits) implements World {
  @Override
  public Clearance examine(Request request) {
    return Examiner.examine(request, null, handle, this::log);
  }

  @Override
  public List<String> settle(List<Request> requests) {
    requests.forEach(this::settle);
    return List.of();
  }

  private void settle(Request request) {
    if (request.draw() != null) {
      handle.record(
          Effects.supplied(
              request.call(), request.draw().get(), request.call().tool().equals(Pauses.SIGNAL)));
      return;
    }
    EffectState effect = handle.read(state -> state.effect(request.call()));
    try {
      handle.record(
          Effects.supplied(
              request.call(), simulate(requireNonNull(request.tool()), effect.input()), true));
    } catch (Exception e) {
      Thrown.rethrowHostError(e);
      handle.record(
          Effects.refused(
              effect,
              new Failure(
                  ErrorCode.TOOL_FAILED,
                  "The simulation of " + effect.tool() + " failed: " + Thrown.describe(e)),
              Thrown.forModel(e, "The call failed.")));
    }
  }

  private <I> JsonValue simulate(ToolValue<I> tool, JsonValue input) throws Exception {
    Tool.Action<I> simulation = tool.simulation();
    Schema schema = tool.signature().output();
    return simulation == null
        ? Samples.of(schema)
        : Payloads.output(
            limits, "Its result", Json.from(simulation.apply(tool.decode(input))), schema);
  }
}
