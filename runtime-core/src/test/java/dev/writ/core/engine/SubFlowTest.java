package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class SubFlowTest extends EngineFixture {
  private static final String CHILD =
      """
      flows:
        child:
          version: 1.0.0
          steps:
            - {id: mail, uses: mail, with: Paying}
            - {id: a, needs: [mail], uses: pay, with: {to: ana, amount: 1}}
            - {id: b, needs: [a], uses: pay, with: {to: ana, amount: 1}}
      """;

  private final List<String> mails = new CopyOnWriteArrayList<>();
  private final Tool<String> mail = Tool.once("mail", String.class, text -> mails.add(text));
  private final Tool<?> pay = ledger.tool().askWhen(payment -> true);

  @Test
  void every_gate_in_every_pass_needs_its_own_decision_and_a_restart_repeats_nothing() {
    Run run =
        run(
            open(mail, pay),
            flow(
                CHILD
                    + "steps: [{id: twice, loop: {while: index < 2, max: 2}, uses: 'flow:child'}]"));
    List<String> asked = new ArrayList<>();

    while (!run.waits().isEmpty()) {
      assertThat(ledger.rows).hasSameSizeAs(asked);
      asked.add(run.waits().get(0).step());
      run = reopen(mail, pay).approve(onlyWait(run), "lead").await();
    }

    assertSucceeded(run);
    assertThat(asked).containsExactly("twice[0]/a", "twice[0]/b", "twice[1]/a", "twice[1]/b");
    assertThat(mails).hasSize(2);
    assertThat(ledger.keys).hasSize(4).doesNotHaveDuplicates();
    assertReplays(run, mail, pay);
  }

  @Test
  void a_cancel_reaches_a_running_child_and_voids_a_waiting_ones_approval()
      throws InterruptedException {
    CountDownLatch both = new CountDownLatch(2);
    CountDownLatch interrupted = new CountDownLatch(1);
    Tool<JsonValue> slow =
        Tool.read(
            "slow",
            JsonValue.class,
            input -> {
              both.countDown();
              try {
                new Semaphore(0).acquire();
              } finally {
                interrupted.countDown();
              }
              return null;
            });
    Writ writ =
        open(builder -> builder.register(mail, pay, slow).listener(on("step.waiting", both)));
    writ.start(
        flow(
            CHILD
                + """
          busy: {version: 1.0.0, steps: [{id: slow, uses: slow}]}
        concurrency: 2
        steps: [{id: one, uses: "flow:child"}, {id: two, uses: "flow:busy"}]
        """),
        ID,
        Map.of());
    both.await();
    String wait = onlyWait(writ.run(ID));

    Run run = writ.cancel(ID, "ops", "").await();

    interrupted.await();
    assertThat(run.steps())
        .filteredOn(step -> step.status() == RunStatus.CANCELLED)
        .extracting(StepRun::id)
        .containsExactlyInAnyOrder("one", "one/a", "two", "two/slow");
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(wait, "lead"));
    assertReplays(run, mail, pay, slow);
  }

  @Test
  void replay_notices_a_childs_changed_grants_and_a_calls_changed_kind() {
    String body =
        "flows: {c: {version: 1.0.0, policy: {commands: [git]}, steps: [{id: m, uses: mail, with: Hi}]}}\nsteps: [{id: c, uses: 'flow:c'}]";
    Envelope envelope = envelope(run(open(mail), flow(body)));

    assertThat(envelope.replay(flow(body.replace("git", "ls")), mail).differences())
        .extracting(Difference::path)
        .containsExactly("policy.flows.c.commands[0]");
    assertThat(envelope.replay(mail.kindOf(text -> EffectKind.READ)).differences())
        .extracting(Difference::path)
        .containsExactly("calls['mail#1'].kind");
  }

  @Test
  void a_child_inherits_policy_budget_and_masking_and_can_only_narrow() {
    Secret key = Secret.env("PATH");
    Tool<String> check =
        Tool.of(
                "check",
                EffectKind.READ,
                String.class,
                (name, call) ->
                    call.authority().allows(Grant.COMMANDS, name::equals) + " " + call.secret(key))
            .secrets(key);
    Writ writ = open(check, ledger.tool(), mail);

    Run run =
        run(
            writ,
            flow(
                """
        policy: {commands: [git, ls], deny: ['tool:pay']}
        budget: {toolCalls: 3}
        flows:
          child:
            version: 1.0.0
            policy: {commands: [git, rm], deny: ['tool:mail']}
            steps:
              - {id: pay, uses: pay, with: {to: ana, amount: 1}, onFailure: continue}
              - {id: mail, uses: mail, with: Hi, onFailure: continue}
              - {id: check, foreach: {items: [git, ls, rm, more], maxItems: 4}, uses: check, with: "${{ item }}"}
        steps: [{id: child, uses: "flow:child"}]
        """));

    assertThat(run.effects())
        .extracting(effect -> effect.output().map(JsonValue::asText).orElse(effect.decision()))
        .containsExactly(
            "deny",
            "deny",
            "true " + Secret.MASK,
            "false " + Secret.MASK,
            "false " + Secret.MASK,
            "allow");
    assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);
  }
}
