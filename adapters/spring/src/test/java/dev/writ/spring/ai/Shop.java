package dev.writ.spring.ai;

import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.annotation.Tool;

/** Tools as an application has them before it knows Writ. */
final class Shop {
  final List<String> refunds = new CopyOnWriteArrayList<>();

  record Order(String id, String key) {}

  @Tool(description = "Finds an order.")
  Order order(String id, ToolContext context) {
    return new Order(id, ((ToolCall) context.getContext().get(SpringAi.CALL)).idempotencyKey());
  }

  @Tool(description = "Pays an order back.")
  String refund(String id) throws IOException {
    if (id.equals("closed")) {
      throw ToolException.notApplied("That account is closed.");
    }
    refunds.add(id);
    if (id.equals("flaky")) {
      throw new IOException("The bank hung up.");
    }
    return "Refunded " + id;
  }
}
