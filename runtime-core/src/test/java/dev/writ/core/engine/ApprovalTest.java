package dev.writ.core.engine;

import static dev.writ.core.engine.Ledger.payment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApprovalTest extends EngineFixture {
  private static final Flow TWO =
      flow(
          """
      steps:
        - {id: a, uses: pay, with: {to: ana, amount: 1}}
        - {id: b, uses: pay, with: {to: bo, amount: 2}}
      """);

  private final Tool<Ledger.Payment> pay = ledger.tool().askWhen(payment -> true);

  @Test
  void an_approval_shows_the_call_and_records_who_and_why() {
    Writ writ = open(pay);
    Run waiting = run(writ, PAY);
    Wait approval = waiting.approvals().get(0);

    assertThat(waiting.status()).isEqualTo(RunStatus.WAITING);
    assertThat(waiting.certifiable()).isFalse();
    assertThat(approval.effect().orElseThrow().input())
        .hasToString("{\"amount\":50,\"to\":\"ana\"}");
    assertThat(approval.reason()).contains("askWhen");
    assertThat(ledger.rows).isEmpty();

    Run run = writ.approve(approval.id(), "lead", "The parcel was lost").await();

    assertSucceeded(run);
    JsonObject granted = run.events().get(types(run).indexOf("approval.granted")).data();
    assertThat(granted.get("actor").asText()).isEqualTo("lead");
    assertThat(granted.get("reason").asText()).isEqualTo("The parcel was lost");
    assertReplays(run, pay);
  }

  @Test
  void a_refused_call_is_never_sent_and_cannot_be_approved_later() {
    Writ writ = open(pay);
    String wait = onlyWait(run(writ, PAY));

    Run run = writ.deny(wait, "lead", "Too much").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.APPROVAL_DENIED).contains("lead: Too much");
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(wait, "other")).contains("lead");
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, pay);
  }

  @Test
  void a_run_id_is_refused_when_it_could_mean_two_approvals() {
    Writ writ = open(pay);
    List<Wait> waits = run(writ, TWO).approvals();

    assertRefused(ErrorCode.AMBIGUOUS_WAIT, () -> writ.approve("r1", "lead"))
        .contains(waits.get(0).id(), waits.get(1).id());
    assertThat(ledger.rows).isEmpty();

    writ.approve(waits.get(1).id(), "lead").await();
    assertThat(ledger.payees()).containsExactly("bo");
    assertRefused(ErrorCode.AMBIGUOUS_WAIT, () -> writ.approve("r1", "lead"))
        .contains(waits.get(0).id());
    assertSucceeded(writ.approve(waits.get(0).id(), "lead").await());
  }

  @Test
  void an_approval_given_by_one_host_stands_in_the_next() {
    String wait = onlyWait(run(open(pay), PAY));
    closeAll();

    Run approved = open(builder -> builder.autoResume(false)).approve(wait, "lead").await();
    assertThat(approved.status()).isEqualTo(RunStatus.WAITING);
    assertThat(approved.waits()).isEmpty();
    assertThat(ledger.rows).isEmpty();

    assertSucceeded(reopen(ledger.tool().askWhen(payment -> true)).run(ID).await());
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void an_approval_covers_one_call_however_often_it_is_given() {
    Writ writ =
        open(
            work(
                (input, context) ->
                    Stream.of("50.00", "50.00", "500.00")
                        .map(amount -> context.call(pay, payment("ana", amount)))
                        .toList(),
                pay));
    String first = onlyWait(run(writ, WORK));

    writ.approve(first, "lead").await();
    String second = onlyWait(writ.approve(first, "lead").await());
    assertThat(ledger.rows).hasSize(1);

    Run run = writ.approve(second, "lead").await();
    assertThat(ledger.rows).hasSize(2);
    assertThat(List.of(first, second, onlyWait(run))).doesNotHaveDuplicates();
    assertThat(run.approvals().get(0).effect().orElseThrow().input().asObject().get("amount"))
        .hasToString("500");
  }

  @Test
  void a_thousand_waits_hold_no_thread_and_one_expires_while_the_host_is_down() {
    Tool<?> expiring =
        ledger
            .tool()
            .askWhen(payment -> true)
            .askWhen(payment -> payment.amount().intValue() == 1, Duration.ofHours(1));
    Writ writ =
        open(builder -> builder.register(expiring).limits(Limits.defaults().concurrency(2)));
    List<String> waits =
        IntStream.rangeClosed(1, 1000)
            .mapToObj(
                i -> onlyWait(writ.start(PAY, RunId.of("r" + i), Map.of("amount", i)).await()))
            .toList();

    assertThat(writThreads()).hasSizeLessThan(20);
    closeAll();
    assertThat(writThreads()).isEmpty();
    clock.advance(Duration.ofHours(1));
    Writ later = open(builder -> builder.register(expiring).autoResume(false));

    assertRefused(ErrorCode.APPROVAL_EXPIRED, () -> later.approve(waits.get(0), "lead"));
    assertEnded(later.resume(ID).await(), RunStatus.FAILED, ErrorCode.APPROVAL_EXPIRED);
    later.approve(waits.get(1), "lead");
    assertSucceeded(later.resume(RunId.of("r2")).await());
    assertThat(ledger.rows).containsExactly(payment("ana", "2"));
  }

  private static List<Thread> writThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("writ-"))
        .toList();
  }

  @Test
  void an_approval_expires_by_itself_in_a_running_host() throws InterruptedException {
    CountDownLatch failed = new CountDownLatch(1);
    Policy ceiling = Policy.builder().ask("tool:pay", "true", Duration.ofMillis(20)).build();
    Writ writ =
        open(
            builder ->
                builder.register(ledger.tool()).policy(ceiling).listener(on("run.failed", failed)));
    assertThat(run(writ, PAY).approvals().get(0).expires())
        .contains(clock.instant().plusMillis(20));

    clock.advance(Duration.ofMillis(20));
    failed.await();

    assertEnded(writ.run(ID), RunStatus.FAILED, ErrorCode.APPROVAL_EXPIRED);
  }

  @Test
  void a_step_that_shares_a_business_key_wakes_with_the_other_ones_answer() {
    Writ writ = open(pay.businessKey(payment -> "order 7"));

    assertEnded(
            writ.approve(onlyWait(run(writ, TWO)), "lead").await(),
            RunStatus.FAILED,
            ErrorCode.BUSINESS_KEY_USED)
        .startsWith("Step b:");
    assertThat(ledger.payees()).containsExactly("ana");
  }

  @Test
  void a_listener_may_approve() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    writ.set(
        open(
            builder ->
                builder
                    .register(pay)
                    .listener(
                        event -> {
                          if (event.type().equals("approval.requested")) {
                            writ.get().approve(event.data().get("wait").asText(), "bot");
                          }
                        })));

    assertSucceeded(run(writ.get(), TWO));
    assertThat(ledger.payees()).containsExactlyInAnyOrder("ana", "bo");
  }

  @Test
  void an_answer_needs_an_actor_and_a_wait_that_exists() {
    Writ writ = open(pay);
    String wait = onlyWait(run(writ, PAY));

    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.approve(wait, " "));
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.approve("r1:000000000000", "lead"))
        .contains(wait);
    assertRefused(
        ErrorCode.NOT_FOUND, () -> writ.reconcile(wait, Reconciliation.applied(1), "lead", ""));
    assertThat(writ.run(ID).approvals()).hasSize(1);
  }

  @Test
  void a_failure_voids_the_approvals_of_other_steps() {
    Writ writ = open(pay);
    List<Wait> waits = run(writ, TWO).approvals();

    Run run = writ.deny(waits.get(1).id(), "lead", "").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.APPROVAL_DENIED);
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(waits.get(0).id(), "lead"))
        .contains("voided");
    assertReplays(run, pay);
  }
}
