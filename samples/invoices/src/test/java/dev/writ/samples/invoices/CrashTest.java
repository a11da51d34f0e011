package dev.writ.samples.invoices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.run.RunId;
import dev.writ.run.Trace;
import dev.writ.run.Wait;
import dev.writ.testkit.CrashSweep;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The demo kills one JVM at one moment. This crashes the same flow at every commit. */
class CrashTest {
  private static final class Books {
    final List<String> paid = new CopyOnWriteArrayList<>();

    Payables payables() {
      return new Payables(
          DemoModel.scripted(),
          payment -> {
            paid.add(payment.invoice());
            return new Ledger.Receipt(payment.invoice(), paid.size());
          });
    }
  }

  @Test
  void each_invoice_is_paid_once_wherever_the_host_crashes() {
    RunRequest december =
        RunRequest.of(new Books().payables().flow(), RunId.of("december"))
            .inputs(Map.of("prompt", "Settle December."));

    int crashes =
        CrashSweep.of(
                december,
                Books::new,
                (books, writ) -> writ.register(books.payables().agent()),
                books -> books.paid)
            .answering(
                Wait.Kind.APPROVAL,
                (runs, wait, books) -> {
                  if (wait.effect().orElseThrow().traces().stream().allMatch(Trace::trusted)) {
                    runs.approve(wait.id(), "controller");
                  } else {
                    runs.deny(wait.id(), "controller", "It is not their account.");
                  }
                })
            .verify();

    assertThat(crashes).as("two for each of 4 payments and 9 replies").isGreaterThanOrEqualTo(26);
  }
}
