package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Flows of any size. Their tools only add one to a number, so all the time is Writ's. */
enum Shape {
  CHAIN_OF_READS(steps -> chain("read", steps)),
  FOREACH_OF_READS(Shape::foreach),
  CHAIN_OF_WRITES(steps -> chain("write", steps));

  static final Component TOOLS =
      registry -> {
        registry.add(Tool.read("read", Integer.class, number -> number + 1));
        registry.add(Tool.once("write", Integer.class, number -> number + 1));
      };

  @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
  private final IntFunction<Flow> flows;

  Shape(IntFunction<Flow> flows) {
    this.flows = flows;
  }

  static Writ open(Path store) {
    return Writ.builder().store(DuckDbStore.open(store)).register(TOOLS).build();
  }

  Flow flow(int steps) {
    return flows.apply(steps);
  }

  /** Builds, compiles and runs a flow of that many tool calls. */
  Run run(Writ writ, int steps) {
    return run(writ, flow(steps), steps);
  }

  /** Throws unless the run counted all of its steps. */
  static Run run(Writ writ, Flow flow, int steps) {
    Run run = writ.start(flow, RunId.random(), Map.of()).await();
    Bench.expect("Steps counted", steps, count(run));
    return run;
  }

  /** The output of the last step. Throws unless the run succeeded. */
  static long count(Run run) {
    if (run.status() != RunStatus.SUCCEEDED) {
      throw new IllegalStateException("A run is " + run.status() + ": " + run.failure());
    }
    return run.outputs().get("count").asLong();
  }

  private static Flow chain(String tool, int steps) {
    Flow.Builder flow = Flow.builder("chain").step("s1", tool, step -> step.with(0));
    for (int i = 2; i <= steps; i++) {
      String before = "s" + (i - 1);
      flow.step("s" + i, tool, step -> step.needs(before).with(outputOf(before)));
    }
    return flow.output("count", outputOf("s" + steps)).build();
  }

  private static Flow foreach(int steps) {
    List<Integer> items = IntStream.range(0, steps).boxed().toList();
    return Flow.builder("foreach")
        .step("each", "read", step -> step.foreach(items, steps).with("${{ item }}"))
        .output("count", "${{ steps.each.output[" + (steps - 1) + "] }}")
        .build();
  }

  private static String outputOf(String step) {
    return "${{ steps." + step + ".output }}";
  }
}
