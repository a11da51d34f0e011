package dev.writ.core.engine;

import static dev.writ.core.engine.Ledger.payment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpgradeTest extends EngineFixture {
  record PaymentV2(@NotBlank String to, @Positive BigDecimal amount, String currency) {}

  record Customer(String name) {}

  record CustomerV2(String name, String tier) {}

  private final Tool<Ledger.Payment> pay = ledger.tool().askWhen(payment -> true);

  @Test
  void a_changed_input_record_blocks_the_run_names_the_field_and_stays_resumable() {
    String wait = onlyWait(run(open(pay), PAY));

    Writ v2 =
        reopen(
            Tool.once("pay", PaymentV2.class, payment -> ledger.keys.add("v2"))
                .returns(Ledger.Receipt.class));
    Run blocked = v2.approve(wait, "lead").await();

    assertEnded(blocked, RunStatus.BLOCKED, ErrorCode.TOOL_CHANGED)
        .contains("input.properties.currency");
    assertThat(v2.resume(ID).await().events()).isEqualTo(blocked.events());
    assertSucceeded(reopen(pay).run(ID).await());
    assertThat(ledger.rows).hasSameSizeAs(ledger.keys).hasSize(1);
  }

  @Test
  void a_changed_result_record_blocks_the_run_names_the_field_and_stays_resumable() {
    Tool<String> find = Tool.read("find", String.class, name -> new Customer(name));
    Step<?> v1 =
        work(
            (input, context) ->
                context.call(pay, payment(context.call(find, "ana", Customer.class).name(), "1")),
            find,
            pay);
    Step<?> v2 =
        work(
            (input, context) ->
                context.call(pay, payment(context.call(find, "ana", CustomerV2.class).name(), "1")),
            find,
            pay);
    String wait = onlyWait(run(open(v1), WORK));

    assertEnded(
            reopen(v2).approve(wait, "lead").await(), RunStatus.BLOCKED, ErrorCode.STEP_DIVERGED)
        .contains("tier");
    assertThat(ledger.rows).isEmpty();

    Run run = reopen(v1).run(ID).await();
    assertSucceeded(run);
    assertReplays(run, v1);
  }

  @Test
  void a_run_whose_tool_is_missing_or_has_another_version_is_blocked_when_it_is_next_advanced() {
    run(open(pay), PAY);

    Writ bare = reopen();
    assertThat(bare.awaitRecovery()).isEmpty();
    bare.run(ID).await();
    assertThat(bare.list(RunQuery.all().status(RunStatus.BLOCKED)))
        .extracting(RunSummary::id)
        .containsExactly(ID);
    assertEnded(bare.run(ID), RunStatus.BLOCKED, ErrorCode.TOOL_MISSING).contains("Tool pay");

    assertEnded(reopen(pay.version("2")).run(ID).await(), RunStatus.BLOCKED, ErrorCode.TOOL_CHANGED)
        .contains("version");
    assertThat(reopen(pay).run(ID).await().status()).isEqualTo(RunStatus.WAITING);
  }

  @Test
  void a_waiting_run_ends_on_its_stored_manifest() {
    String wait = onlyWait(run(open(pay), PAY));
    Flow v2 = flow("steps: [{id: pay, uses: pay, with: {to: eve, amount: 9}}]");
    Writ writ = reopen(pay);
    writ.start(v2, RunId.of("r2"), Map.of());

    Run run = writ.approve(wait, "lead").await();

    assertThat(run.planDigest())
        .isEqualTo(writ.plan(PAY).digest())
        .isNotEqualTo(writ.plan(v2).digest());
    assertThat(ledger.rows).containsExactly(payment("ana", "50"));
  }

  @Test
  void editing_the_manifest_with_an_effect_in_flight_gives_one_dispatch_and_one_end()
      throws Exception {
    CountDownLatch sent = new CountDownLatch(1);
    Semaphore release = new Semaphore(0);
    Writ writ =
        open(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  sent.countDown();
                  release.acquire();
                  return ledger.pay(payment, call);
                }));
    String manifest =
        "{writ: 1, name: test, steps: [{id: %s, uses: pay, with: {to: ana, amount: 1}}]}";
    Path file = Files.writeString(folder.resolve("flow.yaml"), manifest.formatted("pay"));
    writ.start(Flow.read(file), ID, Map.of());
    sent.await();

    Run again =
        writ.start(Flow.read(Files.writeString(file, manifest.formatted("renamed"))), ID, Map.of());
    release.release(2);

    assertThat(types(again.await())).containsOnlyOnce("effect.intent", "run.succeeded");
    assertThat(ledger.rows).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "changes, different input.amount",
    "drops, without making its recorded call pay#1",
    "inserts, before its recorded call pay#1"
  })
  void a_step_that_does_not_repeat_its_calls_is_blocked_with_nothing_dispatched(
      String edit, String reason) {
    Tool<String> mail = Tool.once("mail", String.class, text -> ledger.keys.add(text));
    Step<?> v1 = work((input, context) -> context.call(pay, payment("ana", "50")), pay, mail);
    Step<?> v2 =
        work(
            (input, context) ->
                switch (edit) {
                  case "changes" -> context.call(pay, payment("ana", "500"));
                  case "inserts" -> context.call(mail, "Paying now");
                  default -> "done";
                },
            pay,
            mail);
    String wait = onlyWait(run(open(v1), WORK));

    assertEnded(
            reopen(v2).approve(wait, "lead").await(), RunStatus.BLOCKED, ErrorCode.STEP_DIVERGED)
        .contains(reason);
    assertThat(ledger.keys).isEmpty();

    assertSucceeded(reopen(v1).run(ID).await());
    assertThat(ledger.rows).containsExactly(payment("ana", "50"));
  }

  @Test
  void retiring_a_tool_strands_no_run_that_is_past_it() {
    Tool<?> old = Tool.read("old", JsonValue.class, input -> 7);
    String wait =
        onlyWait(
            run(
                open(old, pay),
                flow(
                    """
        steps:
          - {id: a, uses: old}
          - {id: b, needs: [a], uses: pay, with: {to: ana, amount: "${{ steps.a.output }}"}}
        """)));

    assertSucceeded(reopen(pay).approve(wait, "lead").await());
  }
}
