package dev.writ.core.eval;

import static dev.writ.eval.Finding.Kind.MISSING_WRITE;
import static dev.writ.eval.Finding.Kind.NEW_DENIAL;
import static dev.writ.eval.Finding.Kind.NOT_JUDGED;
import static dev.writ.eval.Finding.Kind.OTHER_ENDING;
import static dev.writ.eval.Finding.Kind.OTHER_WRITE;
import static dev.writ.eval.Finding.Kind.UNANSWERED;
import static dev.writ.eval.Trial.Outcome.CHANGED;
import static dev.writ.eval.Trial.Outcome.INCONCLUSIVE;
import static dev.writ.eval.Trial.Outcome.SAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.eval.Eval;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import dev.writ.tool.ToolProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Every way in which a flow can come to a tool's code ends at the recording. */
class SandboxTest extends EvalFixture {
  private static Flow flow(String keys) {
    return Flow.parse("{writ: 1, name: shop, " + keys + "}");
  }

  private Eval evalOf(Flow flow, Component... components) {
    return Eval.of(flow, components).runs(writ, RunQuery.all());
  }

  @Test
  void a_declared_tool_is_neither_called_nor_discovered() {
    ToolProvider remote =
        new ToolProvider() {
          @Override
          public String section() {
            return "mcp";
          }

          @Override
          public JsonObject settingsSchema() {
            return Json.object().with("type", "object");
          }

          @Override
          public Component configure(Declaration server) {
            return Tool.of(
                    "mcp:" + server.name() + "/send",
                    EffectKind.ONCE,
                    JsonObject.EMPTY,
                    (input, call) -> reached.add("send"))
                .discovery(
                    access -> {
                      reached.add("discovery");
                      return ToolDescription.of(
                          "send", "Sends.", Json.object().with("required", List.of("to")));
                    });
          }
        };
    Component provider = registry -> registry.provide(ToolProvider.class, remote);
    Function<String, Flow> sending =
        with ->
            flow("mcp: {mail: {}}, steps: [{id: a, uses: 'mcp:mail/send', with: " + with + "}]");
    host(provider).start(sending.apply("{to: Ana}"), ID, Map.of()).await();
    assertThat(reached).containsExactly("discovery", "send");

    assertFinds(trial(evalOf(sending.apply("{to: Ana}"), provider)), SAME);
    assertFinds(
        trial(evalOf(sending.apply("{to: Bo}"), provider)), CHANGED, OTHER_WRITE, UNANSWERED);
    assertFinds(
        trial(evalOf(sending.apply("{}"), provider)),
        CHANGED,
        NEW_DENIAL,
        MISSING_WRITE,
        OTHER_ENDING);
    Flow unknown = flow("mcp: {fax: {}}, steps: [{id: a, uses: 'mcp:fax/send', with: {to: Ana}}]");
    assertFinds(trial(evalOf(unknown, provider)), INCONCLUSIVE, NOT_JUDGED);
  }

  @Test
  void a_compensation_is_answered_and_compared() {
    Function<Integer, Flow> undoing =
        euros ->
            flow(
                """
                onFailure: compensate, steps: [
                  {id: a, uses: refund, with: {order: A, euros: 20}, compensate: {uses: refund, with: {order: A, euros: %s}}},
                  {id: b, needs: [a], uses: assert, with: {that: false}}]
                """
                    .formatted(euros));
    Run failed = host(refund).start(undoing.apply(-20), ID, Map.of()).await();
    writ.run(failed.ownCompensation().orElseThrow()).await();

    assertFinds(trial(evalOf(undoing.apply(-20), refund)), SAME);
    assertFinds(trial(evalOf(undoing.apply(-10), refund)), CHANGED, OTHER_WRITE, UNANSWERED);
  }

  @Test
  void a_childs_calls_are_answered_and_compared_and_an_envelope_without_it_is_not_judged() {
    Flow flow = flow("steps: [{id: a, uses: delegate}]");
    Function<Agent, Component[]> parent =
        child ->
            new Component[] {
              child,
              Step.of(
                  "delegate",
                  JsonValue.class,
                  (input, context) ->
                      context.await(
                          context.start(child.flow().build(), Map.of("prompt", "Go.")),
                          String.class))
            };
    Component[] recorded = parent.apply(agent(PAY, "Done."));
    Run run = host(recorded).start(flow, ID, Map.of()).await();
    run.export(folder.resolve("parent.writ"));

    assertFinds(trial(evalOf(flow, recorded)), SAME);
    assertFinds(trial(evalOf(flow, parent.apply(agent("No.")))), CHANGED, MISSING_WRITE);
    assertFinds(trial(Eval.of(flow, recorded).envelopes(folder)), INCONCLUSIVE, NOT_JUDGED);
    writ.run(run.children().get(0)).export(folder.resolve("child.writ"));
    assertFinds(trial(Eval.of(flow, recorded).envelopes(folder)), SAME);
  }

  @Test
  void a_signal_gets_its_answer_only_for_its_prompt_and_timers_and_drawn_ids_change_nothing() {
    BiFunction<String, Duration, Step<JsonValue>> asking =
        (prompt, pause) ->
            Step.of(
                    "ask",
                    JsonValue.class,
                    (input, context) -> {
                      int euros = context.signal(prompt, Integer.class);
                      context.sleep(pause);
                      return context.call(
                          refund, new Refund(context.uuid() + " at " + context.now(), euros));
                    })
                .tools(refund);
    Flow flow = flow("steps: [{id: a, uses: ask}]");
    Run waiting = host(asking.apply("How much?", Duration.ZERO)).start(flow, ID, Map.of()).await();
    writ.signal(waiting.waits().get(0).id(), 20, "ada", "").await();

    assertFinds(trial(evalOf(flow, asking.apply("How much?", Duration.ofDays(3)))), SAME);
    assertFinds(
        trial(evalOf(flow, asking.apply("How little?", Duration.ZERO))), INCONCLUSIVE, UNANSWERED);
  }

  @Test
  void a_raised_budget_is_raised_again_and_no_further() {
    Flow flow =
        flow(
            "budget: {toolCalls: 1}, steps: [{id: a, uses: 'agent:support', with: {prompt: Go.}}]");
    Agent agent = agent(LOOK, PAY, "Done.");
    host(agent).start(flow, ID, Map.of()).await();
    writ.raiseBudget(ID, Budget.unlimited().limit(Budget.TOOL_CALLS, 2), "ada", "").await();

    assertFinds(trial(evalOf(flow, agent)), SAME);
    assertFinds(trial(evalOf(flow, agent(LOOK, LOOK, PAY, "Done."))), INCONCLUSIVE, UNANSWERED);
  }

  @Test
  void a_call_that_other_runs_had_left_no_room_for_is_not_judged_by_an_empty_limit() {
    Flow flow =
        flow(
            "policy: {limits: [{name: one, tool: refund, max: 1}]}, steps: [{id: a, uses: refund, with: {order: A, euros: 20}}]");
    host(refund).start(flow, RunId.of("earlier"), Map.of()).await();
    assertThat(writ.start(flow, ID, Map.of()).await().status()).isEqualTo(RunStatus.FAILED);

    assertFinds(trial(Eval.of(flow, refund).runs(writ, List.of(ID))), INCONCLUSIVE, UNANSWERED);
  }

  @Test
  void a_trial_that_takes_too_long_is_not_judged() {
    record("Done.");
    Agent stuck =
        agent()
            .model(
                Model.of(
                    "main",
                    new ModelClient() {
                      @Override
                      public String model() {
                        return "stuck";
                      }

                      @Override
                      public ModelReply complete(ModelRequest request, ToolCall call) {
                        throw ToolException.unavailable("Busy.", Duration.ofHours(1));
                      }
                    }));

    assertFinds(
        trial(Eval.of(stuck).runs(writ, List.of(ID)).timeout(Duration.ofMillis(100))),
        INCONCLUSIVE,
        NOT_JUDGED);
  }
}
