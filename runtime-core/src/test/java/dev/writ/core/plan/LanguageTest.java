package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.core.expr.Template;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.policy.Policy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One flow that has every key, as the builder, the engine and a renderer see it. */
class LanguageTest {
  private static final String YAML =
      """
      writ: 1
      name: order
      version: 2.0.0
      onFailure: compensate
      memory: {total: {default: 0}}
      policy: {deny: [action:publish, {tool: look, when: has(input.secret)}]}
      flows:
        ship:
          version: 1.0.0
          inputs: {to: {type: string}}
          policy: {ask: [tool:look]}
          steps: [{id: send, uses: look, retry: {attempts: 2, backoff: 2m}}]
          outputs: {to: "${{ inputs.to }}"}
      steps:
        - {id: ask, uses: signal, with: {prompt: Go, expires: 1d}, remember: {total: "${{ output }}"}}
        - {id: pick, needs: [ask], route: {on: memory.total, cases: {1: [charge]}, default: [poll]}}
        - id: charge
          needs: [pick]
          foreach: {items: [a, b], maxItems: 5}
          uses: pay
          with: {to: "${{ item }}"}
          retry: {attempts: 3, backoff: 2s, maxBackoff: 10s}
          compensate: {uses: settle, with: "${{ output.receipt }}"}
        - {id: poll, needs: [pick], loop: {while: index < 3, max: 4, initial: 0}, uses: look, retry: {attempts: 2}, onFailure: continue}
        - {id: all, needs: [charge, poll], join: any, matrix: {axes: {to: [x]}, maxItems: 10}, uses: flow:ship, with: "${{ item }}"}
        - {id: rest, needs: [all], join: always, loop: {while: false, max: 1}, uses: sleep, with: {for: 1s}}
        - {id: again, route: {on: "true", cases: {true: []}}}
      """;

  private final PlanValue plan = Manifests.compile(YAML);

  @Test
  void the_builder_gives_the_digest_of_the_manifest() {
    Flow ship =
        Flow.builder("any name")
            .version("1.0.0")
            .input("to", String.class)
            .policy(Policy.builder().ask("tool:look").build())
            .step("send", "look", s -> s.retry(2, Duration.ofMinutes(2)))
            .output("to", "${{ inputs.to }}")
            .build();
    Flow built =
        Flow.builder("order")
            .version("2.0.0")
            .compensateOnFailure()
            .memory("total", Json.object().with("default", 0))
            .policy(
                Policy.builder()
                    .deny("action:publish")
                    .deny("tool:look", "has(input.secret)")
                    .build())
            .flow("ship", ship)
            .step(
                "ask",
                "signal",
                s ->
                    s.with("prompt", "Go")
                        .with("expires", "24h")
                        .remember("total", "${{ output }}"))
            .step(
                "pick",
                s ->
                    s.needs("ask")
                        .route("memory.total", Map.of("1", List.of("charge")), List.of("poll")))
            .step(
                "charge",
                "pay",
                s ->
                    s.needs("pick")
                        .foreach(List.of("a", "b"), 5)
                        .with("to", "${{ item }}")
                        .retry(3, Duration.ofSeconds(2), Duration.ofSeconds(10))
                        .compensate("settle", "${{ output.receipt }}"))
            .step(
                "poll",
                "look",
                s -> s.needs("pick").loop("index < 3", 4, 0).retry(2).continueOnFailure())
            .step(
                "all",
                "flow:ship",
                s ->
                    s.needs("charge", "poll")
                        .joinAny()
                        .matrix(Map.of("to", List.of("x")), 10)
                        .with("${{ item }}"))
            .step(
                "rest",
                "sleep",
                s -> s.needs("all").joinAlways().loop("false", 1).with("for", "1s"))
            .step("again", s -> s.route("true", Map.of("true", List.of())))
            .build();
    assertThat(Manifests.compile(built, Limits.defaults()).digest())
        .isEqualTo(plan.digest())
        .isEqualTo(Manifests.compile(built.toJson().toString()).digest());
  }

  @Test
  void the_builder_refuses_to_drop_a_declaration() {
    Flow sub = Flow.builder("sub").build();
    assertThatThrownBy(() -> Flow.builder("f").flow("a", sub).flow("a", sub))
        .hasMessageContaining("already has the flow 'a'");
    assertThatThrownBy(
            () -> Flow.builder("f").step("a", "value", s -> s.remember("m", 1).remember("m", 2)))
        .hasMessageContaining("already remembers 'm'");
  }

  @Test
  void the_normal_form_compiles_and_restores_to_the_same_plan() {
    assertThat(Manifests.compile(plan.toJson().get("manifest").toString())).isEqualTo(plan);
    assertThat(Compiler.restore(plan.toJson()).steps()).isEqualTo(plan.steps());
  }

  @Test
  void the_specs_hold_what_was_written_with_its_defaults() {
    assertThat(plan.specs())
        .extracting(StepSpec::join)
        .startsWith(StepSpec.Join.ALL)
        .containsSequence(StepSpec.Join.ANY, StepSpec.Join.ALWAYS);
    assertThat(plan.specs()).filteredOn(StepSpec::continues).containsExactly(spec("poll"));
    assertThat(plan.memory()).containsOnlyKeys("total");
    assertThat(spec("ask").remember().get("total").variables()).containsExactly("output");
    assertThat(spec("pick").route().otherwise()).containsExactly("poll");
    assertThat(spec("again").route().otherwise()).isNull();
    assertThat(render(spec("charge").each().items())).isEqualTo("[\"a\",\"b\"]");
    assertThat(render(spec("all").each().items())).isEqualTo("{\"to\":[\"x\"]}");
    assertThat(render(spec("poll").loop().initial())).isEqualTo("0");
    assertThat(spec("rest").loop().initial()).isNull();
    assertThat(plan.allSpecs())
        .map(StepSpec::retry)
        .filteredOn(Objects::nonNull)
        .containsExactly(
            new StepSpec.Retry(3, Duration.ofSeconds(2), Duration.ofSeconds(10)),
            new StepSpec.Retry(2, Duration.ofSeconds(1), Duration.ofMinutes(1)),
            new StepSpec.Retry(2, Duration.ofMinutes(2), Duration.ofMinutes(2)));
  }

  @Test
  void an_inverse_and_a_sub_flow_are_part_of_the_plan() {
    StepSpec inverse = spec("charge").compensate();
    assertThat(List.of(inverse.id(), inverse.uses(), inverse.written().asText()))
        .containsExactly("charge", "settle", "${{ output.receipt }}");
    assertThat(plan.allSpecs()).contains(inverse);
    assertThat(plan.signatures()).containsOnlyKeys("pay", "settle", "look");

    PlanValue ship = spec("all").flow();
    assertThat(ship.name()).isEqualTo("ship");
    assertThat(ship.policy()).isEqualTo(Policy.builder().ask("tool:look").build());
    assertThat(ship.outputTemplates()).containsOnlyKeys("to");
    assertThat(ship.memory()).isEmpty();
    assertThat(ship.compensatesOnFailure()).isFalse();
    assertThatThrownBy(() -> ship.bind(Json.object()))
        .hasMessageContaining("inputs of 'ship': to: This input is required");
  }

  @Test
  void nodes_show_what_a_renderer_needs() {
    List<Plan.Node> nodes = plan.steps();
    assertThat(nodes)
        .extracting(node -> String.join("; ", node.notes()))
        .containsExactly(
            "",
            "on memory.total",
            "foreach, at most 5; up to 3 attempts",
            "loop while index < 3, at most 4; up to 2 attempts; continues on failure",
            "join any; matrix, at most 10",
            "join always; loop while false, at most 1",
            "on true");
    assertThat(nodes.get(1).cases()).isEqualTo(Map.of("1", List.of("charge")));
    assertThat(nodes.get(1).otherwise()).containsExactly("poll");
    assertThat(nodes.get(2).inverse().orElseThrow().tools()).containsExactly("pay");
    assertThat(nodes.get(4).steps().get(0).rules())
        .containsExactly("deny tool:look when has(input.secret)", "ask tool:look");
  }

  @Test
  void the_worst_case_counts_passes_attempts_and_sub_flows() {
    Plan.WorstCase worst = plan.worstCase();
    assertThat(worst.steps()).isEqualTo(1 + 1 + 5 * 3 + 4 * 2 + 10 * (1 + 2) + 1 + 1);
    assertThat(worst.toolCalls()).isEqualTo(5 * 3 + 4 * 2 + 10 * 2);
    assertThat(worst.approvals()).isEqualTo(5 * 3 + 10 * 2);
    assertThat(worst.asking()).containsExactly("charge", "all/send");
    assertThat(worst.modelCalls()).isZero();
    assertThat(worst.unbounded()).isEmpty();
  }

  @Test
  void the_worst_case_names_the_steps_that_it_cannot_count() {
    Plan.WorstCase worst =
        Manifests.compile(
                Manifests.with(
                    """
            agents:
              plain: {model: main}
              busy: {model: main, fallback: [spare], maxTurns: 3, tools: [look]}
            steps:
            - {id: a, uses: agent:plain, with: {prompt: Hi}}
            - {id: b, uses: agent:busy, with: {prompt: Hi}, retry: {attempts: 2}}
            - {id: c, uses: settle}
            """))
            .worstCase();
    assertThat(worst.modelCalls()).isEqualTo(16 + 2 * (3 + 1));
    assertThat(worst.toolCalls()).isZero();
    assertThat(worst.approvals()).isZero();
    assertThat(worst.unbounded()).containsExactly("b", "c");
    assertThat(worst.asking()).containsExactly("c");
  }

  @Test
  void the_limit_on_steps_is_held_against_the_worst_case() {
    int steps = (int) plan.worstCase().steps();
    assertThat(Manifests.compile(Flow.parse(YAML), Limits.defaults().steps(steps))).isEqualTo(plan);
    WritException e = Manifests.refusal(Flow.parse(YAML), Limits.defaults().steps(steps - 1));
    assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(e).hasMessageContaining("can take " + steps + " steps");
  }

  @Test
  void a_worst_case_too_large_to_count_does_not_wrap_around() {
    int most = Integer.MAX_VALUE;
    Flow.Builder flow =
        Flow.builder("f")
            .flow(
                "big",
                Flow.builder("big")
                    .version("1.0.0")
                    .step("a", "value", s -> s.loop("true", most))
                    .build());
    IntStream.range(0, 4).forEach(i -> flow.step("s" + i, "flow:big", s -> s.loop("true", most)));
    assertThat(Manifests.refusal(flow.build(), Limits.defaults().steps(most)))
        .hasMessageContaining("can take over 10^18 steps");
  }

  private StepSpec spec(String id) {
    return plan.specs().stream().filter(spec -> spec.id().equals(id)).findAny().orElseThrow();
  }

  private static String render(Template template) {
    return template.render(name -> Optional.empty(), 100).toString();
  }
}
