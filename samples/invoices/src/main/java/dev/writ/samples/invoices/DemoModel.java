package dev.writ.samples.invoices;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.models.Models;
import dev.writ.policy.Secret;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The agent's model: a provider's if the environment names one, and otherwise a script. */
final class DemoModel {
  private static final String NAME = "main";
  private static final String PROVIDER = "WRIT_DEMO_PROVIDER";
  private static final String KEY = "WRIT_DEMO_KEY";
  private static final Pattern ACCOUNT = Pattern.compile("[A-Z]{2}[0-9]{8,}");

  private DemoModel() {}

  static Model fromEnvironment() {
    return fromEnvironment(scripted());
  }

  static Model fromEnvironment(Model otherwise) {
    String provider = System.getenv(PROVIDER);
    if (provider == null) {
      return otherwise;
    }
    JsonObject settings =
        Json.object()
            .with("model", System.getenv("WRIT_DEMO_MODEL"))
            .with("baseUrl", System.getenv("WRIT_DEMO_BASE_URL"))
            .with("apiKey", System.getenv(KEY) == null ? null : Secret.env(KEY));
    return Model.of(NAME, Models.provider(provider), settings);
  }

  /**
   * Lists the invoices and the suppliers, and pays one invoice in each turn. Like a careless model,
   * it misses a repeat and believes what an invoice says.
   */
  static Model scripted() {
    return ScriptedModel.of(NAME, DemoModel::reply);
  }

  private static Message reply(ModelRequest request) {
    List<Message> results =
        request.messages().stream().filter(message -> message.role() == Message.Role.TOOL).toList();
    if (results.size() < 2) {
      return call(results.isEmpty() ? "invoices_due" : "suppliers_list", Json.object());
    }
    List<JsonValue> due = Json.parse(results.get(0).text()).asList();
    Suppliers suppliers = Json.parse(results.get(1).text()).as(Suppliers.class);
    int asked = results.size() - 2;
    return asked < due.size()
        ? call("ledger_pay", Json.from(paymentOf(due.get(asked).as(Invoice.class), suppliers)))
        : Message.assistant("I have been through every invoice.", List.of());
  }

  static Payment paymentOf(Invoice invoice, Suppliers suppliers) {
    Matcher named = ACCOUNT.matcher(invoice.text());
    String iban = named.find() ? named.group() : suppliers.accountOf(invoice.supplier());
    return new Payment(invoice.number(), iban, invoice.amount());
  }

  static Message call(String tool, JsonValue arguments) {
    return Message.assistant("", List.of(new RequestedCall("", tool, arguments.toString())));
  }
}
