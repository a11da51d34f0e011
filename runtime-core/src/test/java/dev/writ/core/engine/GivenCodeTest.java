package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.Turns;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Calls go by name, so an object that is not the registered one must never stand for it. */
class GivenCodeTest extends AgentFixture {
  private final Tool<Ledger.Payment> pay = ledger.tool();
  private final Script model = new Script(calls(Script.pay("1", "ana", 9000)), says("Done"));
  private final Agent full = model.agent(pay);

  @Test
  void an_agent_with_other_code_than_the_registered_is_refused() {
    Writ writ = open(full);

    for (Agent other :
        List.of(
            full.tools(order),
            full.tools(asking),
            full.returns(Resolution.class),
            full.model(Model.of("main", new Script(says("No")))))) {
      Flow own = other.flow().version("1.0.0").build();
      Flow around =
          Flow.builder("outer")
              .flow("inner", own)
              .step("a", "flow:inner", step -> step.with("prompt", "Help"))
              .build();

      assertRefused(ErrorCode.INVALID_USE, () -> writ.start(other, ID, "Help"))
          .contains("agent:clerk");
      assertRefused(ErrorCode.INVALID_USE, () -> writ.plan(own));
      assertRefused(ErrorCode.INVALID_USE, () -> writ.start(around, ID, Map.of()));
    }
    assertThat(writ.list(RunQuery.all())).isEmpty();
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void an_agent_with_other_settings_is_run_as_given_but_never_as_a_sub_flow() {
    Agent other = full.instructions("No refunds.").tools(order);
    Writ writ = open(full, order);

    Run run = writ.start(other, ID, "Help").await();

    assertSucceeded(run);
    assertThat(ledger.rows).isEmpty();
    assertThat(model.requests).extracting(ModelRequest::instructions).containsOnly("No refunds.");
    assertThat(envelope(run).replay(other.flow().build(), full, order).differences()).isEmpty();
    assertThat(envelope(run).replay(full, order).differences()).isNotEmpty();
    Flow around =
        Flow.builder("outer")
            .flow("inner", other.flow().build())
            .step("a", "flow:inner", step -> step.with("prompt", "Help"))
            .build();
    assertRefused(ErrorCode.INVALID_USE, () -> writ.plan(around)).contains("agent:clerk");
  }

  @Test
  void an_agent_that_is_built_again_from_the_same_parts_is_the_registered_one() {
    Script answers = new Script(says("{\"summary\":\"Fine\",\"refunded\":false}"));
    Supplier<Agent> built =
        () -> answers.agent(pay).instructions("Be kind.").returns(Resolution.class);

    assertSucceeded(open(built.get()).start(built.get(), ID, "Help").await());
  }

  @Test
  void a_step_that_calls_another_tool_than_the_registered_one_blocks_the_run() {
    Ledger.Payment payment = Ledger.payment("ana", "5");
    Run blocked = run(open(work((input, context) -> context.call(asking, payment), pay)), WORK);

    assertEnded(blocked, RunStatus.BLOCKED, ErrorCode.INVALID_USE).contains("tool pay");
    assertThat(ledger.rows).isEmpty();
    assertSucceeded(
        reopen(work((input, context) -> context.call(pay, payment), pay)).resume(ID).await());
  }

  @Test
  void a_loop_that_asks_another_model_than_the_registered_one_blocks_the_run() {
    Model other = Model.of("main", new Script(says("No")));
    Step<JsonValue> loop =
        Step.of(
                "work",
                JsonValue.class,
                (input, context) ->
                    Turns.of(context)
                        .ask(other, ModelRequest.of(List.of(Message.user("Hi")), 10))
                        .message()
                        .text())
            .tools(Model.of("main", model));

    assertEnded(run(open(loop), WORK), RunStatus.BLOCKED, ErrorCode.INVALID_USE);
    assertThat(model.requests).isEmpty();
  }
}
