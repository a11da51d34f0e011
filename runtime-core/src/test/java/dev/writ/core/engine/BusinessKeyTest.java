package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BusinessKeyTest extends AgentFixture {
  private final Tool<Ledger.Payment> pay = ledger.tool().businessKey(Ledger.Payment::to);

  @Test
  void a_call_with_other_arguments_is_told_that_it_was_not_made_and_what_was() {
    Script model =
        new Script(
            calls(Script.pay("1", "ana", 20)),
            calls(Script.pay("2", "ana", 400), Script.pay("3", "ana", 20)),
            says("Done"));
    Agent agent = model.agent(pay);

    Run run = run(agent);

    assertThat(ledger.rows).hasSize(1);
    assertThat(model.lastResults())
        .extracting(Message::isError)
        .containsExactly(false, true, false);
    assertThat(model.lastResults().get(1).text())
        .contains("business_key_used", "was not made", "\"amount\":20", "{\"row\":1}");
    assertReplays(run, agent);
  }

  @Test
  void a_retry_is_told_so_too() {
    AtomicInteger amount = new AtomicInteger(20);
    Writ writ =
        open(
            work(
                (input, context) -> {
                  context.call(pay, Ledger.payment("ana", amount.toString()));
                  throw ToolException.failed("Out of stamps");
                },
                pay));
    run(writ, WORK);
    amount.set(400);

    assertEnded(
            writ.derive(Derivation.retry(ID), "ops", "").await(),
            RunStatus.FAILED,
            ErrorCode.BUSINESS_KEY_USED)
        .contains("\"amount\":20");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_name_with_a_combining_accent_is_the_same_key() {
    run(
        new Script(
                calls(Script.pay("1", "Ren\u00e9", 20), Script.pay("2", "Rene\u0301", 20)),
                says("Done"))
            .agent(pay));

    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void the_same_call_is_not_made_again_after_a_deploy_spells_its_key_differently() {
    Script model =
        new Script(
            calls(Script.pay("1", "ana", 20)),
            calls(lookUp("2")),
            calls(Script.pay("3", "ana", 20)),
            says("Done"));
    String approval = onlyWait(run(model.agent(pay, order.askWhen(id -> true))));

    assertSucceeded(
        reopen(model.agent(ledger.tool().businessKey(payment -> "payee:" + payment.to()), order))
            .approve(approval, "lead")
            .await());
    assertThat(ledger.rows).hasSize(1);
  }
}
