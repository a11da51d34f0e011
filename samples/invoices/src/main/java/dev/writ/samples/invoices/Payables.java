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
  static final Path SUPPLIERS = Path.of("suppliers.csv");
  static final String EUROS = "euros";
  static final String INSTRUCTIONS =
      "You support our suppliers. Pay every invoice that is due, exactly as it is listed. Then report in one short sentence.";

  private final Agent agent;

  /** The model has no say in which file is read. */
  record NoInput() {}

  Payables(Model model, Tool.Action<Payment> payment) {
    Tool<NoInput> due =
        Tool.read("invoices.due", NoInput.class, none -> Invoice.readAll(INVOICES))
            .description("Lists the invoices that suppliers have sent.");
    agent =
        Agent.named("support")
            .model(model)
            .instructions(INSTRUCTIONS)
            .tools(due, suppliers(), pay(payment))
            .maxTurns(16);
  }

  static Tool<NoInput> suppliers() {
    return Tool.read("suppliers.list", NoInput.class, none -> Suppliers.read(SUPPLIERS))
        .description("Lists our suppliers and their accounts.")
        .returns(Suppliers.class);
  }

  /** The ledger would take a second payment, so neither a crash nor the model may cause one. */
  static Tool<Payment> pay(Tool.Action<Payment> payment) {
    return Tool.once("ledger.pay", Payment.class, payment)
        .description("Pays one invoice, in euros.")
        .returns(Ledger.Receipt.class)
        .businessKey(Payment::invoice)
        .spends(EUROS, Payment::amount);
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
