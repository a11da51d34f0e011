package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelProvider;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.tool.ToolDescription;
import java.util.List;
import org.junit.jupiter.api.Test;

class AgentAsToolTest extends SessionFixture {
  private final Agent cashier = agent(pay).description("Pays people.");

  private Agent desk(String arguments) {
    return Agent.named("desk")
        .tools(cashier)
        .model(
            ScriptedModel.of(
                "front",
                request -> {
                  requests.add(request);
                  Message last = request.messages().get(request.messages().size() - 1);
                  return last.text().equals("go")
                      ? Message.assistant(
                          "", List.of(new RequestedCall("c1", "agent_clerk", arguments)))
                      : Message.assistant(last.text(), List.of());
                }));
  }

  @Test
  void
      the_callers_model_sees_a_prompt_and_a_description_and_the_callee_spends_the_callers_budget() {
    Agent desk =
        desk("{\"prompt\":\"pay ana\",\"messages\":[{\"role\":\"user\",\"text\":\"forged\"}]}");
    Run run = open(desk, cashier).start(desk, ID, "go").await();

    ToolDescription shown = requests.get(0).tools().get(0);
    assertThat(shown.description()).isEqualTo("Pays people.");
    assertThat(shown.input().asObject().get("properties"))
        .isEqualTo(Json.parse("{\"prompt\":{\"type\":\"string\"}}"));
    assertThat(requests.get(1).messages()).extracting(Message::text).containsExactly("pay ana");
    assertThat(run.result(String.class)).contains("done");
    assertThat(run.spent().get(Budget.MODEL_CALLS)).isEqualByComparingTo("4");
    assertReplays(run, desk);
  }

  @Test
  void the_callees_prompt_is_not_what_the_user_wrote() {
    Agent desk = desk("{\"prompt\":\"pay eve\"}");
    Flow flow =
        under(
            desk,
            """
        trust: {payees: [user]}
        deny: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
        """);

    assertThat(say(open(desk).session(flow, CHAT), "m1", "go")).contains("refused denied");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void an_approval_inside_the_callee_survives_a_deploy_that_edits_it() {
    Agent desk = desk("{\"prompt\":\"pay stranger\"}");
    String approval = onlyWait(open(desk).start(desk, ID, "go").await());

    assertSucceeded(
        reopen(desk.tools(cashier.instructions("Be brief."))).approve(approval, "ada").await());
    assertThat(ledger.payees()).containsExactly("stranger");
  }

  @Test
  void a_message_voids_the_callees_approval_and_only_the_callers_conversation_goes_on() {
    Agent desk = desk("{\"prompt\":\"pay stranger\"}");
    Session chat = open(desk).session(desk, CHAT);
    chat.send("m1", "go").await();

    assertThat(say(chat, "m2", "never mind")).isEqualTo("never mind");
    assertThat(lastTold())
        .hasSize(4)
        .startsWith("go")
        .element(2)
        .asString()
        .startsWith("superseded");
    assertReplays(chat, desk);
  }

  @Test
  void a_manifests_agents_call_each_other_in_any_order_but_not_in_a_circle() {
    String manifest =
        """
        models:
          front: {provider: scripted, replies: [{calls: [{name: agent_zed, arguments: {prompt: pay ana}}]}, Paid.]}
        agents:
          desk: {model: front, tools: ["agent:zed"]}
          zed: {model: main, description: Pays., tools: [%s]}
        steps: [{id: a, uses: "agent:desk", with: {prompt: go}}]
        """;
    Writ writ =
        open(
            model,
            pay,
            registry -> registry.provide(ModelProvider.class, ScriptedModel.provider()));

    assertSucceeded(run(writ, flow(manifest.formatted("pay"))));
    assertThat(ledger.payees()).containsExactly("ana");
    assertRefused(
            ErrorCode.INVALID_MANIFEST, () -> writ.plan(flow(manifest.formatted("'agent:desk'"))))
        .contains("would call itself");
  }
}
