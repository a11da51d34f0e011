package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Contract;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.verify.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The changes whose verdict depends on what the recorded run did, and those made in Java. */
class ReplayChangesTest extends CompareFixture {
  private static final String PAYS = "uses: pay, with: {to: ana, amount: 5}";
  private static final Flow TALK = flow("steps: [{id: a, uses: agent:clerk, with: {prompt: Hi}}]");

  private final Tool<?> pay = ledger.tool();
  private final Script script = new Script(Script.says("Hello."));

  private record Provider(String name, ModelClient client) implements ModelProvider {
    @Override
    public JsonObject settingsSchema() {
      return Json.parse("{\"properties\":{\"temperature\":{},\"header\":{}}}").asObject();
    }

    @Override
    public ModelClient configure(JsonObject settings) {
      return client;
    }
  }

  private Replay replay(String recorded, String today) {
    return envelope(fresh(flow(recorded), pay)).replay(flow(today), pay);
  }

  private Model model(String provider, Map<String, ?> settings) {
    return Model.of("main", new Provider(provider, script), settings);
  }

  private static Agent clerk(Model model) {
    return Agent.named("clerk").model(model);
  }

  @Test
  void paying_before_the_check_is_unacceptable() {
    String steps =
        "steps: [{id: check, %s uses: assert, with: {that: 1 < 2}}, {id: pay, %s " + PAYS + "}]";

    assertDiffers(
        replay(steps.formatted("", "needs: [check],"), steps.formatted("needs: [pay],", "")),
        "steps.pay.needs",
        "recorded: [\"check\"]",
        "replayed: []");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      all    | all    | [a, b] | [b, a] | acceptable
      all    | all    | [a, b] | [b]    | acceptable
      all    | all    | [b]    | [a, b] | acceptable
      always | always | [a, b] | [b]    | acceptable
      always | all    | [a, b] | [b]    | acceptable_with_warnings
      all    | any    | [a, b] | [b]    | acceptable_with_warnings
      all    | all    | [a]    | [a, b] | acceptable_with_warnings
      all    | all    | [a, b] | [a]    | unacceptable
      """)
  void a_need_is_redundant_only_if_the_others_imply_all_that_it_gives(
      String joinOfB, String joinOfC, String recorded, String today, String verdict) {
    String steps =
        "steps: [{id: a, uses: value}, {id: b, needs: [a], join: %s, uses: value}, {id: c, join: %s, needs: %s, "
            + PAYS
            + "}]";

    assertThat(
            replay(
                    steps.formatted(joinOfB, joinOfC, recorded),
                    steps.formatted(joinOfB, joinOfC, today))
                .verdict())
        .hasToString(verdict);
  }

  @Test
  void a_new_order_against_the_recorded_one_is_unacceptable_if_either_step_wrote() {
    String steps = "steps: [{id: a, %s %s}, {id: b, uses: value}]";

    assertDiffers(
        replay(steps.formatted("", PAYS), steps.formatted("needs: [b],", PAYS)),
        "step a, at needs",
        "waits for b");
    assertTolerated(
        replay(steps.formatted("", "uses: value"), steps.formatted("needs: [b],", "uses: value")),
        "steps.a.needs");
  }

  @Test
  void a_dropped_need_is_unacceptable_in_a_sub_flow_that_the_recording_skipped() {
    String body =
        """
        flows: {f: {version: 1.0.0, steps: [{id: a, uses: value}, {id: b, %s uses: value}]}}
        steps: [{id: s, when: false, uses: flow:f}]
        """;

    assertDiffers(
        replay(body.formatted("needs: [a],"), body.formatted("")), "flows.f.steps.b.needs");
  }

  @Test
  void the_order_of_declaration_counts_only_where_it_decides_what_starts_first() {
    String a = "{id: a, uses: value}";
    String after = "{id: b, needs: [a], uses: value}";
    String beside = "{id: b, uses: value}";
    String steps = "steps: [%s, %s]";

    assertSame(replay(steps.formatted(a, after), steps.formatted(after, a)));
    assertTolerated(replay(steps.formatted(a, beside), steps.formatted(beside, a)), "steps was");
  }

  @Test
  void a_step_that_a_failure_stopped_may_not_be_given_the_chance_to_start() {
    String check = "{id: check, uses: assert, with: {that: false}}";
    String payment = "{id: pay, " + PAYS + "}";
    String recorded = "steps: [%s, %s]".formatted(check, payment);

    assertDiffers(replay(recorded, "steps: [%s, %s]".formatted(payment, check)), "at steps");
    assertDiffers(replay(recorded, "concurrency: 2\n" + recorded), "at concurrency");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_failed_run_must_be_undone_as_it_was() {
    String body =
        """
        onFailure: compensate
        steps:
          - {id: pay, %s, compensate: {uses: pay, with: {to: shop, amount: 5}}}
          - {id: check, needs: [pay], uses: assert, with: {that: false}}
        """
            .formatted(PAYS);

    assertDiffers(replay(body, body.replace("shop", "bo")), "steps.pay.compensate.with.to");
    assertDiffers(replay(body, body.replace("onFailure: compensate", "")), "at onFailure");
  }

  @Test
  void a_timeout_that_ended_a_step_may_not_change() {
    Tool<String> slow =
        Tool.read(
            "slow",
            String.class,
            text -> {
              clock.advance(Duration.ofSeconds(1));
              new CountDownLatch(1).await();
              return text;
            });
    String body = "steps: [{id: a, uses: slow, with: x, timeout: %s}]";
    Run run = fresh(flow(body.formatted("20ms")), slow);

    assertEnded(run, RunStatus.FAILED, ErrorCode.TIMEOUT);
    assertDiffers(envelope(run).replay(flow(body.formatted("1h")), slow), "steps.a.timeout");
  }

  @Test
  void a_wait_counts_against_an_expiry_and_not_against_a_timeout() {
    String body =
        "policy: {ask: [{tool: pay, expires: %s}]}\nsteps: [{id: a, timeout: %s, " + PAYS + "}]";
    Writ writ = open(pay);
    String wait = onlyWait(run(writ, flow(body.formatted("1d", "1d"))));
    clock.advance(Duration.ofHours(2));
    Envelope envelope = envelope(writ.approve(wait, "lead").await());

    assertDiffers(envelope.replay(flow(body.formatted("1h", "1d")), pay), "calls['pay#1'].expires");
    assertTolerated(
        envelope.replay(flow(body.formatted("3h", "1m")), pay), "expires", "steps.a.timeout");
  }

  @Test
  void white_space_is_no_difference_where_an_expression_is_quoted_in_a_message() {
    String body =
        """
        policy: {deny: [{tool: pay, when: "input.amount~>~1"}]}
        verification: {rules: {never: {that: "1~>~2"}}}
        contract: {objective: "Pay ~ana."}
        steps:
          - {id: a, onFailure: continue, %s}
          - {id: b, onFailure: continue, uses: value, verify: [never]}
          - {id: c, onFailure: continue, uses: value, with: "${{~[1]~<~'x'~}}"}
          - {id: d, onFailure: continue, uses: value, loop: {while: "index~<~5", max: 1}}
          - id: e
            needs: [a, b, c, d]
            join: always
            uses: value
            with: ${{ [steps.a.error, steps.b.error, steps.c.error, steps.d.error] }}
        outputs: {errors: "${{ steps.e.output }}"}
        """
            .formatted(PAYS);
    Run tight = fresh(flow(body.replace("~", "")), pay);
    Flow spaced = flow(body.replace("~", " "));

    assertThat(tight.outputs().toString()).contains("input.amount>1", "1>2", "[1]<'x'", "index<5");
    for (Replay found :
        List.of(envelope(tight).replay(spaced, pay), compare(tight, fresh(spaced, pay)))) {
      assertThat(found.differences()).isEmpty();
      assertThat(found.warnings())
          .allMatch(warning -> tight.caveats().stream().anyMatch(warning::endsWith));
    }
  }

  @Test
  void white_space_in_quotes_and_in_results_is_a_difference() {
    String body = "steps: [{id: a, when: \"'a%sb' != ''\", uses: value}]";
    String asks = "steps: [{id: a, when: 1%s<2, uses: ask}]";

    assertTolerated(replay(body.formatted(" "), body.formatted("  ")), "steps.a.when");
    assertDiffers(
        compare(
            fresh(flow(asks.formatted("")), asking("a b")),
            fresh(flow(asks.formatted(" ")), asking("ab"))),
        "step a");
  }

  @Test
  void white_space_is_no_difference_in_a_java_rule_or_contract() {
    Flow flow = flow("steps: [{id: a, uses: agent:clerk, with: {prompt: Hi}, verify: [short]}]");
    Agent clerk = clerk(model("one", Map.of()));
    Component rule = Rule.expression("short", "output.text!=''");
    Envelope envelope =
        envelope(fresh(flow, clerk.contract(Contract.parse("objective: Be kind.")), rule));
    Agent spaced = clerk.contract(Contract.parse("objective: Be   kind."));

    assertSame(envelope.replay(spaced, Rule.expression("short", "output.text != ''")));
    assertDiffers(
        envelope.replay(spaced, Rule.expression("short", "output.text != ' '")), "rule:short");
  }

  @Test
  void another_java_model_provider_or_option_is_unacceptable() {
    Model model = model("one", Map.of("temperature", 0.2));
    Run run = fresh(TALK, clerk(model));
    Envelope envelope = envelope(run);
    Model warmer = model("one", Map.of("temperature", 0.9));

    assertSame(envelope.replay(clerk(model("one", Map.of("temperature", 0.2)))));
    assertDiffers(envelope.replay(clerk(warmer)), "models.main.temperature", "0.2", "0.9");
    assertDiffers(envelope.replay(TALK, clerk(warmer)), "models.main.temperature");
    assertDiffers(
        envelope.replay(clerk(model("two", Map.of("temperature", 0.2)))), "models.main.provider");
    assertDiffers(envelope.replay(clerk(model.contextWindow(64_000))), "models.main.contextWindow");
    assertDiffers(
        envelope.replay(clerk(ScriptedModel.of("main", List.of("Hello.")))),
        "models.main.model",
        "script-1");
    assertDiffers(envelope.replay(clerk(model).fallback(Model.of("spare", script))), "model:spare");
    assertDiffers(compare(run, fresh(TALK, clerk(warmer))), "settings.main.temperature");
  }

  @Test
  void the_text_of_a_java_models_option_is_compared_and_not_recorded() {
    Run run = fresh(TALK, clerk(model("one", Map.of("header", "Bearer hunter2"))));
    Replay replay = envelope(run).replay(clerk(model("one", Map.of("header", "Bearer hunter3"))));

    assertDiffers(replay, "models.main.header");
    assertThat(run.events().get(0).data() + " " + replay).doesNotContain("hunter");
  }

  @Test
  void a_java_models_options_neither_block_a_resume_nor_make_a_repair_execute_again() {
    String body =
        "steps: [{id: a, uses: agent:clerk, with: {prompt: Hi}}, {id: s, needs: [a], uses: signal}, {id: b, needs: [s], uses: agent:clerk, with: {prompt: Bye}}, {id: c, needs: [b], uses: assert, with: {that: %s}}]";
    String wait =
        onlyWait(
            run(open(clerk(model("one", Map.of("temperature", 0)))), flow(body.formatted(false))));
    Agent warmer = clerk(model("one", Map.of("temperature", 1)));
    Writ writ = reopen(warmer);
    assertEnded(
        writ.signal(wait, "Go", "ana", "").await(), RunStatus.FAILED, ErrorCode.ASSERTION_FAILED);

    Run retry = writ.derive(Derivation.retry(ID), "ana", "").await();
    assertTolerated(envelope(retry).replay(warmer), "models.main.temperature");
    assertSucceeded(
        writ.derive(Derivation.repair(retry.id(), flow(body.formatted(true))), "ana", "").await());
    assertThat(script.requests).hasSize(2);
  }

  @Test
  void a_java_setting_that_no_recorded_call_met_is_named() {
    Agent clerk = clerk(model("one", Map.of()));

    assertTolerated(
        envelope(fresh(TALK, clerk)).replay(clerk.maxTurns(3)), "agent:clerk'].settings");
    assertTolerated(
        envelope(fresh(PAY, pay)).replay(pay.askWhen(payment -> false)), "tools.pay.asks");
  }

  @Test
  void changes_past_the_first_hundred_are_counted() {
    String steps =
        IntStream.range(0, 130)
            .mapToObj(i -> "{id: s" + i + ", uses: value, when: 1 < 2}")
            .collect(Collectors.joining(", ", "steps: [", "]"));

    assertThat(replay(steps, steps.replace("< 2", "< 3")).warnings())
        .hasSize(101)
        .last()
        .asString()
        .startsWith("30 more");
  }
}
