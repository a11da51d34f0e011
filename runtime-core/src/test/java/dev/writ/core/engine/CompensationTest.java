package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompensationTest extends RecoveryFixture {
  private List<String> undone() {
    return world.stream().filter(line -> line.startsWith("undo")).toList();
  }

  @Test
  void inverses_run_in_reverse_order_go_on_past_a_failure_and_can_be_run_again() {
    Writ writ = open(tools);
    run(writ, flow(ORDER));
    assertThat(actions(writ.preview(Derivation.compensate(ID))))
        .containsExactly("compensate ship", "compensate pay", "skip mail");
    broken.add("parcel");

    Run first = derive(writ, Derivation.compensate(ID));
    assertEnded(first, RunStatus.FAILED, ErrorCode.TOOL_FAILED).contains("undo:ship");
    assertThat(undone()).containsExactly("undo row 1 to ana");
    assertBlocked(writ, Derivation.retry(first.id()), "Compensate run r1 again");
    broken.clear();

    assertSucceeded(derive(writ, Derivation.compensate(ID)));
    assertThat(undone()).containsExactly("undo row 1 to ana", "undo parcel");
    assertBlocked(writ, Derivation.compensate(ID), "Nothing is left");
    assertReplays(first, tools);
  }

  @Test
  void steps_that_share_one_write_by_a_business_key_owe_one_inverse() {
    tools[0] = pay.businessKey(Ledger.Payment::to);
    Writ writ = open(tools);
    failedRun(
        writ,
        """
        steps:
          - {id: all, foreach: {items: [ana, ana], maxItems: 2}, uses: pay, with: {to: "${{ item }}", amount: 1}, compensate: {uses: undo, with: "row ${{ output.row }}"}}
          - {id: ship, needs: [all], uses: ship, with: Oslo}
        """,
        "Oslo");

    assertThat(actions(writ.preview(Derivation.compensate(ID))))
        .containsExactly("compensate all[0]");
    derive(writ, Derivation.compensate(derive(writ, Derivation.retry(ID)).id()));
    assertThat(undone()).containsExactly("undo row 1");
  }

  @Test
  void a_step_that_wrote_in_a_run_and_again_in_its_retry_owes_both_inverses() {
    AtomicInteger price = new AtomicInteger();
    Writ writ =
        open(
            builder ->
                builder
                    .register(tools)
                    .register(
                        Tool.read("quote", JsonValue.class, input -> price.incrementAndGet())));
    failedRun(
        writ,
        ORDER.replace("uses: stock", "uses: quote").replace("inputs.amount", "steps.stock.output"),
        "Oslo");
    Run retry =
        writ.approve(onlyWait(derive(writ, Derivation.retry(ID).from("stock"))), "lead").await();

    assertSucceeded(derive(writ, Derivation.compensate(retry.id())));
    assertThat(undone()).containsExactly("undo parcel", "undo row 2 to ana", "undo row 1 to ana");
  }

  @Test
  void an_inverse_that_stopped_halfway_blocks_a_retry_and_asks_before_it_goes_again() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    broken.add("halfway row 1 to ana");
    derive(writ, Derivation.compensate(ID));
    broken.clear();

    assertBlocked(writ, Derivation.retry(ID), "stopped halfway");
    assertSucceeded(
        writ.approve(onlyWait(derive(writ, Derivation.compensate(ID))), "lead").await());
    assertSucceeded(derive(writ, Derivation.retry(ID)));
  }

  @Test
  void a_listener_may_call_back_while_a_run_starts_its_own_compensation() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    writ.set(
        open(
            builder ->
                builder
                    .register(tools)
                    .listener(
                        event -> {
                          if (!event.run().equals(ID)) {
                            writ.get().resume(ID);
                          }
                        })));

    Run source = failedRun(writ.get(), "onFailure: compensate\n" + ORDER, "Oslo");

    assertSucceeded(writ.get().run(source.ownCompensation().orElseThrow()).await());
    assertThat(source.supersededBy()).isEmpty();
    assertThat(types(writ.get().run(ID))).containsOnlyOnce("run.failed", "run.claimed");
  }

  @Test
  void a_compensated_write_is_made_again_under_a_new_key() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    derive(writ, Derivation.compensate(ID));

    Run retry = derive(writ, Derivation.retry(ID));

    assertThat(retry.outputs().get("row").asLong()).isEqualTo(2);
    assertThat(ledger.keys).hasSize(2).doesNotHaveDuplicates();
    derive(writ, Derivation.compensate(retry.id()));
    assertThat(undone()).containsExactly("undo row 1 to ana", "undo parcel", "undo row 2 to ana");
  }

  @Test
  void a_successor_compensates_what_its_source_did_even_if_it_never_got_there() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    broken.add("cups");
    Run retry = derive(writ, Derivation.retry(ID).from("stock"));

    assertSucceeded(derive(writ, Derivation.compensate(retry.id())));
    assertThat(undone()).containsExactly("undo row 1 to ana");
  }

  @Test
  void an_inverse_passes_the_gate_under_its_sub_flows_rules_and_its_data_is_no_template() {
    Writ writ = open(tools);
    writ.start(
            flow(
                """
        inputs: {city: {}}
        flows:
          send:
            version: 1.0.0
            inputs: {city: {}}
            policy: {ask: ['tool:undo']}
            steps: [{id: ship, uses: ship, with: "${{ inputs.city }}", compensate: {uses: undo, with: "${{ input }}"}}]
        steps: [{id: send, uses: "flow:send", with: {city: "${{ inputs.city }}"}}]
        """),
            ID,
            Map.of("city", "${{ 1 }}"))
        .await();

    Run waiting = derive(writ, Derivation.compensate(ID));
    assertBlocked(writ, Derivation.compensate(ID), "has not finished");
    Run run = reopen(tools).approve(onlyWait(waiting), "lead").await();

    assertThat(undone()).containsExactly("undo ${{ 1 }}");
    assertReplays(run, tools);
  }

  @ParameterizedTest
  @ValueSource(strings = {"never", "run.claimed", "undo:pay", "run.failed"})
  void a_flow_compensates_itself_once_on_failure_wherever_the_host_crashes(String point) {
    FaultyStore faulty = new FaultyStore(store);
    faulty.failsAfter =
        entries ->
            entries.stream()
                    .anyMatch(entry -> entry.type().equals(point) || entry.step().equals(point))
                && faulty.crash();
    broken.add("Oslo");
    Writ first = open(builder -> builder.store(faulty).register(tools));
    WritException crash =
        catchThrowableOfType(
            WritException.class,
            () ->
                first
                    .run(run(first, flow("onFailure: compensate\n" + ORDER)).successors().get(0))
                    .await());
    assertThat(crash == null).isEqualTo(point.equals("never"));
    Writ writ = reopen(tools);

    Run source = writ.run(ID).await();
    Run run = writ.run(source.successors().get(0)).await();
    for (Wait doubt : run.doubts()) {
      run =
          writ.reconcile(
                  doubt.id(),
                  undone().isEmpty() ? Reconciliation.notApplied() : Reconciliation.applied(true),
                  "ops",
                  "")
              .await();
    }

    assertEnded(source, RunStatus.FAILED, ErrorCode.TOOL_FAILED);
    assertSucceeded(run);
    assertThat(writ.list(RunQuery.all())).hasSize(2);
    assertThat(undone()).containsExactly("undo row 1 to ana");
    assertReplays(source, tools);
  }
}
