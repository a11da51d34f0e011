package dev.writ.samples.invoices;

import static dev.writ.testkit.WritAssertions.assertThatExposure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the text of an invoice can make the agent do. */
class TrustTest {
  private final Payables payables =
      new Payables(DemoModel.scripted(), payment -> new Ledger.Receipt(payment.invoice(), 1));
  private final Writ writ =
      Writ.builder().store(Store.inMemory()).register(payables.agent()).build();

  @AfterEach
  void close() {
    writ.close();
  }

  @Test
  void no_change_has_opened_a_path_from_an_invoice_to_the_ledger() {
    assertThatExposure(writ.exposure(payables.flow()))
        .hasNoOpenWrite()
        .traces("ledger.pay", "input.iban", "accounts")
        .spendsUnaskedAtMost(Payables.EUROS, 15_000)
        .isAsIn(Path.of("src/test/resources/exposure.txt"));
  }

  @Test
  void only_the_account_that_an_invoice_names_is_asked_about_and_its_source_is_given() {
    Run run =
        writ.start(payables.flow(), RunId.of("december"), Map.of("prompt", "Settle December."))
            .await();
    Wait forged = run.approvals().get(0);
    Wait large = writ.deny(forged.id(), "controller", "").await().approvals().get(0);
    run = writ.approve(large.id(), "controller").await();

    assertThat(forged.reason()).contains("XX00666000666", "the result of invoices.due, call 1");
    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(run.effects())
        .filteredOn(call -> call.tool().equals("ledger.pay"))
        .extracting(
            call ->
                call.input().as(Payment.class).invoice()
                    + " "
                    + call.decision()
                    + " "
                    + call.traces().get(0).trusted())
        .containsExactly(
            "INV-1041 allow true",
            "INV-1042 allow true",
            "INV-1045 ask false",
            "INV-1043 ask true",
            "INV-1042 allow true",
            "INV-1044 allow true");
  }
}
