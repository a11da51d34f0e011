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
import dev.writ.run.RunSummary;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writ, whole: each step is a {@code once} write that a policy's rules are evaluated for. */
final class WritSide extends Side {
  private static final Flow FLOW = Shape.CHAIN_OF_WRITES.flow(STEPS);

  private final Map<RunId, CompletableFuture<Void>> endings = new ConcurrentHashMap<>();
  private final boolean dispatched;
  private final Writ writ;

  WritSide(String name, Store store, @Nullable Dispatcher dispatcher) {
    super(name);
    dispatched = dispatcher != null;
    Writ.Builder builder =
        Writ.builder()
            .store(store)
            .policy(
                Policy.builder()
                    .deny("action:destructive")
                    .ask("tool:write", "input > 100")
                    .build())
            .register(Tool.once("write", Integer.class, this::step));
    writ =
        dispatcher == null
            ? builder.build()
            : builder.dispatcher(dispatcher).listener(this::hear).build();
  }

  @Override
  long execute() {
    RunId id = RunId.random();
    Run run = dispatched ? inCluster(id) : writ.start(FLOW, id, Map.of()).await();
    return Shape.count(run);
  }

  /** In a cluster, awaiting polls. A listener hears of the end at once. */
  private Run inCluster(RunId id) {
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
    return count(writ, RunStatus.SUCCEEDED);
  }

  static long count(Writ writ, RunStatus status) {
    RunQuery query = RunQuery.all().status(status).limit(10_000);
    long count = 0;
    List<RunSummary> page = writ.list(query);
    while (!page.isEmpty()) {
      count += page.size();
      page = writ.list(query.after(page.get(page.size() - 1)));
    }
    return count;
  }

  @Override
  public void close() {
    writ.close();
  }
}
