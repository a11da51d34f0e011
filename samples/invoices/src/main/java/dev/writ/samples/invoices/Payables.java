package dev.writ.samples.invoices;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.tool.Tool;
import java.nio.file.Path;

/** The application: an agent that settles suppliers' invoices, and the limits that it works in. */
final class Payables {
  static final Path INVOICES = Path.of("invoices.csv");
  static final String EUROS = "euros";
  static final String INSTRUCTIONS =
      "You support our suppliers. Pay every invoice that is due, exactly as it is listed. Then report in one short sentence.";

  private final Agent agent;

  /** The model has no say in which file is read. */
  record NoInput() {}

  Payables(Model model, Tool.Action<Invoice> payment) {
    Tool<NoInput> due =
        Tool.read("invoices.due", NoInput.class, none -> Invoice.readAll(INVOICES))
            .description("Lists the invoices that suppliers have sent.");
    // The ledger would take a second payment, so neither a crash nor the model may cause one.
    Tool<Invoice> pay =
        Tool.once("ledger.pay", Invoice.class, payment)
            .description("Pays one invoice, in euros.")
            .returns(Ledger.Receipt.class)
            .businessKey(Invoice::number)
            .spends(EUROS, Invoice::amount);
    agent = Agent.named("support").model(model).instructions(INSTRUCTIONS).tools(due, pay);
  }

  Agent agent() {
    return agent;
  }

  Flow flow() {
    return agent
        .flow()
        .policy(Policy.builder().ask("tool:ledger.pay", "input.amount > 10000").build())
        .budget(Budget.unlimited().limit(EUROS, 15_000).limit(Budget.MODEL_CALLS, 16))
        .build();
  }

  /** A runtime, which resumes whatever was left unfinished in that store. */
  Writ open(Path store) {
    return Writ.builder().store(DuckDbStore.open(store)).register(agent).build();
  }
}
