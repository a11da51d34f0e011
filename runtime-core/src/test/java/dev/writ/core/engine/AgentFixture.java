package dev.writ.core.engine;

import dev.writ.model.Agent;
import dev.writ.model.RequestedCall;
import dev.writ.run.Run;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import java.util.concurrent.atomic.AtomicInteger;

/** Tools and a way to start an agent that calls them. */
abstract class AgentFixture extends EngineFixture {
  record Resolution(@NotBlank String summary, boolean refunded) {}

  final AtomicInteger reads = new AtomicInteger();
  final Tool<String> order =
      Tool.read("shop.order", String.class, id -> id + " #" + reads.incrementAndGet())
          .description("Finds an order");
  final Tool<Ledger.Payment> asking = ledger.tool().askWhen(payment -> true);

  static RequestedCall lookUp(String id) {
    return new RequestedCall(id, "shop_order", "{\"value\":\"A-1\"}");
  }

  Run run(Agent agent) {
    return open(agent).start(agent, ID, "Help").await();
  }
}
