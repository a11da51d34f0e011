package dev.writ.samples.support;

import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A shop that notes its refunds, and a model that refunds the amount which it is told. */
final class Fakes implements Shop {
  static final Model MODEL =
      ScriptedModel.of(
          "main",
          request -> {
            Message last = request.messages().get(request.messages().size() - 1);
            return last.role() == Message.Role.TOOL
                ? Message.assistant(last.text(), List.of())
                : Message.assistant(
                    "", List.of(new RequestedCall("c", "refund", refundOf(last.text()))));
          });

  final List<String> refunds = new CopyOnWriteArrayList<>();

  static String refundOf(String euros) {
    return "{\"order\": \"A-17\", \"euros\": " + euros + "}";
  }

  @Override
  public List<String> orders(String customer) {
    return List.of("A-17");
  }

  @Override
  public String track(String customer, String order) {
    return "delivered";
  }

  @Override
  public String refund(String customer, String order, int euros) {
    refunds.add(customer + " " + euros);
    return "paid";
  }
}
