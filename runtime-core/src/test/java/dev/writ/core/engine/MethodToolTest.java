package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.annotation.Trusted;
import dev.writ.annotation.Vouches;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.EffectKind;
import dev.writ.tool.FromContext;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolMethod;
import dev.writ.tool.ToolParam;
import dev.writ.tool.Tools;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class MethodToolTest extends EngineFixture {
  static final class OrderNotFound extends RuntimeException {
    private static final long serialVersionUID = 1;

    OrderNotFound(String order) {
      super("There is no order " + order + ".");
    }
  }

  record Line(@NotBlank String sku, Optional<Currency> currency) {
    Line {
      sku = sku.toUpperCase(Locale.ROOT);
    }
  }

  record Order(@Vouches("orders") String id) {}

  interface Orders {
    @ToolMethod(kind = EffectKind.READ, description = "Lists the customer's orders.")
    List<Order> orders(@FromContext("customer") String customer);
  }

  static class Shop implements Orders {
    final List<String> refunds = new CopyOnWriteArrayList<>();

    @Override
    public List<Order> orders(String customer) {
      return List.of(new Order("A-17"), new Order("A-0"));
    }

    @ToolMethod(kind = EffectKind.ONCE, businessKey = "order", notAppliedOn = OrderNotFound.class)
    public void refund(
        @ToolParam(name = "order", description = "Its number.") @Trusted("orders") String order,
        @ToolParam(name = "euros") @Positive @Digits(integer = 3, fraction = 2) BigDecimal euros,
        @ToolParam(name = "lines") List<Line> lines,
        @ToolParam(name = "note") Optional<String> note,
        @FromContext("customer") @NotNull String customer,
        ToolCall call) {
      if (order.equals("A-0")) {
        throw new OrderNotFound(order);
      }
      refunds.add(List.of(order, euros, lines, note, customer, call.run()).toString());
    }
  }

  private final Shop shop = new Shop() {};

  private static RequestedCall refund(String order, String euros) {
    return new RequestedCall(
        "c" + order + euros,
        "refund",
        "{\"order\":\"%s\",\"euros\":%s,\"lines\":[{\"sku\":\"x\"}]}".formatted(order, euros));
  }

  @Test
  void methods_are_tools_with_their_parameters_context_constraints_keys_and_trust() {
    Script script =
        new Script(
            Script.calls(new RequestedCall("c", "orders", "{}")),
            Script.calls(refund("A-17", "1.234")),
            Script.calls(refund("A-0", "5")),
            Script.calls(refund("A-17", "5")),
            Script.calls(refund("A-17", "6")),
            Script.calls(refund("B-1", "5")));
    Agent clerk = script.agent(Tools.of(shop));
    Run run =
        open(clerk, Tools.of(shop))
            .start(RunRequest.of(clerk, ID, "Help").context(Map.of("customer", "ana")))
            .await();

    assertThat(shop.refunds)
        .containsExactly(
            "[A-17, 5, [Line[sku=X, currency=Optional.empty]], Optional.empty, ana, r1]");
    List<String> told = script.lastResults().stream().map(Message::text).toList();
    assertThat(told.get(1)).startsWith("invalid_input").contains("euros");
    assertThat(told.get(2)).isEqualTo("tool_failed: There is no order A-0.");
    assertThat(told.get(4)).startsWith("business_key_used");
    assertThat(run.approvals())
        .singleElement()
        .satisfies(
            wait ->
                assertThat(wait.effect().orElseThrow().input().toString())
                    .contains("B-1", "\"X\""));
    JsonObject shown = script.requests.get(0).tools().get(1).input().asObject();
    assertThat(shown.get("required")).isEqualTo(Json.from(List.of("order", "euros", "lines")));
    assertThat(shown.toString())
        .contains("Its number.", "exclusiveMinimum")
        .doesNotContain("customer");
    assertReplays(run, clerk);
  }

  @Test
  void a_proxy_is_called_and_a_missing_context_value_fails_the_call() {
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Orders.class},
            (self, method, arguments) -> List.of(new Order("via " + arguments[0])));
    Writ writ = open(Tools.of(proxy).with("orders", tool -> tool.version("2")));
    Flow flow =
        flow(
            """
        steps: [{id: a, uses: orders}]
        outputs: {result: "${{ steps.a.output[0].id }}"}
        """);

    assertThat(
            writ.start(RunRequest.of(flow, RunId.of("r2")).context(Map.of("customer", "ana")))
                .await()
                .result(String.class))
        .isEqualTo("via ana");
    assertEnded(run(writ, flow), RunStatus.FAILED, ErrorCode.TOOL_FAILED).contains("customer");
  }

  @Test
  void what_cannot_be_a_tool_is_refused_when_the_tools_are_made() {
    assertRefused(ErrorCode.INVALID_USE, () -> Tools.of(new Object())).contains("@ToolMethod");
    assertRefused(ErrorCode.INVALID_USE, () -> Tools.of(shop).with("refnud", tool -> tool))
        .contains("refund");
    assertRefused(
            ErrorCode.INVALID_USE,
            () ->
                Tools.of(
                    new Object() {
                      @ToolMethod(kind = EffectKind.ONCE)
                      public CompletableFuture<String> later() {
                        return null;
                      }
                    }))
        .contains("too early");
    assertRefused(
            ErrorCode.INVALID_USE,
            () ->
                Tools.of(
                    new Object() {
                      @ToolMethod(kind = EffectKind.ONCE)
                      public void run(@ToolParam(name = "task") Runnable task) {}
                    }))
        .contains("task");
    assertRefused(
            ErrorCode.INVALID_USE,
            () ->
                Tools.of(
                    new Object() {
                      @ToolMethod(kind = EffectKind.ONCE, businessKey = "id")
                      public void pay() {}
                    }))
        .contains("[id]");
    assertRefused(ErrorCode.INVALID_USE, () -> ledger.tool().notAppliedOn(Exception.class));
    assertRefused(ErrorCode.INVALID_USE, () -> ledger.tool().notAppliedOn(IOException.class));
  }

  @Test
  void any_other_exception_of_a_write_is_still_a_doubt() {
    Tool<Ledger.Payment> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  throw new IllegalStateException(new OrderNotFound("A-0"));
                })
            .notAppliedOn(OrderNotFound.class);

    assertThat(run(open(pay), PAY).doubts()).hasSize(1);
  }

  @Test
  void a_java_step_is_started_as_an_agent_is() {
    Tool<Ledger.Payment> pay = ledger.tool();
    Step<Ledger.Payment> once =
        Step.of(
                "pay-once",
                Ledger.Payment.class,
                (payment, context) -> context.call(pay, payment, Ledger.Receipt.class))
            .tools(pay);
    Writ writ = open(once);

    Run run = writ.start(once, ID, Ledger.payment("ana", "5")).await();
    assertThat(run.result(Ledger.Receipt.class)).isEqualTo(new Ledger.Receipt(1));
    assertReplays(run, once);
    assertRefused(
        ErrorCode.INVALID_USE,
        () -> writ.start(once.version("2"), RunId.of("r2"), Ledger.payment("ana", "5")));
  }

  @Test
  void a_policy_that_is_added_to_a_flow_keeps_the_grants_of_its_models() {
    Model remote =
        Model.of(
            "main",
            new ModelClient() {
              @Override
              public String model() {
                return "remote";
              }

              @Override
              public Map<Grant, List<String>> grants() {
                return Map.of(Grant.HOSTS, List.of("models.example.com"));
              }

              @Override
              public ModelReply complete(ModelRequest request, ToolCall call) {
                throw new AssertionError();
              }
            });
    Agent inner = Agent.named("inner").model(remote);
    Agent outer =
        Agent.named("outer").model(ScriptedModel.of("front", List.of("Hello."))).tools(inner);
    Step<JsonValue> step = Step.of("ask", JsonValue.class, (input, context) -> input).tools(remote);
    Writ writ = open(outer, step);

    for (Flow.Builder flow : List.of(inner.flow(), outer.flow(), step.flow())) {
      assertThat(
              writ.plan(flow.policy(Policy.parse("hosts: [shop.example.com]")).build())
                  .policy()
                  .toJson()
                  .toString())
          .contains("models.example.com", "shop.example.com");
    }
  }

  interface Saver<T> {
    @ToolMethod(kind = EffectKind.ONCE, description = "Saves.")
    String save(@ToolParam(name = "item") T item, @ToolParam(name = "more") List<T> more);
  }

  static class LineSaver implements Saver<Line> {
    @Override
    public String save(Line item, List<Line> more) {
      return item.sku() + more.get(0).sku();
    }
  }

  @Test
  void a_method_of_a_generic_interface_has_the_types_that_its_class_gives() {
    Flow saves = flow("steps: [{id: a, uses: save, with: {item: {sku: a}, more: [{sku: b}]}}]");
    Saver<Line> lambda = (item, more) -> "";

    assertThat(run(open(Tools.of(new LineSaver())), saves).effects().get(0).output())
        .contains(Json.from("AB"));
    assertThatThrownBy(() -> Tools.of(lambda)).hasMessageContaining("type variable");
  }
}
