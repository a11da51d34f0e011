package dev.writ.core.decide;

import dev.writ.core.event.Lineage.Inverse;
import dev.writ.core.event.Outcome;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the work that a run began elsewhere and then left, because its step was cancelled or timed
 * out.
 */
public final class RemoteWork {
  private RemoteWork() {}

  /**
   * The calls that stop it. They are named after no step, since they undo none of a step's writes.
   */
  public static List<Inverse> stops(RunState state, Catalog catalog) {
    Map<String, Inverse> stops = new LinkedHashMap<>();
    writesOfStoppedSteps(state)
        .forEach(
            call -> {
              ToolValue<?> tool = catalog.tool(call.tool());
              ToolValue.Stop stop = tool == null ? null : tool.stop();
              if (stop != null
                  && call.output().orElseThrow() instanceof JsonObject result
                  && result.find(stop.member()).isPresent()) {
                String name = call.step() + "@" + stop.tool();
                Outcome input =
                    Outcome.of(Json.object().with(stop.member(), result.get(stop.member())));
                stops.put(
                    name,
                    new Inverse(
                        name,
                        stop.tool(),
                        JsonObject.EMPTY,
                        input,
                        state.narrowing(state.step(call.id().step()))));
              }
            });
    return List.copyOf(stops.values());
  }

  /** All that a node can tell if it may lack the tools. */
  static boolean mayExist(RunState state) {
    return writesOfStoppedSteps(state).findAny().isPresent();
  }

  private static Stream<CallState> writesOfStoppedSteps(RunState state) {
    return state.calls().all().stream()
        .filter(
            call ->
                call.isWrite()
                    && call.output().isPresent()
                    && !call.simulated()
                    && !call.isReported())
        .filter(call -> wasStopped(state.step(call.id().step())));
  }

  private static boolean wasStopped(StepState step) {
    return step.status().equals(Optional.of(RunStatus.CANCELLED))
        || (step.spec().timeout() != null
            && step.failure().filter(why -> why.code().equals(ErrorCode.TIMEOUT)).isPresent());
  }
}
