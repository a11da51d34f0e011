package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.tool.EffectKind;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepeatedAnswerTest extends AgentFixture {
  private final Agent clerk =
      new Script(
              calls(Script.pay("1", "ana", 150)), calls(Script.pay("2", "bo", 9000)), says("Done"))
          .agent(asking);

  @Test
  void an_approval_by_run_id_that_is_sent_twice_never_approves_the_next_call() {
    run(clerk);
    String next = onlyWait(reopen(clerk).approve("r1", "lead").await());
    Writ writ = reopen(clerk);

    assertRefused(ErrorCode.AMBIGUOUS_WAIT, () -> writ.approve("r1", "lead")).contains(next);
    assertRefused(ErrorCode.AMBIGUOUS_WAIT, () -> writ.deny("r1", "lead", ""));
    assertThat(onlyWait(writ.run(ID).await())).isEqualTo(next);
    assertThat(ledger.payees()).containsExactly("ana");
  }

  @Test
  void an_approval_by_its_own_id_that_is_sent_twice_records_nothing() {
    String first = onlyWait(run(clerk));
    Writ writ = reopen(clerk);
    Run once = writ.approve(first, "lead").await();

    assertThat(writ.approve(first, "lead").await().events()).hasSameSizeAs(once.events());
    assertThat(ledger.payees()).containsExactly("ana");
  }

  @Test
  void a_signal_that_is_sent_twice_never_answers_the_next_question() {
    Writ writ =
        open(
            work(
                (input, context) ->
                    List.of(
                        context.signal("First?", String.class),
                        context.signal("Second?", String.class))));
    String first = onlyWait(run(writ, WORK));
    String second = onlyWait(writ.signal("r1", "yes", "ana", "").await());

    assertRefused(ErrorCode.AMBIGUOUS_WAIT, () -> writ.signal("r1", "yes", "ana", ""));
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.signal(first, "no", "ana", ""));
    assertThat(onlyWait(writ.signal(first, "yes", "ana", "").await())).isEqualTo(second);
    assertThat(writ.signal(second, "no", "ana", "").await().outputs().get("result"))
        .isEqualTo(Json.from(List.of("yes", "no")));
  }

  @Test
  void a_finding_that_is_sent_twice_is_accepted_and_another_is_refused() {
    Writ writ =
        open(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  throw new IOException("Reset");
                }));
    run(writ, PAY);
    Run once =
        writ.reconcile("r1", Reconciliation.applied(new Ledger.Receipt(7)), "ops", "").await();

    assertThat(
            writ.reconcile("r1", Reconciliation.applied(new Ledger.Receipt(7)), "ops", "").events())
        .hasSameSizeAs(once.events());
    assertRefused(
        ErrorCode.WAIT_CLOSED,
        () -> writ.reconcile("r1", Reconciliation.applied(new Ledger.Receipt(8)), "ops", ""));
  }

  @Test
  void a_raise_that_is_sent_twice_is_accepted_even_after_the_run_has_ended() {
    Writ writ = open(ledger.tool().spends("euros", Ledger.Payment::amount));
    run(
        writ,
        flow("budget: {euros: 10}\nsteps: [{id: a, uses: pay, with: {to: ana, amount: 20}}]"));
    Budget more = Budget.unlimited().limit("euros", 20);
    Run once = writ.raiseBudget(ID, more, "cfo", "").await();

    assertSucceeded(once);
    assertThat(writ.raiseBudget(ID, more, "cfo", "").events()).hasSameSizeAs(once.events());
  }

  @Test
  void a_raise_that_is_sent_again_after_a_higher_one_changes_nothing() {
    Writ writ = open(ledger.tool().spends("euros", Ledger.Payment::amount));
    run(
        writ,
        flow("budget: {euros: 10}\nsteps: [{id: a, uses: pay, with: {to: ana, amount: 50}}]"));
    Stream.of(20, 30, 20)
        .forEach(
            total ->
                writ.raiseBudget(ID, Budget.unlimited().limit("euros", total), "cfo", "").await());

    assertThat(writ.run(ID).budget().limits().get("euros")).isEqualByComparingTo("30");
  }
}
