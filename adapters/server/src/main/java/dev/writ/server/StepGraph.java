package dev.writ.server;

import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The plan's own steps with their state. The passes and inner steps of each are only counted. In a
 * session it shows the newest turn.
 */
final class StepGraph {
  private final Map<String, RunStatus> statuses = new HashMap<>();
  private final Map<String, Map<String, Integer>> inner = new HashMap<>();

  private StepGraph(Run run) {
    StepPaths paths = StepPaths.of(run);
    Set<String> planned =
        run.plan().steps().stream().map(Plan.Node::id).collect(Collectors.toSet());
    List<StepRun> steps = run.steps();
    String turn = steps.isEmpty() ? "" : paths.turn(steps.get(steps.size() - 1).id());
    for (StepRun step : steps) {
      if (!step.id().startsWith(turn)) {
        continue;
      }
      // A compensation names its steps after those that they undo, as in undo:ship[2]/pay.
      String outer = planned.contains(step.id()) ? step.id() : paths.outermost(step.id());
      if (outer.equals(step.id())) {
        statuses.put(paths.withinTurn(outer), step.status());
      } else {
        inner
            .computeIfAbsent(paths.withinTurn(outer), unused -> new HashMap<>())
            .merge(step.status().toString(), 1, Integer::sum);
      }
    }
  }

  /** Without an offset, the page is the one with the first step that is under way or went wrong. */
  static void serve(Exchange exchange) throws IOException {
    Run run = exchange.run();
    StepGraph graph = new StepGraph(run);
    List<Plan.Node> nodes = run.plan().steps();
    int first =
        IntStream.range(0, nodes.size())
            .filter(i -> graph.isNotable(nodes.get(i)))
            .findFirst()
            .orElse(0);
    Parts.page(exchange, nodes, first - first % Parts.limit(exchange), graph::node);
  }

  private boolean isNotable(Plan.Node node) {
    RunStatus status = statuses.get(node.id());
    return status != null && status != RunStatus.SUCCEEDED && status != RunStatus.SKIPPED;
  }

  private JsonObject node(Plan.Node node) {
    RunStatus status = statuses.get(node.id());
    return Json.object()
        .with("id", node.id())
        .with("uses", node.uses())
        .with("needs", node.needs())
        .with("status", status == null ? "pending" : status.toString())
        .with("inner", inner.get(node.id()));
  }
}
