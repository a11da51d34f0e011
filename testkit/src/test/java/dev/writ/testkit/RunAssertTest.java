package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class RunAssertTest {
  private static final String PAY =
      """
      steps: [{id: a, uses: pay, with: ana}]
      outputs: {receipt: {text: "${{ steps.a.output }}", rows: [1, 2]}}
      """;

  private final Bank bank = new Bank();

  private static void assertFails(ThrowingCallable assertion, String... parts) {
    assertThatThrownBy(assertion).isInstanceOf(AssertionError.class).hasMessageContainingAll(parts);
  }

  @Test
  void a_wrong_output_or_call_shows_each_place_with_both_values() {
    RunAssert run = assertThatRun(Bank.run(Bank.request(PAY), bank.once()));

    run.succeeded()
        .isCertifiable()
        .called("pay", 1)
        .calledWith("pay", "ana")
        .hasOutput("receipt", Map.of("text", "paid ana", "rows", List.of(1, 2)));
    assertFails(
        () -> run.hasOutput("receipt", Map.of("text", "100%", "rows", List.of(1))),
        "At outputs.receipt.text\n  expected: \"100%\"\n  found:    \"paid ana\"",
        "At outputs.receipt.rows[1]\n  expected: nothing\n  found:    2");
    assertFails(() -> run.hasOutput("total", 1), "At outputs.total", "found:    nothing");
    assertFails(() -> run.calledWith("pay", "ana", "bo"), "At pay[1]", "\"bo\"");
    assertFails(() -> run.called("pay", 2), "pay 2 time(s), not 1");
    assertFails(() -> run.wasDenied("pay"), "Call: pay, allow");
    assertFails(() -> run.failedWith(ErrorCode.DENIED), "fail with denied", "r1: succeeded");
  }

  @Test
  void a_failed_run_shows_its_error() {
    RunAssert run =
        assertThatRun(Bank.run(Bank.request("policy: {deny: ['tool:pay']}\n" + PAY), bank.once()));

    run.failedWith(ErrorCode.DENIED).wasDenied("pay").called("pay", 0).calledWith("pay");
    assertFails(run::succeeded, "status succeeded", "is denied by");
    assertFails(() -> run.failedWith(ErrorCode.TIMEOUT), "fail with timeout", "denied");
  }

  @Test
  void a_waiting_run_shows_its_wait_until_a_settable_clock_expires_it() {
    SettableClock clock = SettableClock.at(Instant.EPOCH);
    Clock tokyo = clock.withZone(ZoneId.of("Asia/Tokyo"));
    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .clock(clock)
            .register(bank.once().askWhen(payee -> true, Duration.ofDays(1)))
            .build()) {
      Run waiting = writ.start(Bank.request(PAY)).await();
      RunAssert run =
          assertThatRun(waiting).hasStatus(RunStatus.WAITING).waitsFor(Wait.Kind.APPROVAL, "a");

      assertFails(() -> run.waitsFor(Wait.Kind.SIGNAL, "a"), "Wait: approval in step a");
      assertFails(() -> run.waitsFor(Wait.Kind.APPROVAL, "b"), "approval in step b");
      assertFails(run::isCertifiable, "Caveat: The run has not finished");
      clock.advance(Duration.ofDays(1));
      assertThatRun(waiting.await()).failedWith(ErrorCode.APPROVAL_EXPIRED);
      assertThat(tokyo.instant()).isEqualTo(Instant.EPOCH.plus(Duration.ofDays(1)));
    }
  }

  @Test
  void an_idle_session_is_judged_by_its_last_turn() {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: chat
            inputs: {prompt: {type: string}}
            policy: {deny: [{tool: pay, when: "input == 'eve'"}], ask: [{tool: pay, when: "input == 'bo'"}]}
            steps: [{id: a, uses: pay, with: "${{ inputs.prompt }}"}]
            """);
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(bank.once()).build()) {
      Session chat = writ.session(flow, RunId.of("chat"));

      assertThatRun(chat.send("m1", "ana").await()).succeeded().hasStatus(RunStatus.WAITING);
      RunAssert denied = assertThatRun(chat.send("m2", "eve").await()).failedWith(ErrorCode.DENIED);
      assertFails(denied::succeeded, "Turn m1: succeeded", "Turn m2: failed");
      assertFails(assertThatRun(chat.send("m3", "bo").await())::succeeded, "Turn m3: waiting");
    }
  }
}
