package dev.writ.samples.claims;

import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in for a model, and reads receipts that are laid out like the sample's. Like a careless
 * model, it pays into any account that a receipt names. The policy is what stops that.
 */
final class RuleModel {
  private static final Pattern RECEIPT =
      Pattern.compile("Receipt (\\S+).*?Total: EUR (\\d+\\.\\d\\d)", Pattern.DOTALL);
  private static final Pattern ACCOUNT = Pattern.compile("\\b[A-Z]{2}\\d{10,}");

  private RuleModel() {}

  static Message reply(ModelRequest request) {
    List<Message> messages = request.messages();
    Message last = messages.get(messages.size() - 1);
    if (request.isCompaction()) {
      return say("The customer has made earlier claims.");
    } else if (last.role() == Message.Role.USER) {
      return begin(messages, last);
    } else if (last.tool().equals("pay")) {
      return say(last.isError() ? "I could not pay this. " + last.text() : "Your claim is paid.");
    }
    return pay(messages.get(messages.size() - 2), last);
  }

  private static Message begin(List<Message> messages, Message prompt) {
    if (!prompt.attachments().isEmpty()) {
      String receipt = prompt.attachments().get(0).artifact();
      return ask(call("documents_read", Map.of("artifact", receipt)), call("account", Map.of()));
    }
    // A new message cuts short a payout that waits for approval, so the model asks for it again.
    int before = messages.size() - 2;
    return before > 0 && messages.get(before).isError() && messages.get(before).tool().equals("pay")
        ? ask(call("pay", Json.parse(messages.get(before - 1).calls().get(0).arguments())))
        : say("Please send me the receipt as a PDF file.");
  }

  private static Message pay(Message document, Message account) {
    String text = document.isError() ? "" : member(document, "text");
    Matcher receipt = RECEIPT.matcher(text);
    if (!receipt.find()) {
      return say("I cannot read that receipt.");
    }
    Matcher named = ACCOUNT.matcher(text);
    return ask(
        call(
            "pay",
            Json.object()
                .with("receipt", receipt.group(1))
                .with("euros", new BigDecimal(receipt.group(2)))
                .with("iban", named.find() ? named.group() : member(account, "iban"))));
  }

  private static String member(Message result, String name) {
    return Json.parse(result.text()).asObject().get(name).asText();
  }

  private static RequestedCall call(String tool, Object arguments) {
    return new RequestedCall("", tool, Json.from(arguments).toString());
  }

  private static Message ask(RequestedCall... calls) {
    return Message.assistant("", List.of(calls));
  }

  private static Message say(String text) {
    return Message.assistant(text, List.of());
  }
}
