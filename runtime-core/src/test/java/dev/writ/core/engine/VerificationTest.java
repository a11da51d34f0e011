package dev.writ.core.engine;

import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.verify.Arbiter;
import dev.writ.verify.Rule;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerificationTest extends EngineFixture {
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final Component rules =
      registry ->
          Stream.of(
                  rule("yes", Vote.pass()),
                  rule("yes2", Vote.pass()),
                  rule("nay", Vote.fail("It is wrong.")),
                  rule("hmm", Vote.escalate("It is odd.")),
                  rule("luck", Vote.pass()).randomness(Rule.Randomness.SAMPLED),
                  rule("dear", Vote.pass()).cost(10),
                  rule("early", Vote.fail("Not now.")).phase(Verification.Phase.BEFORE),
                  Rule.of(
                      "boom",
                      subject -> {
                        throw new AssertionError("bang");
                      }),
                  ledger.tool())
              .forEach(part -> part.addTo(registry));

  private Rule rule(String id, Vote vote) {
    return Rule.of(
        id,
        subject -> {
          asked.add(id);
          return vote;
        });
  }

  private static Flow paying(String verification, String verify) {
    return flow(
        "verification: {%s}\nsteps: [{id: pay, uses: pay, with: {to: ana, amount: 5}, verify: [%s]}]"
            .formatted(verification, verify));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                     | yes, yes2      | succeeded | yes yes2
      ''                                     | nay, yes       | failed    | nay yes
      ''                                     | hmm, nay       | failed    | hmm nay
      ''                                     | yes, hmm       | waiting   | yes hmm
      ''                                     | boom           | failed    | ''
      arbiter: quorum                        | yes, yes2, nay | succeeded | yes yes2 nay
      arbiter: quorum                        | yes, nay       | failed    | yes nay
      arbiter: quorum                        | yes, hmm, nay  | waiting   | yes hmm nay
      arbiter: quorum                        | baseline, yes, nay | succeeded | yes nay
      'arbiter: quorum, quorum: 1'           | yes, nay       | succeeded | yes nay
      'arbiter: quorum, quorum: 3'           | yes, yes2, nay | failed    | yes yes2 nay
          'arbiter: quorum, quorum: 2, verify: [baseline]' | yes, nay | succeeded | yes nay
      'arbiter: quorum, verifiers: {both: [yes, yes2]}' | both, nay | failed | yes yes2 nay
      arbiter: strict_first_failure          | yes, nay, yes2 | failed    | yes nay
      maxRandomness: sampled                 | luck           | succeeded | luck
      maxRandomness: deterministic           | luck           | waiting   | luck
      'maxRandomness: deterministic, arbiter: quorum' | luck, yes, yes2 | succeeded | luck yes yes2
      maxCost: 11                            | yes, dear      | succeeded | yes dear
      maxCost: 10                            | yes, dear      | waiting   | yes
      onFailure: escalate                    | nay            | waiting   | nay
      onFailure: record                      | nay            | succeeded | nay
      """)
  void the_policy_decides_from_the_votes(String policy, String verify, String status, String ran) {
    Run run = run(open(rules), paying(policy, verify));

    assertThat(run.status()).as("%s", run).hasToString(status);
    assertThat(String.join(" ", asked)).isEqualTo(ran);
    assertReplays(run, rules);
  }

  @Test
  void a_rule_before_a_step_keeps_its_write_from_happening() {
    assertEnded(
            run(open(rules), paying("", "early")), RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED)
        .contains("Not now.");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void an_escalation_survives_a_restart_and_the_answer_replays() {
    Run waiting = run(open(rules), paying("", "hmm"));
    assertThat(waiting.approvals().get(0).reason()).contains("It is odd.");
    assertThat(waiting.approvals().get(0).effect().orElseThrow().input().asObject().get("output"))
        .hasToString("{\"row\":1}");

    Run run = reopen(rules).approve(onlyWait(waiting), "ana", "Looks fine").await();

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(1);
    assertThat(run.verifications())
        .extracting(Verification::consequence)
        .containsExactly("asked", "accepted");
    assertThat(run.entropy()).containsEntry("person", 1L);
    assertThat(run.certifiable()).isTrue();
    assertReplays(run, rules);
  }

  @Test
  void a_refused_escalation_fails_the_step_in_that_persons_name() {
    Writ writ = open(rules);

    Run run = writ.deny(onlyWait(run(writ, paying("", "hmm"))), "ana", "too odd").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED).contains("ana: too odd");
    assertReplays(run, rules);
  }

  @Test
  void a_failure_that_is_only_recorded_costs_the_certificate_and_is_not_reused() {
    Writ writ = open(rules);

    assertThat(run(writ, paying("onFailure: record", "nay")).caveats())
        .hasSize(2)
        .anyMatch(caveat -> caveat.contains("Step pay failed verification"));
    assertThat(writ.preview(Derivation.retry(ID)).items())
        .singleElement()
        .extracting(Preview.Item::reason)
        .asString()
        .startsWith("It failed verification.");
  }

  @Test
  void a_repair_verifies_again_and_does_not_pay_again() {
    Writ writ = open(rules);
    assertSucceeded(run(writ, paying("", "yes")));

    assertEnded(
        writ.derive(Derivation.repair(ID, paying("", "nay")), "ana", "").await(),
        RunStatus.FAILED,
        ErrorCode.VERIFICATION_FAILED);
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void unsafe_needs_the_hosts_consent_and_still_obeys_policy() {
    RunRequest request = RunRequest.of(paying("", "nay"), ID).mode(RunMode.UNSAFE);
    assertRefused(ErrorCode.INVALID_USE, () -> open(rules).start(request)).contains("allowUnsafe");
    Writ writ =
        open(
            builder ->
                builder.register(rules).allowUnsafe().policy(Policy.parse("ask: [tool:pay]")));
    String approval = onlyWait(writ.start(request).await());

    assertEnded(
        reopen(rules).approve(approval, "ana").await(), RunStatus.BLOCKED, ErrorCode.INVALID_USE);
    closeAll();
    Run run = open(builder -> builder.register(rules).allowUnsafe()).resume(ID).await();

    assertSucceeded(run);
    assertThat(run.caveats()).hasSize(2).first().asString().contains("unsafe");
    assertReplays(run, rules);
  }

  @Test
  void a_judge_is_a_recorded_and_budgeted_call() {
    Script judge = new Script(says("{\"result\":\"fail\",\"reason\":\"It is rude.\"}"));
    Writ writ = open(judge);
    Flow flow =
        flow(
            """
        budget: {modelCalls: 0}
        models: {main: {provider: script}}
        verification:
          rules: {polite: {judge: main, criteria: It is polite.}}
        steps: [{id: say, uses: value, with: Go away, verify: [polite]}]
        """);
    assertThat(run(writ, flow).waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);

    Run run =
        writ.raiseBudget(ID, Budget.unlimited().limit(Budget.MODEL_CALLS, 1), "ana", "").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED).contains("It is rude.");
    assertThat(judge.requests)
        .singleElement()
        .satisfies(request -> assertThat(request.instructions()).endsWith("It is polite."));
    assertThat(run.verifications().get(0).ballots())
        .last()
        .extracting(Verification.Ballot::category)
        .isEqualTo("epistemic");
    assertReplays(run, judge);
    assertThat(judge.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void an_agent_is_sent_back_only_as_often_as_allowed(int times) {
    Script model = new Script(says("Much too long"));
    Agent agent = model.agent();
    Flow flow =
        agent.flow().verify("short").setting("verification", Map.of("sendBack", times)).build();

    Run run =
        open(agent, Rule.expression("short", "size(output.text) < 5"))
            .start(flow, ID, Map.of("prompt", "Hi"))
            .await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED)
        .contains("size(output.text) < 5");
    assertThat(model.requests).hasSize(times + 1);
  }

  @Test
  void an_answer_on_the_last_turn_still_meets_the_policy_and_not_the_turn_limit() {
    Script judge = new Script(says("{\"result\":\"fail\",\"reason\":\"No.\"}"));
    Agent agent = new Script(says("Hello")).agent().maxTurns(1);
    Writ writ = open(agent, Rule.judge("polite", Model.of("judge", judge), "Polite"));
    Flow flow =
        agent
            .flow()
            .verify("polite")
            .setting("verification", Map.of("onFailure", "escalate"))
            .build();

    Run run =
        writ.approve(onlyWait(writ.start(flow, ID, Map.of("prompt", "Hi")).await()), "ana").await();

    assertSucceeded(run);
    assertThat(run.conversation().items())
        .extracting(message -> Message.fromJson(message).text())
        .containsExactly("Hi", "Hello");
  }

  @Test
  void a_retry_cannot_hide_reused_calls_from_a_rule_at_the_end() {
    Rule none =
        Rule.of(
                "none",
                subject ->
                    subject.effects().stream()
                        .map(call -> Vote.fail("It paid " + call.input()))
                        .reduce(Vote.pass(), Vote::and))
            .phase(Verification.Phase.END);
    Writ writ = open(none, ledger.tool());
    Run run = run(writ, paying("verify: [none]", ""));

    for (int i = 0; i < 2; i++) {
      run = writ.derive(Derivation.retry(run.id()), "ana", "").await();
      assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED).contains("ana");
    }
    assertThat(ledger.rows).hasSize(1);
    assertReplays(run, none, ledger.tool());
  }

  @Test
  void replay_shows_a_changed_message() {
    String policy = "rules: {a: {that: 'false', message: %s}}";
    Envelope envelope = envelope(run(open(rules), paying(policy.formatted("One"), "a")));

    assertThat(envelope.replay(paying(policy.formatted("Two"), "a"), rules).differences())
        .singleElement()
        .asString()
        .contains("rule:a");
  }

  @Test
  void code_cannot_catch_a_halt() {
    Step<JsonValue> sly =
        work(
            (input, context) -> {
              try {
                context.review("bad");
              } catch (Throwable e) {
                return "good";
              }
              return "bad";
            });
    Flow flow =
        flow("verification: {sendBack: 0}\nsteps: [{id: work, uses: work, verify: [good]}]");

    assertEnded(
        run(open(sly, Rule.expression("good", "output == 'good'")), flow),
        RunStatus.FAILED,
        ErrorCode.VERIFICATION_FAILED);
  }

  @Test
  void a_rule_at_the_end_sees_the_outputs_and_every_call_and_can_wait() {
    Rule total =
        Rule.of(
                "total",
                subject ->
                    Vote.escalate(subject.effects().size() + " calls gave " + subject.output()))
            .phase(Verification.Phase.END);
    Flow flow =
        flow(
            """
        budget: {steps: 2}
        verification: {verify: [total]}
        steps: [{id: a, uses: pay, with: {to: a, amount: 1}}, {id: b, uses: pay, with: {to: b, amount: 1}}]
        outputs: {last: "${{ steps.b.output.row }}"}
        """);
    Run waiting = run(open(total, ledger.tool()), flow);
    assertThat(waiting.approvals().get(0).reason()).contains("2 calls gave {\"last\":2}");
    assertThat(waiting.outputs().members()).isEmpty();

    assertEnded(
        reopen(total.version("2"), ledger.tool()).approve(onlyWait(waiting), "ana").await(),
        RunStatus.BLOCKED,
        ErrorCode.TOOL_CHANGED);
    Run run = reopen(total, ledger.tool()).resume(ID).await();

    assertSucceeded(run);
    assertReplays(run, total, ledger.tool());
  }

  @Test
  void replay_shows_a_rule_that_now_votes_otherwise_and_ignores_new_wording() {
    Envelope envelope = envelope(run(open(rules), paying("", "nay")));

    assertThat(envelope.replay(ledger.tool(), rule("nay", Vote.fail("Other words."))).differences())
        .isEmpty();
    assertThat(envelope.replay(ledger.tool(), rule("nay", Vote.pass())).differences())
        .singleElement()
        .asString()
        .contains("ballots.nay", "\"fail\"", "\"pass\"");
    assertRefused(ErrorCode.TOOL_MISSING, () -> envelope.replay(ledger.tool()))
        .contains("rule:nay");
  }

  @Test
  void a_hosts_arbiter_decides_but_cannot_pass_without_votes() {
    record Blind(String id, boolean looks) implements Arbiter {
      @Override
      public Vote decide(Poll poll) {
        return looks ? poll.vote(poll.verifiers().get(0)) : Vote.pass();
      }
    }
    Writ writ =
        open(
            rules,
            registry ->
                Stream.of(new Blind("first", true), new Blind("blind", false))
                    .forEach(one -> registry.provide(Arbiter.class, one)));

    assertSucceeded(run(writ, paying("arbiter: first", "yes, nay")));
    assertEnded(
            writ.start(paying("arbiter: blind", "yes"), RunId.of("r2"), Map.of()).await(),
            RunStatus.FAILED,
            ErrorCode.VERIFICATION_FAILED)
        .contains("no votes is not a pass");
  }

  @Test
  void a_dry_run_asks_nobody_and_goes_past_a_failure_on_simulated_values() {
    Run run =
        open(rules)
            .start(RunRequest.of(paying("onFailure: escalate", "nay"), ID).mode(RunMode.DRY_RUN))
            .await();

    assertSucceeded(run);
    assertThat(run.verifications()).extracting(Verification::consequence).containsExactly("asked");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                                  | yez   | Did you mean 'yes'
      arbiter: qorum                                      | yes   | quorum
      quorum: 2                                           | yes   | takes no quorum
          'arbiter: quorum, quorum: 2'                        | yes   | could never be met
      'verifiers: {none: []}'                             | none  | at least one rule
      'verifiers: {yes: [nay]}'                           | yes   | Give the verifier another
      'rules: {idle: {that: "true"}}'                     | yes   | Nothing applies 'idle'
      'rules: {a: {that: inputs.x}}'                      | a     | only 'input', 'output' and 'context'
      'rules: {a: {that: "true", criteria: x}}'           | a     | other kind
      'rules: {a: {judge: nobody, criteria: x}}'          | a     | Unknown model
      'rules: {a: {that: "true", phase: end}}'            | a     | verification.verify
      'rules: {yes: {that: "true"}}'                      | yes   | The host has registered rule:yes
      baseline: false                                     | baseline | Unknown rule or verifier
      """)
  void a_mistake_in_the_policy_is_a_compile_error(String policy, String verify, String message) {
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(rules).plan(paying(policy, verify)))
        .contains(message);
  }
}
