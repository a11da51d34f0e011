package dev.writ.samples.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Writ, whole: each step is a {@code once} write that a policy's rules are evaluated for. */
final class WritSide extends Side {
  private static final Flow FLOW = Shape.CHAIN_OF_WRITES.flow(STEPS);

  private final Map<RunId, CompletableFuture<Void>> endings = new ConcurrentHashMap<>();
  private final boolean dispatched;
  private final List<Writ> nodes;
  private final AtomicInteger started = new AtomicInteger();

  /**
   * Each builder has its store. Those of a cluster have their dispatchers too, and take turns at
   * starting runs.
   */
  WritSide(String name, boolean dispatched, List<Writ.Builder> builders) {
    super(name, STEPS);
    this.dispatched = dispatched;
    Policy rules =
        Policy.builder().deny("action:destructive").ask("tool:write", "input > 100").build();
    nodes =
        builders.stream()
            .map(node -> node.policy(rules).register(Tool.once("write", Integer.class, this::step)))
            .map(node -> dispatched ? node.listener(this::hear) : node)
            .map(Writ.Builder::build)
            .toList();
  }

  @Override
  long execute() {
    Writ writ = nodes.get(started.getAndIncrement() % nodes.size());
    RunId id = RunId.random();
    return Shape.count(dispatched ? inCluster(writ, id) : writ.start(FLOW, id, Map.of()).await());
  }

  /** In a cluster, awaiting polls. A listener hears of the end at once. */
  private Run inCluster(Writ writ, RunId id) {
    CompletableFuture<Void> ending = new CompletableFuture<>();
    endings.put(id, ending);
    writ.start(FLOW, id, Map.of());
    ending.orTimeout(5, TimeUnit.MINUTES).join();
    return writ.run(id);
  }

  private void hear(Event event) {
    if (event.type().equals("run.succeeded") || event.type().equals("run.failed")) {
      requireNonNull(endings.remove(event.run())).complete(null);
    }
  }

  @Override
  long stored() {
    return count(nodes.get(0), RunStatus.SUCCEEDED);
  }

  static long count(Writ writ, RunStatus status) {
    return writ.count(RunQuery.all().status(status));
  }

  @Override
  public void close() {
    nodes.forEach(Writ::close);
  }
}
