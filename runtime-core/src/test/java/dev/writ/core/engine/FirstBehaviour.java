package dev.writ.core.engine;

import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The code of the runs in {@code behaviour-1}, which Writ 0.1.0 recorded. Each meets something that
 * new runs do differently.
 */
final class FirstBehaviour {
  record Refund(String order, int euros) {}

  record WithFee(int euros) {
    WithFee {
      euros += 5;
    }
  }

  static final Flow ORDER =
      Flow.parse(
          """
      writ: 1
      name: order
      budget: {steps: 2}
      steps:
        - {id: fee, uses: fee, with: {euros: 1}}
        - {id: a, needs: [fee], uses: charge, with: {order: A, euros: 1}}
      """);

  final List<String> keys = new CopyOnWriteArrayList<>();
  final List<Refund> refunds = new CopyOnWriteArrayList<>();
  volatile boolean bankIsDown = true;

  private final Tool<Refund> refund =
      Tool.once("refund", Refund.class, (Refund r) -> refunds.add(r))
          .businessKey(Refund::order)
          .askWhen(r -> r.euros() > 500);

  private final Tool<Refund> find =
      Tool.read(
          "find",
          Refund.class,
          r -> {
            throw new IllegalStateException("private");
          });

  final Agent support =
      Agent.named("support")
          .model(
              ScriptedModel.of(
                  "main",
                  List.of(
                      call("find", "A", 0),
                      call("audit", "A", 0),
                      call("refund", "A", 20),
                      call("refund", "A", 400),
                      call("refund", "B", 900),
                      call("refund", "C", 600),
                      call("find", "C", 0),
                      "")))
          .tools(
              refund,
              find,
              Step.of(
                  "audit",
                  Refund.class,
                  (r, context) -> {
                    throw new IllegalStateException("private");
                  }));

  final Component[] components = {
    support,
    Tool.read("fee", WithFee.class, WithFee::euros),
    Tool.keyed(
        "charge",
        Refund.class,
        (r, call) -> {
          keys.add(call.idempotencyKey());
          if (bankIsDown) {
            throw ToolException.failed("The bank is down");
          }
          return true;
        })
  };

  private static Object call(String tool, String order, int euros) {
    return Map.of("calls", List.of(Map.of("name", tool, "arguments", new Refund(order, euros))));
  }
}
