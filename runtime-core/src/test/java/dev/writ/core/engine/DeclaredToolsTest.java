package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Policy;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolProvider;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DeclaredToolsTest extends EngineFixture {
  private static final JsonValue NUMBER =
      Json.parse("{\"type\":\"object\",\"properties\":{\"n\":{\"type\":\"integer\"}}}");
  private static final Flow REMOTE =
      flow(
          """
      inputs: {n: {default: 1}}
      remote: {box: {greeting: Hi}}
      steps: [{id: a, uses: "remote:box/echo", with: {n: "${{ inputs.n }}"}}]
      outputs: {said: "${{ steps.a.output }}"}
      """);

  private final AtomicInteger discoveries = new AtomicInteger();
  private final Component remote =
      registry ->
          registry.provide(
              ToolProvider.class,
              new ToolProvider() {
                @Override
                public String section() {
                  return "remote";
                }

                @Override
                public JsonObject settingsSchema() {
                  return Json.parse("{\"properties\":{\"greeting\":{\"type\":\"string\"}}}")
                      .asObject();
                }

                @Override
                public Component configure(Declaration declared) {
                  return tools ->
                      declared
                          .members()
                          .forEach(
                              member ->
                                  tools.add(
                                      Tool.of(
                                              "remote:" + declared.name() + "/" + member,
                                              EffectKind.ONCE,
                                              JsonObject.EMPTY,
                                              (input, call) ->
                                                  declared.settings().get("greeting").asText()
                                                      + ", "
                                                      + call.description().description())
                                          .discovery(
                                              access ->
                                                  ToolDescription.of(
                                                      member,
                                                      "edition " + discoveries.incrementAndGet(),
                                                      NUMBER))));
                }
              });

  @Test
  void a_discovered_schema_is_pinned_at_the_start_and_checked_in_replay_too() {
    Writ writ = open(remote);
    assertThat(writ.plan(REMOTE).tools()).containsOnlyKeys("remote:box/echo");
    assertSucceeded(
        writ.start(RunRequest.of(REMOTE, RunId.of("dry")).mode(RunMode.DRY_RUN)).await());
    assertThat(discoveries).hasValue(0);

    Run good = run(writ, REMOTE);
    Run bad = writ.start(REMOTE, RunId.of("r2"), Map.of("n", "one")).await();

    assertThat(good.outputs().get("said").asText()).isEqualTo("Hi, edition 1");
    assertEnded(bad, RunStatus.FAILED, ErrorCode.INVALID_INPUT);
    assertReplays(good, remote);
    assertReplays(bad, remote);
    assertThat(envelope(good).replay().verdict()).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(discoveries).hasValue(2);
  }

  @Test
  void a_tool_that_is_always_denied_is_not_discovered() {
    assertEnded(
        run(
            open(
                builder ->
                    builder.register(remote).policy(Policy.parse("deny: ['tool:remote:*']"))),
            REMOTE),
        RunStatus.FAILED,
        ErrorCode.DENIED);
    assertThat(discoveries).hasValue(0);
  }

  @Test
  void an_agent_waits_inside_a_step_that_it_calls_and_sees_only_that_step() {
    Step<JsonValue> twice =
        Step.of(
                "twice",
                NUMBER,
                (input, context) ->
                    List.of(
                        context.call("pay", Ledger.payment("a", "1")),
                        context.signal("Go on?", Boolean.class)))
            .tools(ledger.tool())
            .description("Pays, and asks.");
    Script model =
        new Script(
            calls(
                new RequestedCall("1", "twice", "{}"),
                new RequestedCall("2", "twice", "{\"n\":\"x\"}")),
            says("Done"));
    Agent agent = model.agent(twice);
    Run waiting = open(agent).start(agent, ID, "Go").await();

    Run run = reopen(agent).signal(onlyWait(waiting), true, "ana", "").await();

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(1);
    assertThat(model.requests.get(0).tools())
        .extracting(ToolDescription::name, ToolDescription::description)
        .containsExactly(tuple("twice", "Pays, and asks."));
    assertThat(model.lastResults()).extracting(Message::isError).containsExactly(false, true);
    assertThat(model.lastResults().get(0).text()).isEqualTo("[{\"row\":1},true]");
    assertReplays(run, agent);
  }

  @Test
  void a_step_that_is_called_cannot_use_its_callers_tools() {
    Step<JsonValue> inner =
        Step.of(
            "inner",
            JsonValue.class,
            (input, context) -> context.call("pay", Ledger.payment("a", "1")));

    assertEnded(
        run(
            open(
                Step.of("work", JsonValue.class, (input, context) -> context.call("inner", 1))
                    .tools(inner, ledger.tool())),
            WORK),
        RunStatus.FAILED,
        ErrorCode.DENIED);
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () -> open(work((input, context) -> 1).calls("absent")).plan(WORK))
        .contains("work calls absent");
  }

  @Test
  void a_pack_offers_flows_and_tools_and_sets_nothing_else() {
    Writ writ = open(remote);
    Flow user = flow("packs: {kit: {}}\nsteps: [{id: a, uses: 'flow:greet'}]");
    String kit =
        "remote: {box: {greeting: Hi}}\nflows: {greet: {version: 1.0.0, steps: [{id: b, uses: 'remote:box/echo'}]}}\n";
    Flow whole = user.including("kit", flow(kit), Json.from("1.0.0"));

    assertSucceeded(run(writ, whole));
    assertThat(writ.plan(whole).toJson().get("manifest").asObject().get("packs"))
        .hasToString("{\"kit\":\"1.0.0\"}");
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> writ.plan(user))
        .contains("has not been resolved");
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () ->
                writ.plan(
                    user.including("kit", flow(kit + "policy: {commands: [sh]}"), JsonNull.NULL)))
        .contains("cannot set 'policy'");
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () -> writ.plan(whole.including("twin", flow(kit), JsonNull.NULL)))
        .contains("a flow of this name", "declares remote:box too");
  }
}
