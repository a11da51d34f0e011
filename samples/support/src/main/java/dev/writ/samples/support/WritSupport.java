package dev.writ.samples.support;

import static dev.writ.tool.EffectKind.ONCE;
import static dev.writ.tool.EffectKind.READ;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.FromContext;
import dev.writ.tool.ToolMethod;
import dev.writ.tool.Tools;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/** The agent on Writ, with a daily limit for each customer and an approval of large refunds. */
@Service
public record WritSupport(Writ writ, Agent agent) {
  private static final Policy POLICY =
      Policy.parse(
          """
      ask: [{tool: refund, when: "input.euros > 100"}]
      limits: [{name: daily, tool: refund, sum: input.euros, per: context.customer, within: 24h, max: 500}]""");

  /** What the model may do. */
  public record Orders(Shop shop) {
    @ToolMethod(kind = READ, description = "Lists the customer's orders.")
    public List<String> orders(@FromContext String customer) {
      return shop.orders(customer);
    }

    @ToolMethod(kind = READ, description = "Says where an order is.")
    public String track(@FromContext String customer, String order) {
      return shop.track(customer, order);
    }

    @ToolMethod(kind = ONCE, description = "Pays an order back.")
    public String refund(@FromContext String customer, String order, int euros) {
      return shop.refund(customer, order, euros);
    }
  }

  @Bean
  static Agent support(Model model, Shop shop) {
    Agent agent = Agent.named("support").model(model).instructions("Settle the complaint.");
    return agent.tools(Tools.of(new Orders(shop)));
  }

  public Run ask(String ticket, String customer, String message) {
    Flow flow = agent.flow().context("customer", Json.schema(String.class)).policy(POLICY).build();
    RunRequest request = RunRequest.of(flow, RunId.of(ticket)).inputs(Map.of("prompt", message));
    return writ.start(request.context(Map.of("customer", customer))).await();
  }

  public Run approve(String approval, String approver) {
    return writ.approve(approval, approver).await();
  }
}
