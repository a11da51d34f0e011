package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryRuleTest extends LimitFixture {
  private static final String RULE =
      """
      deny:
        - tool: cancel
          unless: {after: order, same: id, where: earlier.output.status == 'pending'}
      """;

  record Order(String id) {}

  private final Map<String, String> statuses =
      new ConcurrentHashMap<>(Map.of("A", "pending", "B", "shipped"));
  private final List<String> cancelled = new CopyOnWriteArrayList<>();
  private final Tool<Order> order =
      Tool.read(
          "order",
          Order.class,
          (Order one) -> {
            if (!statuses.containsKey(one.id())) {
              throw ToolException.notApplied("No such order");
            }
            return statuses.get(one.id()).isEmpty()
                ? Map.of()
                : Map.of("status", statuses.get(one.id()));
          });
  private final Tool<Order> cancel =
      Tool.once("cancel", Order.class, (Order one) -> cancelled.add(one.id()));

  private static RequestedCall call(String tool, String id) {
    return new RequestedCall(tool + id, tool, "{\"id\":\"" + id + "\"}");
  }

  /** The order ships, and a child sees that. */
  private Step<JsonValue> shipping() {
    Flow looking = flow("steps: [{id: look, uses: order, with: {id: A}}]");
    return work(
        (input, context) -> {
          statuses.put("A", "shipped");
          return context.await(context.start(looking, Map.of()), JsonValue.class);
        });
  }

  @Test
  void a_call_that_a_child_may_have_outdated_lifts_no_rule_even_in_a_retry() {
    Writ writ = open(RULE, order, cancel, shipping());
    Run run =
        run(
            writ,
            flow(
                """
        steps:
          - {id: look, uses: order, with: {id: A}}
          - {id: work, needs: [look], uses: work}
          - {id: cancel, needs: [work], uses: cancel, with: {id: A}}
        """));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED)
        .contains("Call order with the same id again first.");
    assertReplays(run, order, cancel, shipping());
    assertEnded(
        writ.derive(Derivation.retry(ID), "ops", "").await(), RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(cancelled).isEmpty();

    Flow lookingLast =
        flow(
            """
        steps:
          - {id: work, uses: work}
          - {id: look, needs: [work], uses: order, with: {id: C}}
          - {id: cancel, needs: [look], uses: cancel, with: {id: C}}
        """);
    statuses.put("C", "pending");
    assertSucceeded(writ.start(lookingLast, RunId.of("other"), Map.of()).await());
    assertThat(cancelled).containsExactly("C");
  }

  @Test
  void nor_does_a_call_between_the_start_of_a_child_and_its_failure() {
    Flow failing = flow("steps: [{id: cancel, uses: cancel, with: {id: B}}]");
    Step<JsonValue> parent =
        work(
            (input, context) -> {
              RunId child = context.start(failing, Map.of());
              context.call(order, new Order("A"));
              try {
                context.await(child, JsonValue.class);
              } catch (WritException e) {
                assertThat(e.code()).isEqualTo(ErrorCode.DENIED);
              }
              return context.call(cancel, new Order("A"));
            },
            order,
            cancel);

    Run run = run(open(RULE, order, cancel, parent), flow("steps: [{id: work, uses: work}]"));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("A child run may have");
    assertThat(cancelled).isEmpty();
  }

  @Test
  void nor_does_it_in_a_later_run_of_a_session() {
    String manifest =
        """
        inputs: {prompt: {type: string}}
        concurrency: %d
        steps:
          - {id: look, when: "inputs.prompt == 'look'", uses: order, with: {id: A}}
          - {id: work, when: "inputs.prompt == 'work'", uses: work}
          - {id: cancel, when: "inputs.prompt == 'cancel'", uses: cancel, with: {id: A}}
        """;
    Writ writ = open(RULE, order, cancel, shipping());
    int deploys = 0;
    for (String message : List.of("look", "work", "cancel")) {
      Session chat = writ.session(flow(manifest.formatted(++deploys)), ID);
      chat.send(message, message);
      chat.await();
    }

    assertThat(writ.session(ID).runs()).hasSize(3);
    assertThat(writ.session(ID).turns().get(2).failure().orElseThrow().message())
        .contains("A child run may have");
    assertThat(cancelled).isEmpty();
  }

  @Test
  void a_denial_tells_the_model_what_would_lift_it() {
    Script script =
        new Script(
            Script.calls(call("cancel", "A")),
            Script.calls(call("order", "A")),
            Script.calls(call("cancel", "A")),
            Script.says("Done"));
    Agent agent = script.agent(order, cancel);

    Run run = open(RULE, agent).start(agent, ID, "Help").await();

    assertThat(script.lastResults().get(0).text())
        .contains("Call order with the same id first.", "earlier.output.status == 'pending'");
    assertThat(cancelled).containsExactly("A");
    assertReplays(run, agent);
  }

  @ParameterizedTest
  @CsvSource({"A,A,true", "B,B,false", "A,B,false", "missing,missing,false", "odd,odd,false"})
  void only_a_successful_call_about_the_same_thing_that_satisfies_the_condition_lifts_it(
      String seen, String asked, boolean lifted) {
    statuses.put("odd", "");
    Flow flow =
        flow(
            """
        steps:
          - {id: look, uses: order, with: {id: %s}, onFailure: continue}
          - {id: cancel, needs: [look], join: always, uses: cancel, with: {id: %s}}
        """
                .formatted(seen, asked));

    run(open(RULE, order, cancel), flow);

    assertThat(cancelled).hasSize(lifted ? 1 : 0);
  }

  @Test
  void the_newest_call_decides() {
    Step<JsonValue> step =
        work(
            (input, context) -> {
              context.call(order, new Order("A"));
              statuses.put("A", "shipped");
              context.call(order, new Order("A"));
              return context.call(cancel, new Order("A"));
            },
            order,
            cancel);

    assertEnded(run(open(RULE, step), WORK), RunStatus.FAILED, ErrorCode.DENIED).contains("newest");
  }

  @Test
  void a_call_made_together_with_its_look_up_is_denied_live_and_in_a_replay() {
    Agent agent =
        new Script(Script.calls(call("order", "A"), call("cancel", "A")), Script.says("Done"))
            .agent(order, cancel);

    Run run = open(RULE, agent).start(agent, ID, "Help").await();

    assertThat(cancelled).isEmpty();
    assertReplays(run, agent);
    assertThat(run.audit(ceiling).decisions()).containsEntry("deny", 1L);
  }

  @Test
  void what_the_run_has_seen_outlives_a_restart_and_a_retry() {
    Flow flow =
        flow(
            """
        steps:
          - {id: look, uses: order, with: {id: A}}
          - {id: wait, needs: [look], uses: signal}
          - {id: cancel, needs: [wait], uses: cancel, with: {id: A}}
        """);
    Tool<Order> asking = cancel.askWhen(one -> true);
    String signal = onlyWait(run(open(RULE, order, asking), flow));
    closeAll();
    Writ writ = open(RULE, order, asking);
    writ.deny(onlyWait(writ.signal(signal, Map.of(), "ops", "").await()), "lead", "").await();

    Run retry = writ.derive(Derivation.retry(ID), "ops", "").await();
    retry = writ.approve(onlyWait(retry), "lead").await();

    assertThat(retry.steps().get(0).reused()).isTrue();
    assertThat(cancelled).containsExactly("A");
    assertReplays(retry, order, asking);
  }

  @Test
  void an_observed_result_that_is_json_text_is_read_as_its_value() {
    Policy policy =
        Policy.builder()
            .ask(
                "tool:cancel",
                rule -> rule.unlessAfter("order", "id").where("earlier.output.status == 'pending'"))
            .build();
    Observation seen = open(order).observe(ObserveRequest.named("agent").policy(policy), ID);
    assertThat(seen.call("1", "cancel", new Order("A")).decision()).isEqualTo("ask");
    seen.call("2", "order", new Order("A"));

    seen.result("2", "{\"status\": \"pending\"}");

    assertThat(seen.call("3", "cancel", new Order("A")).decision()).isEqualTo("allow");
    assertReplays(seen.finish("done"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      deny: [{tool: cancel, unless: {after: ordr}}]                                   | Did you mean 'order'?
      deny: [{tool: cancel, unless: {after: order, same: idd}}]                       | Did you mean 'id'?
      deny: [{tool: cancel, unless: {after: order, where: earlier.input.di == 1}}]    | member 'di'
      deny: [{tool: cancel, when: context.tier == 1}]                                 | declares no context
      limits: [{name: l, tool: cancle, max: 1}]                                       | Did you mean 'cancel'?
      limits: [{name: l, tool: cancel, per: input.idd, max: 1}]                       | Did you mean 'id'?
      limits: [{name: l, tool: cancel, sum: input.id, max: 1}]                        | cannot be added up
      limits: [{name: l, counter: mony, max: 1}]                                      | Did you mean 'money'?
      """)
  void a_manifests_rule_that_names_what_is_not_there_is_refused_with_its_line(
      String policy, String remedy) {
    Flow flow = flow("steps: [{id: cancel, uses: cancel, with: {id: A}}]\npolicy:\n  " + policy);

    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(order, cancel).plan(flow))
        .contains(":5:", remedy);
  }
}
