package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChildRunTest extends EngineFixture {
  record Paid(int row) {}

  private final Tool<Ledger.Payment> pay =
      ledger.tool().askWhen(payment -> payment.amount().intValue() > 100);

  /** Released whenever the parent finishes or a child has reported. */
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

  private static Step<JsonValue> paying(int... amounts) {
    return work(
        (input, context) ->
            IntStream.of(amounts)
                .mapToObj(amount -> context.start(PAY, Map.of("amount", amount)))
                .toList()
                .stream()
                .map(child -> context.await(child, Paid.class).row())
                .sorted()
                .toList());
  }

  private Writ hearing(Store from, Component... components) {
    return open(
        builder ->
            builder
                .store(from)
                .register(components)
                .listener(event -> heard.add(event.run() + " " + event.type())));
  }

  private Run once(Writ writ, RunId run, String type) throws InterruptedException {
    while (!heard.take().equals(run + " " + type)) {
      // An earlier event.
    }
    return writ.run(run).await();
  }

  @Test
  void awaiting_a_parent_waits_for_children_that_are_at_work() {
    Step<JsonValue> step = paying(IntStream.rangeClosed(1, 40).toArray());
    Writ writ =
        open(builder -> builder.register(step, pay).limits(Limits.defaults().concurrency(4)));
    Run run = writ.start(RunRequest.of(WORK, ID).context(Map.of("customer", "ana"))).await();

    assertThat(run.result(int[].class)).isEqualTo(IntStream.rangeClosed(1, 40).toArray());
    assertThat(writ.list(RunQuery.all().parent(ID).context("customer", "ana")))
        .extracting(RunSummary::id)
        .containsExactlyInAnyOrderElementsOf(run.children());
    assertThat(writ.run(run.children().get(0)).parent()).contains(ID);
    assertReplays(run, step);
  }

  @Test
  void a_parent_waits_over_a_restart_for_a_child_that_waits_for_a_person() throws Exception {
    Run parent = run(open(paying(500), pay), WORK);
    assertThat(parent.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.CHILD);
    closeAll();

    Writ writ = hearing(store, paying(500), pay);
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.signal(onlyWait(parent), "forged", "eve", ""));
    writ.approve(parent.children().get(0).value(), "ada");
    assertSucceeded(once(writ, ID, "run.succeeded"));
    assertThat(ledger.rows).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"run.succeeded", "child.ended", "run.reported"})
  void a_crash_while_a_child_reports_only_delays_its_parent(String event) throws Exception {
    RunId child = run(open(paying(500), pay), WORK).children().get(0);
    closeAll();
    FaultyStore faulty = new FaultyStore(store);
    CountDownLatch crashed = new CountDownLatch(1);
    faulty.failsAfter =
        FaultyStore.first(event)
            .and(
                entries -> {
                  faulty.crash();
                  crashed.countDown();
                  return true;
                });
    open(builder -> builder.store(faulty).register(paying(500), pay)).approve(child.value(), "ada");
    crashed.await();

    Writ writ = reopen(paying(500), pay);
    writ.awaitRecovery();
    assertThat(types(writ.run(child).await())).endsWith("run.succeeded", "run.reported");
    assertSucceeded(writ.run(ID).await());
    assertThat(ledger.rows).hasSize(1);
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @Test
  void cancelling_reaches_children_and_theirs() throws Exception {
    Flow middle = flow("steps: [{id: work, uses: work}]");
    Step<JsonValue> top =
        Step.of(
            "top",
            JsonValue.class,
            (input, context) -> context.await(context.start(middle, Map.of()), JsonValue.class));
    Writ writ = hearing(store, top, paying(500), pay);
    RunId child = run(writ, flow("steps: [{id: top, uses: top}]")).children().get(0);
    RunId grandchild = writ.run(child).children().get(0);
    String approval = onlyWait(writ.run(grandchild));

    writ.cancel(ID, "ada", "");
    assertEnded(once(writ, grandchild, "run.cancelled"), RunStatus.CANCELLED, ErrorCode.CANCELLED)
        .contains(child.value());
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(approval, "ada"));
  }

  @Test
  void a_child_is_bound_by_its_parents_policy_and_its_failure_is_its_parents() {
    Run run =
        run(
            open(paying(5), pay),
            flow(
                """
        policy: {deny: [{tool: "p*"}]}
        steps: [{id: work, uses: work}, {id: own, needs: [work], uses: pay, with: {to: bo, amount: 1}}]
        """));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains(run.children().get(0).value());
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_ceiling_does_not_trust_what_a_parent_gives_its_child() {
    Flow child =
        flow(
            """
        inputs: {to: {type: string}}
        steps: [{id: pay, uses: pay, with: {to: "${{ inputs.to }}", amount: 1}}]
        """);
    Step<JsonValue> step =
        work(
            (input, context) ->
                context.await(context.start(child, Map.of("to", "eve")), JsonValue.class));
    Writ writ =
        open(
            builder ->
                builder
                    .register(step, pay)
                    .policy(
                        Policy.parse(
                            """
        trust: {payees: [inputs.to]}
        deny: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
        """)));

    assertEnded(run(writ, WORK), RunStatus.FAILED, ErrorCode.DENIED);
    assertSucceeded(writ.start(child, RunId.of("direct"), Map.of("to", "ana")).await());
  }

  @Test
  void a_retry_of_the_parent_gets_the_same_children() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Tool<String> check =
        Tool.read(
            "check",
            String.class,
            text -> {
              if (broken.getAndSet(false)) {
                throw ToolException.notApplied("Not yet.");
              }
              return text;
            });
    Step<JsonValue> step =
        work(
            (input, context) -> {
              Paid paid = context.await(context.start(PAY, Map.of()), Paid.class);
              context.call(check, "x");
              return paid.row();
            },
            check);
    Writ writ = open(step, pay);
    assertEnded(run(writ, WORK), RunStatus.FAILED, ErrorCode.TOOL_FAILED);

    assertThat(writ.derive(Derivation.retry(ID), "ada", "").await().result(Integer.class))
        .isEqualTo(1);
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void bad_inputs_and_endless_nesting_fail_the_call_and_a_dry_run_starts_no_child() {
    Writ writ =
        open(
            work((input, context) -> context.await(context.start(WORK, Map.of()), JsonValue.class)),
            Step.of(
                "bad",
                JsonValue.class,
                (input, context) -> context.start(PAY, Map.of("amount", "much"))),
            pay);

    Run bad = writ.start(flow("steps: [{id: a, uses: bad}]"), RunId.of("bad"), Map.of()).await();
    assertEnded(bad, RunStatus.FAILED, ErrorCode.INVALID_INPUT);
    assertThat(bad.children()).isEmpty();
    assertSucceeded(writ.start(RunRequest.of(WORK, RunId.of("dry")).mode(RunMode.DRY_RUN)).await());
    assertThat(writ.list(RunQuery.all())).hasSize(2);
    assertEnded(run(writ, WORK), RunStatus.FAILED, ErrorCode.LIMIT_EXCEEDED);
  }

  @Test
  void a_finished_child_is_not_purged_while_its_parent_may_await_it() {
    Writ writ = open(paying(500, 5), pay);
    RunId quick = run(writ, WORK).children().get(1);
    assertSucceeded(writ.run(quick).await());

    assertThat(Admin.of(store).purge(Retention.runs(quick)).runs()).isEmpty();
  }
}
