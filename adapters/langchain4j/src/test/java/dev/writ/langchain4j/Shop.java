package dev.writ.langchain4j;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.invocation.InvocationParameters;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tools as an application has them before it knows Writ. */
final class Shop {
  final List<String> refunds = new CopyOnWriteArrayList<>();
  final List<String> keys = new CopyOnWriteArrayList<>();

  record Order(String id, int euros) {}

  @Tool("Finds an order.")
  Order order(String id, InvocationParameters parameters) {
    ToolCall call = parameters.get(LangChain4j.CALL);
    keys.add(call.idempotencyKey());
    return new Order(id, 40);
  }

  @Tool("Pays an order back.")
  String refund(String id, int euros) throws IOException {
    if (id.equals("closed")) {
      throw ToolException.notApplied("That account is closed.");
    }
    refunds.add(id + ":" + euros);
    if (id.equals("flaky")) {
      throw new IOException("The bank hung up.");
    }
    return "7";
  }
}
