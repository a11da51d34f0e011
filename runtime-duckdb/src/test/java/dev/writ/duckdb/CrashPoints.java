package dev.writ.duckdb;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A store and a tool that ask, at each point in a run of {@link ThreeWrites}, whether to crash.
 *
 * <p>Which events share an append depends on timing. So a point names an event, and means the
 * append that holds it: every point is then reached on every run, and no append is left out.
 */
final class CrashPoints implements Store, Journal {
  static final String CRASHED = "The store has crashed.";

  private final ThreeWrites writes;
  private final Store store;
  private final BiPredicate<RunId, String> crashes;
  private final List<String> sentWithoutIntent = new CopyOnWriteArrayList<>();
  private volatile boolean crashed;

  /** After a crash the journal fails for good: the runtime can record no more than a dead one. */
  CrashPoints(ThreeWrites writes, BiPredicate<RunId, String> crashes) {
    this.writes = writes;
    this.store = writes.openStore();
    this.crashes = crashes;
  }

  static List<String> all() {
    return Stream.concat(
            IntStream.rangeClosed(1, ThreeWrites.EVENTS).mapToObj(event -> "event-" + event),
            ThreeWrites.STEPS.stream().map(step -> "write-" + step))
        .flatMap(place -> Stream.of("before-" + place, "after-" + place))
        .toList();
  }

  Writ open(Consumer<String> heard) {
    return Writ.builder()
        .store(this)
        .register(writes.tool(this::pay))
        .listener(event -> heard.accept(ThreeWrites.describe(event)))
        .build();
  }

  private void reach(RunId run, String point) {
    if (crashes.test(run, point)) {
      crashed = true;
      failIfCrashed();
    }
  }

  private void failIfCrashed() {
    if (crashed) {
      throw new WritException(ErrorCode.STORE_FAILED, CRASHED);
    }
  }

  List<String> sentWithoutIntent() {
    return sentWithoutIntent;
  }

  private String pay(ThreeWrites.Payment payment, ToolCall call) throws IOException {
    // Noted and not asserted, because the runtime catches whatever a tool throws.
    List<Entry> stored = store.journal().read(call.tenant(), call.run());
    Entry last = stored.get(stored.size() - 1);
    if (!last.type().equals("effect.intent") || !last.step().equals(call.step())) {
      sentWithoutIntent.add(call.step());
    }
    reach(call.run(), "before-write-" + call.step());
    String receipt = writes.pay(payment, call);
    reach(call.run(), "after-write-" + call.step());
    return receipt;
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    entries.forEach(entry -> reach(run.id(), "before-event-" + entry.sequence()));
    live().append(run, entries);
    entries.forEach(entry -> reach(run.id(), "after-event-" + entry.sequence()));
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return live().read(tenant, run);
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return live().find(query);
  }

  private Journal live() {
    failIfCrashed();
    return store.journal();
  }

  @Override
  public Journal journal() {
    return this;
  }

  @Override
  public ArtifactStore artifacts() {
    return store.artifacts();
  }

  @Override
  public void close() {
    store.close();
  }
}
