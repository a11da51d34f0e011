package dev.writ.testkit;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A payment system that counts. */
final class Bank {
  final List<String> payments = new CopyOnWriteArrayList<>();
  private final Set<String> keys = ConcurrentHashMap.newKeySet();

  static RunRequest request(String body) {
    return RunRequest.of(Flow.parse("writ: 1\nname: test\n" + body), RunId.of("r1"));
  }

  static Run run(RunRequest request, Component... components) {
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(components).build()) {
      return writ.start(request).await();
    }
  }

  List<String> payments() {
    return payments;
  }

  String pay(String payee) {
    payments.add(payee);
    return "paid " + payee;
  }

  Tool<String> once() {
    return Tool.once("pay", String.class, this::pay);
  }

  Tool<String> keyed() {
    return Tool.keyed(
        "pay",
        String.class,
        (payee, call) -> keys.add(call.idempotencyKey()) ? pay(payee) : "paid " + payee);
  }

  Optional<Reconciliation> find(String payee, ToolCall call) {
    return Optional.of(
        payments.contains(payee)
            ? Reconciliation.applied("paid " + payee)
            : Reconciliation.notApplied());
  }
}
