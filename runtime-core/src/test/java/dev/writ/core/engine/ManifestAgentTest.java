package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManifestAgentTest extends EngineFixture {
  private static final Flow CLERK =
      flow(
          """
      models:
        main: {provider: script, stream: true}
      agents:
        clerk: {model: main, instructions: Pay., tools: [pay], maxTurns: 3, output: {type: array, items: {type: integer}}}
      steps: [{id: a, uses: agent:clerk, with: {prompt: {ticket: 7}}}]
      outputs: {rows: "${{ steps.a.output }}"}
      """);

  private final Script model =
      new Script(Script.calls(Script.pay("1", "ana", 5)), Script.says("{\"value\":[1]}"));
  private final Tool<?> pay = ledger.tool().askWhen(payment -> true);

  @Test
  void a_declared_agent_resumes_from_its_stored_plan_and_replays_without_its_provider() {
    Writ first = open(model, pay);
    assertThat(first.plan(CLERK).models()).containsExactly(Map.entry("main", "script-1"));
    String wait = onlyWait(run(first, CLERK));

    assertEnded(
            reopen(pay).approve(wait, "lead").await(), RunStatus.BLOCKED, ErrorCode.TOOL_MISSING)
        .contains("model:main");
    Run run = reopen(model, pay).run(ID).await();

    assertThat(run.outputs().get("rows")).hasToString("[1]");
    assertThat(model.requests.get(0).messages().get(0).text()).isEqualTo("{\"ticket\":7}");
    assertReplays(run, model, pay);
    assertThat(envelope(run).replay().verdict()).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(
            envelope(run)
                .replay(Flow.parse(CLERK.toJson().toString().replace("Pay.", "Pay!")), model, pay)
                .verdict())
        .isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void every_mistake_in_models_agents_and_the_budget_is_reported_at_once() {
    Flow wrong =
        flow(
            """
        budget: {token: 5, time: soon, money: -1}
        models:
          a: {provider: scrip}
          b: {provider: script, straem: true}
          c: {provider: script, stream: maybe, onLostReply: panic}
        agents:
          x: {model: d, tools: [pai, "model:c"], maxTurns: 0, instructions: "${{ inputs.x }}", output: {typ: string}}
        steps: [{id: s, uses: agent:x, with: {promt: Hi}}]
        """);

    WritException error =
        catchThrowableOfType(WritException.class, () -> open(model, pay).plan(wrong));

    assertThat(error.problems())
        .allMatch(problem -> problem.line() > 0)
        .extracting(Problem::path)
        .contains(
            "budget.token",
            "budget.time",
            "budget.money",
            "models.a.provider",
            "models.b.straem",
            "models.c.stream",
            "models.c.onLostReply",
            "agents.x.model",
            "agents.x.tools[0]",
            "agents.x.tools[1]",
            "agents.x.maxTurns",
            "agents.x.instructions",
            "agents.x.output.typ",
            "steps[0].with.promt");
  }

  @Test
  void a_model_that_cannot_take_the_tools_is_refused_before_any_run() {
    ModelClient plain =
        new ModelClient() {
          @Override
          public String model() {
            return "plain";
          }

          @Override
          public ModelReply complete(ModelRequest request, ToolCall call) {
            throw new AssertionError();
          }

          @Override
          public void check(ModelRequest request) {
            if (!request.tools().isEmpty()) {
              throw new WritException(ErrorCode.INVALID_INPUT, "It takes no tools.");
            }
          }
        };
    Model hosts = Model.of("plain", plain);

    assertRefused(ErrorCode.INVALID_USE, () -> open(Agent.named("a").model(hosts).tools(pay)))
        .contains("It takes no tools");
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () ->
                open(hosts, pay)
                    .plan(
                        flow(
                            """
        agents: {a: {model: plain, tools: [pay]}}
        steps: [{id: s, uses: agent:a, with: {prompt: Hi}}]
        """)))
        .contains("It takes no tools");
  }
}
