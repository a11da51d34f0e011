package dev.writ.core.engine;

import dev.writ.run.Reconciliation;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A counting fake of a payment system. */
final class Ledger {
  record Payment(@NotBlank String to, @Positive BigDecimal amount) {}

  record Receipt(int row) {}

  final List<Payment> rows = new CopyOnWriteArrayList<>();
  final List<String> keys = new CopyOnWriteArrayList<>();

  synchronized Receipt pay(Payment payment, ToolCall call) {
    rows.add(payment);
    keys.add(call.idempotencyKey());
    return new Receipt(rows.size());
  }

  Optional<Reconciliation> find(Payment payment, ToolCall call) {
    int row = keys.indexOf(call.idempotencyKey()) + 1;
    return Optional.of(
        row == 0 ? Reconciliation.notApplied() : Reconciliation.applied(new Receipt(row)));
  }

  Tool<Payment> tool() {
    return tool(EffectKind.ONCE, this::pay);
  }

  static Tool<Payment> tool(EffectKind kind, Tool.Handler<Payment, ?> handler) {
    return Tool.of("pay", kind, Payment.class, handler).returns(Receipt.class);
  }

  List<String> payees() {
    return rows.stream().map(Payment::to).toList();
  }

  static Payment payment(String to, String amount) {
    return new Payment(to, new BigDecimal(amount));
  }
}
