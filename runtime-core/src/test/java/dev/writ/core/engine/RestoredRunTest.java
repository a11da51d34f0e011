package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A run in a copy of a store may have gone on in the original, so its {@code once} writes are held.
 */
class RestoredRunTest extends EngineFixture {
  private static final Flow TWO_PAYMENTS =
      flow(
          """
      steps:
        - {id: go, uses: signal}
        - {id: a, needs: [go], uses: pay, with: first}
        - {id: b, needs: [a], uses: pay, with: second}
      """);

  private final Map<String, String> bank = new ConcurrentHashMap<>();
  private final List<String> paid = new CopyOnWriteArrayList<>();
  private final Store backup = Store.inMemory();
  private volatile String refused = "";

  private final Tool<String> pay =
      Tool.once(
          "pay",
          String.class,
          (what, call) -> {
            if (what.equals(refused)) {
              throw ToolException.notApplied("Refused");
            }
            bank.put(call.idempotencyKey(), what);
            paid.add(what);
            return what;
          });

  private final Tool<String> payWithHook =
      pay.lookUp(
          (what, call) ->
              Optional.of(
                  bank.containsKey(call.idempotencyKey())
                      ? Reconciliation.applied(what)
                      : Reconciliation.notApplied()));

  /** Backs up a run that waits, lets the original go on, and returns a runtime on the backup. */
  private Writ restoreAfterOriginalWentOn(Tool<String> tool, String refusedInOriginal) {
    Writ original = open(tool);
    run(original, TWO_PAYMENTS);
    Admin.of(store).copyTo(backup);
    refused = refusedInOriginal;
    original.signal(ID.value(), 1, "ana", "").await();
    refused = "";
    return restored(tool);
  }

  private Writ restored(Tool<String> tool) {
    closeAll();
    return open(builder -> builder.store(backup).register(tool));
  }

  @Test
  void a_hook_settles_what_the_original_paid_and_the_rest_is_paid_after_the_settle_time() {
    Writ writ = restoreAfterOriginalWentOn(payWithHook, "second");

    Run run = writ.signal(ID.value(), 1, "ana", "").await();
    assertThat(run.doubts()).extracting(Wait::step).containsExactly("b");
    assertThat(paid).containsExactly("first");
    clock.advance(Duration.ofMinutes(10));
    run = run.await();

    assertSucceeded(run);
    assertThat(paid).containsExactly("first", "second");
    assertThat(run.spent().get("toolCalls")).isEqualByComparingTo("2");
    assertThat(run.caveats()).singleElement().asString().contains("from a copy");
    assertReplays(run, payWithHook);
  }

  @Test
  void the_settle_time_counts_from_when_the_copy_was_opened() {
    Writ writ = restoreAfterOriginalWentOn(payWithHook, "first");
    clock.advance(Duration.ofMinutes(10));

    assertSucceeded(writ.signal(ID.value(), 1, "ana", "").await());
    assertThat(paid).containsExactly("first", "second");
  }

  @Test
  void without_a_hook_each_write_waits_for_a_person_through_restarts() {
    restoreAfterOriginalWentOn(pay, "second").signal(ID.value(), 1, "ana", "").await();
    Writ writ = restored(pay);

    Run run = writ.run(ID).await();
    assertThat(run.doubts().get(0).reason()).contains("restored from a copy");
    run = writ.reconcile(onlyWait(run), Reconciliation.applied("first"), "ops", "").await();
    run = writ.reconcile(onlyWait(run), Reconciliation.notApplied(), "ops", "").await();

    assertSucceeded(run);
    assertThat(paid).containsExactly("first", "second");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a_release_lets_the_run_go_on_and_leaves_a_caveat(boolean early) {
    Writ writ = restoreAfterOriginalWentOn(pay, "first");
    if (early) {
      writ.release(ID, "ops", "Nothing on the statement.");
    }
    writ.signal(ID.value(), 1, "ana", "").await();

    writ.release(ID, "ops", "Nothing on the statement.");
    Run run = writ.release(ID, "ops", "Nothing on the statement.").await();

    assertSucceeded(run);
    assertThat(paid).containsExactly("first", "second");
    assertThat(types(run)).containsOnlyOnce("run.released");
    assertThat(run.caveats()).singleElement().asString().contains("from a copy");
    assertReplays(run, pay);
  }

  @Test
  void a_release_does_not_settle_a_write_that_was_really_sent() {
    Tool<String> losing =
        Tool.once(
            "pay",
            String.class,
            what -> {
              throw new IOException("reset");
            });
    Writ original = open(losing);
    run(original, TWO_PAYMENTS);
    original.signal(ID.value(), 1, "ana", "").await();
    Admin.of(store).copyTo(backup);

    assertThat(restored(pay).release(ID, "ops", "").await().doubts()).hasSize(1);
    assertThat(paid).isEmpty();
  }

  @Test
  void a_retry_of_a_restored_run_is_held_too_and_a_new_run_is_not() {
    refused = "second";
    Writ original = open(pay);
    run(original, TWO_PAYMENTS);
    original.signal(ID.value(), 1, "ana", "").await();
    Admin.of(store).copyTo(backup);
    refused = "";
    assertSucceeded(original.derive(Derivation.retry(ID), "ops", "").await());
    Writ writ = restored(pay);

    assertThat(writ.derive(Derivation.retry(ID), "ops", "").await().doubts()).hasSize(1);
    assertThat(paid).containsExactly("first", "second");

    writ.start(TWO_PAYMENTS, RunId.of("r2"), Map.of()).await();
    assertSucceeded(restored(pay).signal("r2", 1, "ana", "").await());
  }

  /**
   * The step waits, and then runs the code. Returns the restored run after the original has
   * finished.
   */
  private Run inOriginalAndCopy(AtomicReference<Writ> writ, Step<JsonValue> step) {
    Flow flow = flow("steps: [{id: go, uses: signal}, {id: work, needs: [go], uses: work}]");
    writ.set(open(step));
    run(writ.get(), flow);
    Admin.of(store).copyTo(backup);
    assertSucceeded(writ.get().signal(ID.value(), 1, "ana", "").await());
    closeAll();
    writ.set(open(builder -> builder.store(backup).register(step)));
    return writ.get().signal(ID.value(), 1, "ana", "").await();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_keyed_write_is_held_only_if_its_key_may_differ_from_the_originals(boolean draws) {
    Tool<String> keyed =
        Tool.keyed("keyed", String.class, (what, call) -> bank.put(call.idempotencyKey(), what));
    AtomicReference<Writ> writ = new AtomicReference<>();

    Run run =
        inOriginalAndCopy(
            writ,
            work(
                (input, context) -> context.call(keyed, draws ? context.uuid().toString() : "same"),
                keyed));

    assertThat(bank).hasSize(1);
    assertThat(run.doubts()).hasSize(draws ? 1 : 0);
    assertSucceeded(writ.get().release(ID, "ops", "").await());
    assertThat(bank).hasSize(draws ? 2 : 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_run_that_a_held_run_starts_is_held_too(boolean fromTool) {
    AtomicReference<Writ> writ = new AtomicReference<>();
    Flow child = flow("steps: [{id: a, uses: pay, with: first}]");
    Supplier<Integer> start =
        () -> writ.get().start(child, RunId.of("child"), Map.of()).await().doubts().size();
    Tool<String> delegate = Tool.keyed("delegate", String.class, (what, call) -> start.get());

    inOriginalAndCopy(
        writ,
        work(
            (input, context) -> fromTool ? context.call(delegate, "x") : start.get(),
            delegate,
            pay));

    assertThat(paid).containsExactly("first");
    assertThat(writ.get().run(RunId.of("child")).doubts()).hasSize(1);
  }

  @Test
  void a_restored_run_that_is_cancelled_says_that_its_original_may_have_gone_on() {
    Run run = restoreAfterOriginalWentOn(pay, "").cancel(ID, "ops", "").await();

    assertThat(run.caveats()).anyMatch(caveat -> caveat.contains("from a copy"));
  }
}
