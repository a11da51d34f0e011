package dev.writ.samples.invoices;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import java.nio.file.Path;
import java.util.List;

/** The application: the two tools and the Java step that {@code flow.yaml} names. */
final class Payables implements Component {
  private final Tool<Source> read =
      Tool.read("invoices.read", Source.class, source -> Invoice.readAll(Path.of(source.path())));
  private final Tool<Invoice> pay;

  record Source(@NotBlank String path) {}

  record Batch(List<Invoice> invoices) {}

  Payables(Tool.Action<Invoice> payment) {
    // The ledger would take a second payment, so Writ must never send one on a guess.
    pay = Tool.once("ledger.pay", Invoice.class, payment).returns(Ledger.Receipt.class);
  }

  @Override
  public void addTo(Registry registry) {
    registry.add(read);
    registry.add(Step.of("pay-each", Batch.class, this::payEach).tools(pay));
  }

  /** Entered from the top after each wait or crash. A call already made returns its old receipt. */
  private List<Ledger.Receipt> payEach(Batch batch, StepContext context) {
    return batch.invoices().stream()
        .map(invoice -> context.call(pay, invoice, Ledger.Receipt.class))
        .toList();
  }

  /** A runtime, which resumes whatever was left unfinished in that store. */
  Writ open(Path store) {
    return Writ.builder().store(DuckDbStore.open(store)).register(this).build();
  }
}
