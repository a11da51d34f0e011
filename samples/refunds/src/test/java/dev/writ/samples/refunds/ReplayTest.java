package dev.writ.samples.refunds;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A recorded refund against today's flow and tool. It needs no Spring context, store or bank. */
class ReplayTest {
  private final RefundsApplication application = new RefundsApplication();

  @TempDir Path bank;

  @Test
  void todays_flow_repeats_the_recorded_refund_and_pays_nothing() throws IOException {
    assertThatReplay("A-17.writ")
        .against(application.refund(), application.pay(new Bank(bank.toString())))
        .isAcceptable()
        .called("bank.pay", 1);

    assertThat(bank).isEmptyDirectory();
  }

  @Test
  void a_flow_that_no_longer_asks_is_caught() throws IOException {
    Flow lax = Flow.parse(application.refund().toJson().toString().replace("> 100", "> 1000"));

    assertThatReplay("A-17.writ")
        .against(lax, application.pay(new Bank(bank.toString())))
        .isUnacceptable();
  }
}
