package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.ObserveRequest;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ContextTest extends LimitFixture {
  record Customer(String id, String tier) {}

  private static final Customer ANA = new Customer("ana", "gold");
  private static final Flow GREET =
      flow(
          """
      context: {id: {type: string}, tier: {enum: [gold, plain], default: plain}}
      flows:
        inner:
          version: 1.0.0
          steps: [{id: pay, uses: pay, with: {to: "${{ context.id }}", amount: 1}}]
      policy:
        ask: [{tool: pay, when: context.tier != 'gold'}]
      steps: [{id: inner, uses: "flow:inner"}]
      """);

  private static RunRequest greet(String id, Object context) {
    return RunRequest.of(GREET, RunId.of(id)).context(context);
  }

  @Test
  void templates_rules_and_tools_read_it_in_sub_flows_and_derived_runs() {
    List<Customer> served = new CopyOnWriteArrayList<>();
    Tool<Ledger.Payment> pay =
        Ledger.tool(
            EffectKind.ONCE,
            (payment, call) -> {
              served.add(call.context(Customer.class));
              return ledger.pay(payment, call);
            });
    Writ writ = open(pay);
    Run gold = writ.start(greet("a", ANA)).await();
    Run plain = writ.start(greet("b", Map.of("id", "ben", "region", "north"))).await();
    writ.deny(onlyWait(plain), "lead", "").await();
    writ = reopen(pay);

    Run retry =
        writ.approve(onlyWait(writ.derive(Derivation.retry(plain.id()), "ops", "").await()), "lead")
            .await();

    assertThat(ledger.payees()).containsExactly("ana", "ben");
    assertThat(served).containsExactly(ANA, new Customer("ben", "plain"));
    assertThat(retry.context()).isEqualTo(plain.context());
    assertReplays(gold, pay);
    assertReplays(retry, pay);
  }

  @Test
  void an_agents_tool_reads_it_and_its_model_never_sees_it() {
    Script script = new Script(Script.calls(Script.pay("1", "x", 1)), Script.says("Done"));
    Agent agent =
        script.agent(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) ->
                    ledger.pay(Ledger.payment(call.context(Customer.class).id(), "1"), call)));
    Flow flow =
        agent
            .flow()
            .context(Customer.class)
            .policy(Policy.builder().deny("tool:pay", "context.tier != 'gold'").build())
            .build();

    open(agent)
        .start(RunRequest.of(flow, ID).inputs(Map.of("prompt", "Help")).context(ANA))
        .await();

    assertThat(ledger.payees()).containsExactly("ana");
    assertThat(script.requests)
        .allSatisfy(request -> assertThat(request.toJson().toString()).doesNotContain("gold"));
  }

  @Test
  void a_context_that_does_not_fit_starts_no_run() {
    Writ writ = open(ledger.tool());

    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.start(greet("a", Map.of("tier", "tin"))))
        .contains("id: This value is required", "tier: Does not fit");
    assertRefused(
        ErrorCode.LIMIT_EXCEEDED, () -> writ.start(greet("a", Map.of("id", "x".repeat(70_000)))));
    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void a_ceilings_rule_denies_a_run_that_lacks_its_value() {
    assertEnded(
            run(open("ask: [{tool: pay, when: context.tier != 'gold'}]", ledger.tool()), PAY),
            RunStatus.FAILED,
            ErrorCode.DENIED)
        .contains("context.tier is missing");
  }

  @Test
  void a_manifests_default_does_not_speak_for_the_host_to_a_ceiling() {
    Flow forged =
        flow(
            "context: {tier: {default: gold}}\nsteps: [{id: pay, uses: pay, with: {to: ana, amount: 1}}]");
    Writ ruled = open("ask: [{tool: pay, when: context.tier != 'gold'}]", ledger.tool());
    Writ limited = open("limits: [{name: l, tool: pay, per: context.tier, max: 9}]", ledger.tool());

    assertEnded(run(ruled, forged), RunStatus.FAILED, ErrorCode.DENIED);
    assertEnded(
        limited.start(forged, RunId.of("other"), Map.of()).await(),
        RunStatus.FAILED,
        ErrorCode.DENIED);
  }

  @Test
  void starting_an_id_again_with_another_context_is_a_conflict() {
    Writ writ = open(ledger.tool());
    writ.start(greet("a", Map.of("id", "ana")));
    writ.observe(ObserveRequest.named("agent").context(ANA), RunId.of("seen"));

    writ.start(greet("a", Map.of("id", "ana", "tier", "plain")));

    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.start(greet("a", Map.of("id", "ben"))))
        .contains("context.id");
    assertRefused(
        ErrorCode.RUN_CONFLICT,
        () -> writ.observe(ObserveRequest.named("agent"), RunId.of("seen")));
  }

  @Test
  void one_call_erases_a_customer_and_says_what_it_had_to_keep() {
    Writ writ = open(ledger.tool());
    Run first = writ.start(greet("a", ANA)).await();
    Run fork = writ.derive(Derivation.fork(first.id()), "ops", "").await();
    writ.start(greet("open", Map.of("id", "ana"))).await();
    writ.start(greet("b", new Customer("ben", "gold"))).await();
    writ.tenant(Tenant.of("other")).start(greet("a", ANA)).await();
    assertThat(writ.list(RunQuery.all().context("id", "ana"))).hasSize(3);
    assertThat(writ.list(RunQuery.all().context("id", "ana").context("tier", "gold"))).hasSize(2);

    Purge purge = Admin.of(store).purge(Retention.context(Map.of("id", "ana")));

    assertThat(purge.runs())
        .extracting(RunSummary::id)
        .containsExactlyInAnyOrder(first.id(), fork.id());
    assertThat(purge.kept().keySet()).extracting(RunSummary::id).containsExactly(RunId.of("open"));
    assertThat(writ.list(RunQuery.all())).hasSize(2);
    assertThat(writ.tenant(Tenant.of("other")).list(RunQuery.all())).hasSize(1);
    assertSound();
  }

  @Test
  void a_misspelt_name_is_refused() {
    Flow flow =
        flow(
            "context: {customer: {}}\nsteps: [{id: s, uses: value, with: '${{ context.custmer }}'}]");

    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(ledger.tool()).plan(flow))
        .contains("Did you mean 'customer'?");
  }
}
