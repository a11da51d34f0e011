package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Prices;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.ToolCall;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run waits for an approval while its Java agent, or that agent's model, is replaced. */
class AgentDeployTest extends AgentFixture {
  private static final String FINE = "{\"summary\":\"Fine\",\"refunded\":true}";

  record Checked(String summary) {
    Checked {
      if (summary.equals("bad")) {
        throw new IllegalArgumentException("Say more.");
      }
    }
  }

  record Wider(String summary, Optional<String> note) {}

  private final Script script = new Script(calls(Script.pay("1", "ana", 5)), says(FINE));
  private final Model main = Model.of("main", script);
  private final Agent first =
      Agent.named("clerk")
          .model(main)
          .instructions("Be knid, ${{ x }}.")
          .tools(asking)
          .returns(Resolution.class);

  /** The settings of the client that got each request. */
  private final List<JsonObject> asked = new CopyOnWriteArrayList<>();

  private final ModelProvider provider =
      new ModelProvider() {
        @Override
        public String name() {
          return "remote";
        }

        @Override
        public JsonObject settingsSchema() {
          return Json.parse(
                  """
                  {"properties": {"model": {}, "host": {}, "note": {}, "temperature": {},
                                  "effort": {"enum": ["low", "high"]}}}""")
              .asObject();
        }

        @Override
        public ModelClient configure(JsonObject settings) {
          return new Remote(settings);
        }
      };

  private final class Remote implements ModelClient {
    private final JsonObject settings;

    Remote(JsonObject settings) {
      this.settings = settings;
    }

    private String host() {
      return settings.find("host").map(JsonValue::asText).orElse("a.example");
    }

    @Override
    public String model() {
      return settings.get("model").asText();
    }

    @Override
    public Map<Grant, List<String>> grants() {
      return Map.of(Grant.HOSTS, List.of(host()));
    }

    @Override
    public void authorise(Authority authority) {
      if (!authority.allows(Grant.HOSTS, host()::equals)) {
        throw new WritException(ErrorCode.DENIED, "The host is not granted.");
      }
    }

    @Override
    public ModelReply complete(ModelRequest request, ToolCall call) throws Exception {
      asked.add(settings);
      return script.complete(request, call);
    }
  }

  private Model remote(Map<String, ?> settings) {
    return Model.of("main", provider, settings);
  }

  private Run approve(String wait, Component... components) {
    return reopen(components).approve(wait, "lead").await();
  }

  @ParameterizedTest
  @ValueSource(strings = {"edited", "renamed", "removed"})
  void a_waiting_run_ends_on_the_agent_that_it_began_with(String change) {
    String wait = onlyWait(run(first));
    Component today =
        switch (change) {
          case "edited" ->
              first
                  .instructions("Be kind.")
                  .tools(order, asking)
                  .maxTurns(1)
                  .maxOutputTokens(9)
                  .returns(Wider.class);
          case "renamed" -> Agent.named("other").model(main).tools(asking);
          default -> main;
        };

    Run run = approve(wait, today, asking);

    assertSucceeded(run);
    assertThat(run.outputs().get("result")).isEqualTo(Json.parse(FINE));
    assertThat(ledger.rows).hasSize(1);
    assertThat(script.requests.get(1).toJson().with("messages", null))
        .isEqualTo(script.requests.get(0).toJson().with("messages", null));
    assertThat(run.caveats()).isEmpty();
    assertReplays(run, first);
    assertThat(
            envelope(run)
                .replay(first.instructions("Be kind."), Component.previous(first))
                .verdict())
        .isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void a_run_is_blocked_on_the_name_of_a_model_or_tool_that_is_gone() {
    String wait = onlyWait(run(first));
    assertEnded(approve(wait, asking), RunStatus.BLOCKED, ErrorCode.TOOL_MISSING)
        .contains("model:main");
    assertEnded(reopen(main).resume(ID).await(), RunStatus.BLOCKED, ErrorCode.TOOL_MISSING)
        .contains("pay");
    assertSucceeded(reopen(Component.previous(first)).resume(ID).await());
  }

  @Test
  void an_answer_that_a_removed_java_type_refused_stays_refused() {
    Script twice =
        new Script(
            says("{\"summary\":\"bad\"}"),
            calls(Script.pay("1", "ana", 5)),
            says("{\"summary\":\"ok\"}"));
    String wait = onlyWait(run(twice.agent(asking).returns(Checked.class)));

    Run run = approve(wait, Model.of("main", twice), asking);

    assertThat(run.outputs().get("result")).hasToString("{\"summary\":\"ok\"}");
    assertThat(twice.requests).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void the_answer_keeps_its_schema_and_the_checks_of_a_java_type_that_still_fits(boolean same) {
    Script late =
        new Script(
            calls(Script.pay("1", "ana", 5)),
            says("{\"summary\":\"bad\"}"),
            says("{\"summary\":\"ok\"}"));
    Agent agent = late.agent(asking).returns(Checked.class);
    String wait = onlyWait(run(agent));

    Run run = approve(wait, agent.instructions("New.").returns(same ? Checked.class : Wider.class));

    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.object().with("summary", same ? "ok" : "bad"));
  }

  @Test
  void a_providers_model_is_made_again_from_a_record_that_holds_none_of_its_texts() {
    Map<String, ?> old =
        Map.of("model", "small", "effort", "low", "temperature", 1, "note", "hush-hush");
    String wait = onlyWait(run(first.model(remote(old))));

    Run run =
        approve(
            wait,
            first.model(
                remote(
                    Map.of(
                        "model",
                        "large",
                        "effort",
                        "high",
                        "note",
                        "hush-hush",
                        "host",
                        "b.example"))));

    assertSucceeded(run);
    assertThat(asked).hasSize(2).containsOnly(Json.from(old).asObject());
    assertThat(run.models()).containsExactly(Map.entry("main", "small"));
    assertThat(run.caveats()).isEmpty();
    assertThat(Journals.of(run).toString()).doesNotContain("hush-hush");
  }

  @Test
  void a_model_that_cannot_be_had_is_replaced_by_todays_at_its_price_and_the_run_says_so() {
    Prices prices =
        Prices.parse(
            "{version: v, models: {small: {input: 1, output: 1}, large: {input: 1000, output: 1000}}}");
    Agent old = first.model(remote(Map.of("model", "small", "note", "one")));
    String wait = onlyWait(open(old, prices).start(old, ID, "Help").await());

    Run run = approve(wait, first.model(remote(Map.of("model", "large", "note", "two"))), prices);

    assertSucceeded(run);
    assertThat(run.effects())
        .filteredOn(call -> call.tool().equals("model:main"))
        .extracting(call -> call.output().orElseThrow().asObject().get("model").asText())
        .containsExactly("small", "large");
    assertThat(run.spent().get(Budget.MONEY)).isEqualByComparingTo("0.11011");
    assertThat(run.models()).containsExactly(Map.entry("main", "large"));
    assertThat(run.caveats()).singleElement().asString().contains("small", "large");
  }

  @Test
  void a_substitute_gets_no_grant_that_the_run_lacks_and_the_previous_model_ends_the_run() {
    Model old = remote(Map.of("model", "small", "host", "old.example"));
    Agent today = first.model(remote(Map.of("model", "large", "host", "new.example")));
    String wait = onlyWait(run(first.model(old)));

    assertEnded(approve(wait, today), RunStatus.BLOCKED, ErrorCode.TOOL_CHANGED)
        .contains("small", "Component.previous");

    Writ both = reopen(today, Component.previous(old));
    Run run = both.resume(ID).await();
    assertSucceeded(run);
    assertThat(run.caveats()).isEmpty();
    both.start(today, RunId.of("r2"), "Help").await();
    assertThat(asked)
        .extracting(settings -> settings.get("model").asText())
        .containsExactly("small", "small", "large");
  }

  @Test
  void an_agent_that_is_built_twice_from_a_providers_settings_is_one_agent() {
    Map<String, ?> settings = Map.of("model", "small");
    Writ writ = open(first.model(remote(settings)), first.model(remote(settings)));
    assertThat(writ.start(first.model(remote(settings)), ID, "Help").await().approvals())
        .hasSize(1);
    assertRefused(
            ErrorCode.INVALID_USE,
            () -> writ.start(first.model(remote(Map.of("model", "large"))), RunId.of("r2"), "Help"))
        .contains("model main");
  }
}
