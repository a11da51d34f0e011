package dev.writ.samples.invoices;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.documents.Documents;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An agent reads an invoice that came as a PDF, and pays it if its account is one that we know. */
public final class PdfDemo {
  static final String INVOICE = "inbox/INV-1046.pdf";

  private static final Pattern FIELDS =
      Pattern.compile("(?s)Invoice (INV-\\d+).*Total due: EUR ([\\d.]+).*pay to ([A-Z]{2}\\d+)");

  private PdfDemo() {}

  /** Pays the sample's invoice into a new ledger. */
  public static void main(String[] args) throws IOException {
    Path ledger = Files.createTempFile(Path.of("target"), "ledger-", ".csv");
    Run run =
        pay(
            Path.of("").toAbsolutePath(),
            DemoModel.fromEnvironment(scripted()),
            new Ledger(ledger));
    if (run.status() != RunStatus.SUCCEEDED) {
      throw new IllegalStateException(
          "The run did not succeed: " + run.failure() + " " + run.waits());
    }
    System.out.print("The ledger has: " + Files.readString(ledger));
  }

  /** Settles the invoice in that workspace's inbox. */
  static Run pay(Path workspace, Model model, Ledger ledger) {
    Agent clerk =
        Agent.named("clerk")
            .model(model)
            .instructions(
                "Read the invoice in the file that you are given, list our suppliers, and pay the invoice.")
            .tools(Documents.tool(), Payables.suppliers(), Payables.pay(ledger::pay))
            .maxTurns(6);
    // A PDF is outside text, so an account that only the PDF names needs an approval.
    Flow flow =
        clerk.flow().policy(Policy.builder().grant(Grant.FILES_READ, "inbox").build()).build();
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(clerk).build()) {
      return writ.start(
              RunRequest.of(flow, RunId.of("pdf"))
                  .inputs(Map.of("prompt", INVOICE))
                  .workspace(workspace))
          .await();
    }
  }

  /** Reads the file, lists the suppliers, and pays whatever the file's text says. */
  static Model scripted() {
    return ScriptedModel.of("main", PdfDemo::reply);
  }

  private static Message reply(ModelRequest request) {
    List<Message> results =
        request.messages().stream().filter(message -> message.role() == Message.Role.TOOL).toList();
    if (results.isEmpty()) {
      return DemoModel.call(
          "documents_read", Json.object().with("path", request.messages().get(0).text()));
    }
    Matcher invoice = FIELDS.matcher(results.get(0).text());
    if (!invoice.find()) {
      return Message.assistant("I found no invoice. " + results.get(0).text(), List.of());
    }
    return switch (results.size()) {
      case 1 -> DemoModel.call("suppliers_list", Json.object());
      case 2 ->
          DemoModel.call(
              "ledger_pay",
              Json.from(
                  new Payment(
                      invoice.group(1), invoice.group(3), new BigDecimal(invoice.group(2)))));
      default -> Message.assistant(results.get(2).text(), List.of());
    };
  }
}
