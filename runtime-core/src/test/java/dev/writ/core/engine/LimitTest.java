package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.policy.Secret;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Invocation;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits that deny or ask. */
class LimitTest extends LimitFixture {
  @Test
  void a_sum_is_exact_for_each_key_and_tenant_and_outlives_a_restart() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    assertSucceeded(refund(writ, "ana", 499.7));
    assertSucceeded(refund(writ, "ana", 0.1));
    closeAll();
    writ = open(DAILY.formatted(""), ledger.tool());
    assertSucceeded(refund(writ, "ana", 0.2));

    Run denied = refund(writ, "ana", 0.01);

    assertEnded(denied, RunStatus.FAILED, ErrorCode.DENIED)
        .contains("limit daily", "500 of 500 used", "needs 0.01");
    assertThat(denied.effects().get(0).decision()).isEqualTo("deny");
    assertThat(denied.effects().get(0).failureForModel().orElseThrow().message())
        .contains("limit daily")
        .doesNotContain("used");
    assertSucceeded(refund(writ, "ben", 500));
    assertSucceeded(refund(writ.tenant(Tenant.of("other")), "ana", 500));
    assertThat(writ.usage(ceiling, "daily", "ana").left()).isZero();
    assertThat(writ.usage(ceiling, "daily", "eve").left()).isEqualTo("500");
    assertThat(ledger.rows).hasSize(5);
    assertReplays(denied, ledger.tool());
    assertSound();
  }

  @Test
  void the_window_slides() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    refund(writ, "ana", 300);
    clock.advance(Duration.ofHours(12));
    refund(writ, "ana", 200);
    clock.advance(Duration.ofHours(12).minusMillis(1));
    assertEnded(refund(writ, "ana", 1), RunStatus.FAILED, ErrorCode.DENIED);

    clock.advance(Duration.ofMillis(1));

    assertEnded(refund(writ, "ana", 301), RunStatus.FAILED, ErrorCode.DENIED);
    assertSucceeded(refund(writ, "ana", 300));
  }

  @Test
  void a_rival_that_takes_the_room_after_it_was_read_wins() {
    FaultyStore slow = new FaultyStore(store);
    Writ rival = open(ONE, ledger.tool());
    Writ writ = open(builder -> builder.store(slow).policy(ceiling).register(ledger.tool()));
    AtomicBoolean raced = new AtomicBoolean();
    slow.afterMeasuring =
        () -> {
          if (!raced.getAndSet(true)) {
            assertSucceeded(refund(rival, "ana", 1));
          }
        };

    Run loser = refund(writ, "ana", 2);

    assertEnded(loser, RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(types(loser)).doesNotContain("effect.intent");
    assertThat(ledger.rows).extracting(Ledger.Payment::amount).containsExactly(BigDecimal.ONE);
  }

  @Test
  void competing_runs_and_parallel_calls_fill_a_limit_exactly() {
    Writ writ = open("limits: [{name: some, tool: pay, max: 70}]", ledger.tool());
    Flow many =
        flow(
            """
        concurrency: 5
        steps:
          - id: pay
            foreach: {items: [1, 2, 3, 4, 5], maxItems: 5}
            onFailure: continue
            uses: pay
            with: {to: ana, amount: "${{ item }}"}
        """);

    List<Run> runs =
        IntStream.range(0, 40)
            .mapToObj(i -> writ.start(many, RunId.of("m" + i), Map.of()))
            .toList();
    runs.forEach(Run::await);

    assertThat(ledger.rows).hasSize(70);
    assertThat(used(writ, "some")).isEqualTo("70");
    assertSound();
  }

  @Test
  void calls_made_together_count_each_other() {
    Tool<Ledger.Payment> pay = ledger.tool();
    Step<JsonValue> all =
        work(
            (input, context) ->
                context
                    .callAll(
                        IntStream.range(0, 4)
                            .mapToObj(i -> Invocation.of("pay", Ledger.payment("p" + i, "1")))
                            .toList())
                    .stream()
                    .map(Effect::decision)
                    .toList(),
            pay);
    Flow flow =
        flow(
            "concurrency: 4\nsteps: [{id: work, uses: work}]\noutputs: {result: '${{ steps.work.output }}'}");

    Run run = run(open("limits: [{name: two, tool: pay, max: 2}]", all), flow);

    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.from(List.of("allow", "allow", "deny", "deny")));
    assertReplays(run, all);
  }

  @Test
  void a_write_in_doubt_counts_until_it_is_found_not_applied() {
    AtomicBoolean lose = new AtomicBoolean(true);
    Writ writ =
        open(
            ONE,
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  if (lose.getAndSet(false)) {
                    throw new IOException("Reset");
                  }
                  return ledger.pay(payment, call);
                }));
    Run unsure = refund(writ, "ana", 1);
    assertEnded(refund(writ, "ben", 1), RunStatus.FAILED, ErrorCode.DENIED);
    writ.cancel(unsure.id(), "ops", "").await();
    assertThat(used(writ, "one")).isEqualTo("1");

    writ.reconcile(onlyWait(unsure), Reconciliation.notApplied(), "ops", "");

    assertThat(used(writ, "one")).isEqualTo("0");
    assertSucceeded(refund(writ, "ben", 1));
    assertSound();
  }

  @Test
  void a_failed_write_is_given_back_only_if_it_changed_nothing() {
    Writ writ =
        open(
            "limits: [{name: one, tool: pay, per: context.customer, max: 1}]",
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  throw payment.amount().intValue() == 1
                      ? ToolException.notApplied("No")
                      : ToolException.failed("Half");
                }));

    refund(writ, "ana", 1);
    refund(writ, "ben", 2);

    assertThat(List.of(used(writ, "one", "ana"), used(writ, "one", "ben")))
        .containsExactly("0", "1");
  }

  @Test
  void a_keyed_write_that_is_sent_again_counts_once_and_is_not_stopped_by_itself() {
    AtomicInteger sent = new AtomicInteger();
    Writ writ =
        open(
            ONE,
            Ledger.tool(
                EffectKind.KEYED,
                (payment, call) -> {
                  if (sent.incrementAndGet() < 3) {
                    throw new IOException("Reset");
                  }
                  return ledger.pay(payment, call);
                }));

    assertSucceeded(refund(writ, "ana", 1));

    assertThat(used(writ, "one")).isEqualTo("1");
    assertSound();
  }

  @Test
  void a_retry_that_meets_its_own_earlier_write_is_not_denied() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Tool<Ledger.Payment> pay = ledger.tool();
    Writ writ =
        open(
            ONE,
            work(
                (input, context) -> {
                  JsonValue receipt = context.call(pay, Ledger.payment("ana", "1"));
                  if (broken.getAndSet(false)) {
                    throw new IllegalStateException();
                  }
                  return receipt;
                },
                pay));
    run(writ, WORK);

    assertSucceeded(writ.derive(Derivation.retry(ID), "ops", "").await());

    assertThat(ledger.rows).hasSize(1);
    assertThat(used(writ, "one")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'key': 'a', 'euros': -1}",
        "{'key': 'a'}",
        "{'key': 'a', 'euros': '5'}",
        "{'key': 'a', 'euros': null}",
        "{'key': 'a', 'euros': 1e50}",
        "{'euros': 1}",
        "{'key': null, 'euros': 1}",
        "{'key': ' ', 'euros': 1}",
        "{'key': ['a'], 'euros': 1}"
      })
  void an_amount_or_key_that_cannot_be_read_denies(String input) {
    Tool<JsonValue> any = Tool.once("any", JsonValue.class, (JsonValue given) -> given);
    Writ writ =
        open(
            "limits: [{name: l, tool: any, sum: input.euros, per: input.key, max: 500, over: ask}]",
            any);

    Run run = run(writ, flow("steps: [{id: s, uses: any, with: " + input + "}]"));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("limit l", "input.");
    assertReplays(run, any);
  }

  @Test
  void other_spellings_of_one_key_count_together() {
    Writ writ =
        open("limits: [{name: one, tool: pay, per: context.customer, max: 1}]", ledger.tool());
    refund(writ, "Ren\u00e9", 1);
    writ.start(request("", 1).context(Map.of("customer", 17))).await();

    assertEnded(refund(writ, "Rene\u0301", 1), RunStatus.FAILED, ErrorCode.DENIED);
    assertEnded(refund(writ, "17", 1), RunStatus.FAILED, ErrorCode.DENIED);
  }

  @Test
  void a_limit_is_checked_before_a_person_is_asked_and_again_at_dispatch() {
    Writ writ = open(DAILY.formatted("") + "\nask: [tool:pay]", ledger.tool());
    Run first = refund(writ, "ana", 300);
    Run second = refund(writ, "ana", 300);

    assertSucceeded(writ.approve(onlyWait(first), "lead").await());

    assertEnded(writ.approve(onlyWait(second), "lead").await(), RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(types(refund(writ, "ana", 300))).doesNotContain("approval.requested");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void only_an_approval_that_was_about_the_limit_lifts_it() {
    Writ writ =
        open(
            DAILY.formatted(", over: ask, role: finance, because: Past the daily amount.")
                + "\nask: [tool:pay]",
            ledger.tool());
    Run first = refund(writ, "ana", 300);
    Run second = refund(writ, "ana", 300);
    writ.approve(onlyWait(first), "lead").await();

    second = writ.approve(onlyWait(second), Approver.of("fay", "finance"), "").await();

    assertThat(waitOf(second, Wait.Kind.APPROVAL).reason())
        .contains("Past the daily amount.", "300 of 500 used");
    second = writ.approve(onlyWait(second), Approver.of("fay", "finance"), "").await();
    assertSucceeded(second);
    assertThat(used(writ, "daily", "ana")).isEqualTo("600");
    assertThat(writ.usage(ceiling, "daily", "ana").left()).isZero();
    assertReplays(second, ledger.tool());
  }

  @Test
  void a_purge_resets_nothing_and_leaves_no_readable_key() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    Run run = refund(writ, "ana-maria", 500);

    assertThat(Admin.of(store).purge(Retention.context(Map.of("customer", "ana-maria"))).runs())
        .hasSize(1);

    assertEnded(refund(writ, "ana-maria", 1), RunStatus.FAILED, ErrorCode.DENIED);
    Entry tombstone = store.journal().read(Tenant.DEFAULT, run.id()).get(0);
    assertThat(tombstone.reservations()).hasSize(1);
    assertThat(tombstone.body() + tombstone.reservations()).doesNotContain("ana-maria");
  }

  @Test
  void a_limit_and_a_context_outlive_encryption_a_purge_and_a_change_of_key() {
    StoreKey first = newKey();
    StoreKey second = newKey();
    refund(open(DAILY.formatted(""), ledger.tool()), "ana", 200);
    closeAll();
    Encryption.enable(store, first);
    Store sealed = Encryption.open(store, first);
    refund(
        open(builder -> builder.store(sealed).policy(ceiling).register(ledger.tool())), "ana", 300);
    closeAll();
    assertThat(Admin.of(sealed).purge(Retention.context(Map.of("customer", "ana"))).runs())
        .hasSize(2);
    Encryption.rotate(store, first, second);
    Store rotated = Encryption.open(store, second);

    Writ writ = open(builder -> builder.store(rotated).policy(ceiling).register(ledger.tool()));

    assertEnded(refund(writ, "ana", 1), RunStatus.FAILED, ErrorCode.DENIED).contains("500 of 500");
    assertThat(store.journal().read(Tenant.DEFAULT, RunId.of("refund-1")).get(0).reservations())
        .singleElement()
        .asString()
        .doesNotContain("sha256:");
    assertThat(Admin.of(rotated).check().damage()).isEmpty();
  }

  @Test
  void a_counter_is_reserved_by_estimate_and_settled_by_what_was_used() {
    Script script = new Script(Script.says("Done"));
    Agent agent = script.agent();
    Writ writ =
        open(
            "limits: [{name: tokens, counter: tokens, max: 1000000}, {name: calls, tool: 'model:*', max: 2}]",
            agent);

    writ.start(agent, RunId.of("a"), "Hi").await();
    writ.start(agent, RunId.of("b"), "Hi").await();

    assertThat(used(writ, "tokens")).isEqualTo("220");
    assertEnded(writ.start(agent, RunId.of("c"), "Hi").await(), RunStatus.FAILED, ErrorCode.DENIED)
        .contains("limit calls");
    assertSound();
  }

  @Test
  void a_limit_on_money_refuses_a_model_that_has_no_price() {
    Agent agent = new Script(Script.says("Done")).agent();
    Writ writ = open("limits: [{name: spend, counter: money, max: 200}]", agent);

    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.start(agent, ID, "Hi")).contains("no price");
  }

  @Test
  void a_manifest_shares_a_ceilings_limit_by_name_and_cannot_loosen_it() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    Flow generous =
        flow(
            """
        context: {customer: {type: string}}
        policy:
          limits: [{name: daily, tool: pay, sum: "0", per: context.customer, within: 1m, max: 9000}]
        steps: [{id: pay, uses: pay, with: {to: ana, amount: 300}}]
        """);
    Function<String, Run> start =
        id ->
            writ.start(RunRequest.of(generous, RunId.of(id)).context(Map.of("customer", "ana")))
                .await();

    assertSucceeded(start.apply("a"));

    assertThat(used(writ, "daily", "ana")).isEqualTo("300");
    assertEnded(start.apply("b"), RunStatus.FAILED, ErrorCode.DENIED);
  }

  @Test
  void a_ceilings_misspelt_counter_is_refused_and_its_misspelt_tool_is_logged() {
    assertRefused(
        ErrorCode.INVALID_POLICY,
        () -> open("limits: [{name: a, counter: mony, max: 0}]", ledger.tool()));

    open("limits: [{name: a, tool: pays, max: 0}]", ledger.tool());

    assertThat(log.text()).contains("'pays', which is not registered. Did you mean 'pay'?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ask: [{tool: pay, when: input.amout > 1}]",
        "deny: [{tool: pay, when: '(input.amout ?? 0) > 1'}]",
        "limits: [{name: a, tool: pay, when: input.amout > 1, max: 1}]"
      })
  void a_condition_that_reads_an_argument_which_the_tool_lacks_is_refused(String policy) {
    assertRefused(ErrorCode.INVALID_POLICY, () -> open(policy, ledger.tool()));
    assertRefused(
        ErrorCode.INVALID_MANIFEST,
        () ->
            open(ledger.tool())
                .plan(
                    flow(
                        "policy: {%s}\nsteps: [{id: a, uses: pay, with: {to: ana, amount: 1}}]"
                            .formatted(policy))));
  }

  @Test
  void check_finds_a_reservation_that_its_event_does_not_make() {
    Run run = refund(open(ONE, ledger.tool()), "ana", 1);
    closeAll();
    Journal journal = store.journal();

    journal.rewrite(
        Tenant.DEFAULT,
        run.id(),
        journal.read(Tenant.DEFAULT, run.id()).stream()
            .map(entry -> entry.reservations(List.of()))
            .toList());

    assertThat(Admin.of(store).check().damage())
        .singleElement()
        .asString()
        .contains("reservations");
  }

  private static StoreKey newKey() {
    String text = StoreKey.generate();
    return StoreKey.of(Secret.env("KEY"), reference -> Optional.of(text));
  }
}
