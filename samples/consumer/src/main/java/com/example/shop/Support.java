package com.example.shop;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Optional;

/** An agent that settles complaints. A refund of more than 100 euros needs an approval. */
public final class Support {
  private static final BigDecimal LIMIT = new BigDecimal("100");

  public record OrderId(@NotBlank String id) {}

  public record Order(String id, BigDecimal paid, LocalDate delivered) {}

  public record Refund(
      @NotBlank String order, @Positive BigDecimal amount, Optional<String> note) {}

  public record Resolution(boolean refunded) {}

  /** What the shop had before it used Writ. */
  public interface Shop {
    Order find(OrderId order);

    String refund(Refund refund, String idempotencyKey);
  }

  private Support() {}

  public static Agent agent(Model model, Shop shop) {
    var refund =
        Tool.keyed("refund", Refund.class, (r, call) -> shop.refund(r, call.idempotencyKey()))
            .askWhen(r -> r.amount().compareTo(LIMIT) > 0);
    return Agent.named("support")
        .model(model)
        .instructions("Resolve the ticket. Refund only what was paid.")
        .tools(Tool.read("order", OrderId.class, shop::find), refund)
        .returns(Resolution.class);
  }

  /** Settles a ticket once, however often it is called, and exports the run. */
  public static Run settle(Agent support, Path store, String id, String ticket, Path envelope) {
    try (Writ writ = Writ.builder().store(DuckDbStore.open(store)).register(support).build()) {
      Run run = writ.start(support, RunId.of(id), ticket).await();
      run.approvals().forEach(approval -> writ.approve(approval.id(), "support-lead"));
      Run settled = writ.run(run.id()).await();
      settled.export(envelope);
      return settled;
    }
  }
}
