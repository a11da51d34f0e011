package dev.writ.core.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Finding;
import dev.writ.eval.Trial;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A shop whose runs are recorded in a real runtime. No trial may ever reach its tools. */
abstract class EvalFixture {
  static final RunId ID = RunId.of("ticket-1");
  static final Map<String, ?> LOOK = call("order", new Order("A"));
  static final Map<String, ?> PAY = call("refund", new Refund("A", 20));

  record Order(String id) {}

  record Refund(String order, int euros) {}

  final List<String> reached = new CopyOnWriteArrayList<>();
  private final Set<String> refunded = ConcurrentHashMap.newKeySet();
  final Tool<Order> order =
      Tool.read(
          "order",
          Order.class,
          one -> {
            reached.add("order");
            if (one.id().equals("gone")) {
              throw ToolException.notApplied("There is no such order.");
            }
            return refunded.contains(one.id()) ? "refunded" : "paid";
          });
  final Tool<Refund> refund =
      Tool.once(
              "refund",
              Refund.class,
              one -> {
                reached.add("refund");
                refunded.add(one.order());
                return "receipt-" + one.order();
              })
          .askWhen(one -> one.euros() > 100);

  /** Every result that a model has been told since the recording was made. */
  final List<String> told = new CopyOnWriteArrayList<>();

  @TempDir Path folder;
  Writ writ;

  @AfterEach
  void close() {
    if (writ != null) {
      writ.close();
    }
  }

  static Map<String, ?> call(String tool, Object arguments) {
    return Map.of("name", tool, "arguments", arguments);
  }

  /** A reply is a text, a call or a list of calls. */
  Model model(Object... replies) {
    return ScriptedModel.of(
        "main",
        request -> {
          Message last = request.messages().get(request.messages().size() - 1);
          if (last.role() == Message.Role.TOOL) {
            told.add(last.text());
          }
          Object reply =
              replies[
                  (int)
                      request.messages().stream()
                          .filter(one -> one.role() == Message.Role.ASSISTANT)
                          .count()];
          if (reply instanceof String text) {
            return Message.assistant(text, List.of());
          }
          return Message.assistant(
              "",
              Json.from(reply instanceof List<?> ? reply : List.of(reply)).asList().stream()
                  .map(JsonValue::asObject)
                  .map(
                      one ->
                          new RequestedCall(
                              "", one.get("name").asText(), one.get("arguments").toString()))
                  .toList());
        });
  }

  Agent agent(Object... replies) {
    return Agent.named("support").model(model(replies)).tools(order, refund);
  }

  Writ host(Component... components) {
    writ = Writ.builder().store(Store.inMemory()).register(components).build();
    return writ;
  }

  Run record(Object... replies) {
    Agent agent = agent(replies);
    return host(agent).start(agent, ID, "A arrived broken.").await();
  }

  Eval eval(Object... replies) {
    return Eval.of(agent(replies)).runs(writ, RunQuery.all());
  }

  Eval evalUnder(String policy, Object... replies) {
    Agent agent = agent(replies);
    return Eval.of(agent.flow().policy(Policy.parse(policy)).build(), agent)
        .runs(writ, RunQuery.all());
  }

  EvalReport report(Eval eval) {
    reached.clear();
    told.clear();
    EvalReport report = eval.run();
    assertThat(reached).as("tools that a trial reached").isEmpty();
    return report;
  }

  Trial trial(Eval eval) {
    List<Trial> trials = report(eval).trials();
    assertThat(trials).hasSize(1);
    return trials.get(0);
  }

  static void assertFinds(Trial trial, Trial.Outcome outcome, Finding.Kind... kinds) {
    assertThat(trial.findings())
        .as("%s", trial.findings())
        .extracting(Finding::kind)
        .containsExactly(kinds);
    assertThat(trial.outcome()).isEqualTo(outcome);
  }
}
