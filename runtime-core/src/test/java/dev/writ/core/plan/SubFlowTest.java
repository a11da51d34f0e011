package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubFlowTest {
  private static final String LEAF = "{version: 1.0.0, steps: [{id: a, uses: value}]}";
  private static final String TYPED =
      """
      flows:
        sort:
          version: 1.0.0
          inputs: {size: {enum: [small, large]}, n: {type: integer, default: 1}}
          steps: [{id: a, uses: pay, with: {to: x}}]
          outputs: {size: '${{ inputs.size }}', paid: '${{ steps.a.output }}'}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          uses: flow:srot | Unknown flow 'srot'. Did you mean 'sort'?
          uses: flow:sort | Missing the required key 'size'
          uses: flow:sort, with: {size: small, m: 1} | Unknown key 'm'
          uses: flow:sort, with: {size: small, n: x} | with.n: Expected a value of type integer
          uses: flow:sort, with: {size: huge} | with.size: Does not fit its schema
          uses: flow:sort, with: {size: small}, timeout: 1s | an agent takes 'timeout'
          uses: flow:sort, with: {size: small}, retry: {attempts: 2} | an agent takes 'retry'
          uses: look, compensate: {uses: flow:sort} | Expected a tool, a Java step or an agent
          uses: flow:sort, with: {size: small}}, {id: b, needs: [a], uses: value, with: '${{ steps.a.output.piad }}' | Did you mean 'paid'?
          uses: flow:sort, with: {size: small}}, {id: b, needs: [a], uses: value, with: '${{ steps.a.output.paid.reciept }}' | Did you mean 'receipt'?
          uses: flow:sort, with: {size: small}}, {id: b, needs: [a], route: {on: steps.a.output.size, cases: {small: []}} | No case covers 'large'
          """)
  void a_call_is_held_to_the_types_of_its_sub_flow(String keys, String message) {
    Manifests.assertOneProblem(TYPED + "steps: [{id: a, " + keys + "}]", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          f: {steps: [{id: a, uses: value}]} | flows.f: Missing the required key 'version'
          f: {version: 1.2, steps: [{id: a, uses: value}]} | Expected a semantic version
          f: {version: 1.0.0} | Missing the required key 'steps'
          f: 7 | flows.f: Expected a mapping
          f: {version: 1.0.0, steps: [{id: a, uses: vaule}]} | flows.f.steps[0].uses: Unknown tool or step
          f: {version: 1.0.0, steps: [{id: a, uses: value}], policy: {deny: [tool:pya]}} | Did you mean 'pay'?
          f: {version: 1.0.0, steps: [{id: b, uses: value, with: '${{ steps.a.output }}'}]} | Unknown step 'a'
          f: {version: 1.0.0, steps: [{id: a, uses: flow:f}]} | cycle: f -> f.
          f: {version: 1.0.0, steps: [{id: a, uses: flow:g}]}, g: {version: 1.0.0, steps: [{id: a, uses: flow:f}]} | cycle: f -> g -> f.
          f: {version: 1.0.0, steps: [{id: a, uses: flow:g}], flows: {g: {version: 1.0.0, steps: [{id: a, uses: flow:f}]}}} | cycle: f -> f/g -> f.
          f: {version: 1.0.0, steps: [{id: a, uses: value}], flows: {own: LEAF}}, g: {version: 1.0.0, steps: [{id: a, uses: flow:own}]} | Unknown flow 'own'
          f: {file: f.yaml} | was not read from a file
          """)
  void one_mistake_in_a_declaration_is_one_problem(String flows, String message) {
    Manifests.assertOneProblem("flows: {" + flows.replace("LEAF", LEAF) + "}", message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"budget", "concurrency", "models", "agents", "onFailure"})
  void what_holds_for_a_whole_run_belongs_in_the_root(String key) {
    Manifests.assertOneProblem(
        "flows: {f: {version: 1.0.0, steps: [{id: a, uses: value}], " + key + ": {}}}",
        "cannot set '" + key + "'. Put it in the root flow.");
  }

  @Test
  void the_nearest_flow_of_a_name_is_used_and_built_once() {
    PlanValue plan =
        Manifests.compile(
            Manifests.with(
                """
                concurrency: 3
                agents: {helper: {model: main}}
                flows:
                  leaf: {version: 1.0.0, steps: [{id: far, uses: agent:helper, with: {prompt: Hi}}]}
                  unused: {version: 1.0.0, steps: [{id: never, uses: pay, with: {to: x}}]}
                  beside: {version: 1.0.0, steps: [{id: up, uses: flow:leaf}]}
                  hides:
                    version: 1.0.0
                    flows: {leaf: {version: 2.0.0, steps: [{id: near, uses: look}]}}
                    steps: [{id: down, uses: flow:leaf}]
                steps: [{id: a, uses: flow:beside}, {id: b, uses: flow:hides}, {id: c, uses: flow:leaf}]
                """));
    PlanValue leaf = plan.specs().get(2).flow();
    assertThat(plan.allSpecs())
        .extracting(StepSpec::id)
        .containsExactly("a", "up", "far", "b", "down", "near", "c");
    assertThat(plan.signatures()).containsOnlyKeys("agent:helper", "model:main", "look");
    assertThat(leaf)
        .isSameAs(plan.specs().get(0).flow().specs().get(0).flow())
        .isNotEqualTo(plan.specs().get(1).flow().specs().get(0).flow());
    assertThat(leaf.signatures()).isEqualTo(plan.signatures());
    // Only the root declares the agent, whose turns bound these calls.
    assertThat(leaf.worstCase().modelCalls()).isEqualTo(Sections.DEFAULT_TURNS);
    assertThat(leaf.concurrency()).isEqualTo(3);
  }

  @Test
  void a_long_chain_of_uses_exceeds_the_nesting_once() {
    Flow.Builder root = Flow.builder("root").step("a", "flow:f2999", step -> {});
    for (int i = 0; i < 3000; i++) {
      root.flow(
          "f" + i,
          Flow.builder("f")
              .version("1.0.0")
              .step("a", i == 0 ? "value" : "flow:f" + (i - 1), step -> {})
              .output("x", "${{ steps.a.output }}")
              .build());
    }
    WritException e = Manifests.refusal(root.build(), Limits.defaults());
    assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(e.problems())
        .singleElement()
        .asString()
        .contains("use each other more than 64 deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"flow:f", "flow:none"})
  void a_stored_plan_whose_flows_are_damaged_is_refused(String uses) {
    String stored =
        Manifests.compile(Manifests.with("flows: {f: " + LEAF + "};steps: [{id: a, uses: flow:f}]"))
            .toJson()
            .toString();
    assertThatThrownBy(() -> Compiler.restore(Json.parse(stored.replace("value", uses)).asObject()))
        .hasMessageStartingWith("The stored plan is damaged");
  }
}
