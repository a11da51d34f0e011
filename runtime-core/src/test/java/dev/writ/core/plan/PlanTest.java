package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.core.expr.Scope;
import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
  private static final String YAML =
      """
      $schema: writ.schema.json
      writ: 1
      name: NO
      description: Pays.
      concurrency: 1
      inputs:
        to: {type: string}
        cents: {type: integer, default: 5}
      policy:
        commands: []
        deny: [{action: spend, when: input.cents > 100}, tool:look]
      steps:
        - {id: last, needs: [check], uses: settle, with: {}, when: true, output: {type: object}}
        - {id: check, uses: assert, with: {that: "${{ inputs.cents > 0 }}", message: "Bad ${{ inputs.cents }}"}}
        - {id: free, needs: [], uses: look, with: null, timeout: 90s}
      outputs:
        to: ${{ inputs.to }}
      """;

  private static final String NORMAL =
      """
      {"writ": 1, "name": "NO", "description": "Pays.",
       "inputs": {"to": {"type": "string"}, "cents": {"type": "integer", "default": 5}},
       "policy": {"deny": [{"action": "spend", "when": "input.cents > 100"}, {"tool": "look"}]},
       "steps": [
         {"id": "last", "needs": ["check"], "uses": "settle", "when": "true", "output": {"type": "object"}},
         {"id": "check", "uses": "assert", "with": {"that": "inputs.cents > 0", "message": "Bad ${{ inputs.cents }}"}},
         {"id": "free", "uses": "look", "with": null, "timeout": "1m30s"}],
       "outputs": {"to": "${{ inputs.to }}"}}
      """;

  private final PlanValue plan = Manifests.compile(YAML);

  @Test
  void the_stored_form_has_no_defaults_and_only_the_signatures_in_use() {
    assertThat(plan.toJson().members()).containsOnlyKeys("manifest", "signatures");
    assertThat(plan.toJson().get("manifest")).isEqualTo(Json.parse(NORMAL));
    assertThat(plan.toJson().get("signatures").asObject().members())
        .containsOnlyKeys("settle", "pay", "look")
        .containsEntry("pay", Manifests.PAY.toJson());
    assertThat(plan.digest()).isEqualTo(plan.toJson().digest());
  }

  @Test
  void yaml_json_and_the_builder_give_one_digest() {
    Flow built =
        Flow.builder("NO")
            .description("Pays.")
            .input("to", String.class)
            .input("cents", Json.object().with("type", "integer").with("default", 5))
            .policy(
                Policy.builder()
                    .deny("action:spend", "input.cents > 100")
                    .deny("tool:look")
                    .build())
            .step(
                "last",
                "settle",
                s -> s.needs("check").when("true").output(Json.object().with("type", "object")))
            .step(
                "check",
                "assert",
                s -> s.with("that", "inputs.cents > 0").with("message", "Bad ${{ inputs.cents }}"))
            .step("free", "look", s -> s.with(JsonNull.NULL).timeout(Duration.ofSeconds(90)))
            .output("to", "${{ inputs.to }}")
            .build();
    assertThat(Manifests.compile(built, Limits.defaults()).digest())
        .isEqualTo(Manifests.compile(NORMAL).digest())
        .isEqualTo(plan.digest())
        .isNotEqualTo(Manifests.compile(YAML.replace("90s", "91s")).digest());
  }

  @Test
  void the_builder_drops_nothing_silently() {
    assertThatThrownBy(() -> Flow.builder("f").output("a", 1).output("a", 2))
        .hasMessageContaining("already has the output 'a'");
    assertThatThrownBy(() -> Flow.builder("f").step("a", "value", s -> s.with(1).with("b", 2)))
        .hasMessageContaining("is not an object");
    Flow instant = Flow.builder("f").step("a", "look", s -> s.timeout(Duration.ZERO)).build();
    assertThatThrownBy(() -> Manifests.compile(instant, Limits.defaults()))
        .hasMessageContaining("steps[0].timeout: Expected a duration");
  }

  @Test
  void a_stored_plan_is_restored_without_a_registry() {
    PlanValue restored = Compiler.restore(Json.parse(plan.toJson().toString()).asObject());
    assertThat(restored).isEqualTo(plan);
    assertThat(restored.steps()).isEqualTo(plan.steps());
    assertThat(restored.policy()).isEqualTo(plan.policy());
  }

  @Test
  void a_stored_plan_is_not_held_to_the_checks_of_a_new_one() {
    JsonObject lax = stored("\"type\":\"integer\"", "\"typo\":\"integer\"");
    assertThatThrownBy(() -> Manifests.compile(lax.get("manifest").toString()))
        .hasMessageContaining("typo");
    assertThat(Compiler.restore(lax).toJson()).isEqualTo(lax);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[\"last\"]", "[\"none\"]", "7"})
  void a_damaged_plan_is_refused(String needs) {
    assertThatThrownBy(() -> Compiler.restore(stored("[\"check\"]", needs)))
        .isInstanceOf(WritException.class);
  }

  @Test
  void the_parts_that_hold_for_a_run_are_typed_and_read_once() {
    String lines =
        "determinism: bounded;entropy: {oracle: 2, onExhaustion: mark};state: draft;datasets: {d: {path: p, version: one}};"
            + "verification: {onFailure: record};flows: {f: {version: 1.0.0, steps: [{id: a, uses: value}]}};steps: [{id: a, uses: flow:f}]";
    PlanValue root = Compiler.restore(Manifests.compile(Manifests.with(lines)).toJson());
    assertThat(root.determinism().limit(Determinism.Source.ORACLE)).isEqualTo(2);
    assertThat(root.determinism().limit(Determinism.Source.RANDOM)).isZero();
    assertThat(root.determinism().onExhaustion()).isEqualTo(Determinism.OnExhaustion.MARK);
    assertThat(root.lifecycle().state()).isEqualTo(Lifecycle.State.DRAFT);
    assertThat(root.lifecycle().dataset("d").state()).isEqualTo(Lifecycle.State.EXPERIMENTAL);
    assertThat(root.verificationPolicy().onFailure())
        .isEqualTo(VerificationPolicy.OnFailure.RECORD);
    PlanValue inner = root.specs().get(0).flow();
    assertThat(inner.verificationPolicy()).isSameAs(root.verificationPolicy());
    assertThat(inner.determinism()).isSameAs(root.determinism());
  }

  @ParameterizedTest
  @ValueSource(strings = {"determinism", "state", "onFailure"})
  void a_stored_word_that_is_unknown_is_refused_and_not_taken_for_the_default(String key) {
    JsonObject stored = plan.toJson().with("manifest", plan.manifest().with(key, "other"));
    assertThatThrownBy(() -> Compiler.restore(stored))
        .hasMessage("The stored plan is damaged: it has the " + key + " \"other\".");
  }

  @Test
  void steps_follow_their_needs_and_then_their_declaration() {
    assertThat(plan.specs()).extracting(StepSpec::id).containsExactly("check", "last", "free");
    assertThat(plan.specs().get(2).timeout()).isEqualTo(Duration.ofSeconds(90));
    assertThat(plan.concurrency()).isOne();
  }

  @Test
  void a_step_shows_the_tools_and_rules_that_it_can_meet() {
    Plan.Node last = plan.steps().get(1);
    assertThat(plan.tools()).isEqualTo(Map.of("pay", "once", "look", "read"));
    assertThat(last.condition()).contains("true");
    assertThat(last.tools()).containsExactly("pay");
    assertThat(last.rules())
        .containsExactly(
            "deny action:spend when input.cents > 100",
            "ask tool:pay when the tool's own condition holds");
  }

  @Test
  void assertions_and_outputs_render_from_the_bound_inputs() {
    JsonObject inputs = plan.bind(Json.object().with("to", "Ann"));
    Scope scope = name -> Optional.of(inputs);
    assertThat(plan.specs().get(0).with().render(scope, 100))
        .isEqualTo(Json.from(Map.of("that", true, "message", "Bad 5")));
    assertThat(plan.outputs().render(scope, 100)).isEqualTo(Json.from(Map.of("to", "Ann")));
    assertThat(plan.outputTemplates().get("to").render(scope, 100)).isEqualTo(Json.from("Ann"));
    assertThat(plan.bind(inputs.with("cents", 9))).isEqualTo(inputs.with("cents", 9));
  }

  @Test
  void every_wrong_input_is_reported() {
    WritException e =
        catchThrowableOfType(
            WritException.class,
            () -> plan.bind(Json.object().with("too", "Ann").with("cents", "5")));
    assertThat(e.code()).isEqualTo(ErrorCode.INVALID_INPUT);
    assertThat(e.problems()).extracting(Problem::path).containsExactly("cents", "too", "to");
    assertThat(e.getMessage()).contains("integer expected", "Did you mean 'to'?", "is required");
  }

  private JsonObject stored(String part, String replacement) {
    return Json.parse(plan.toJson().toString().replace(part, replacement)).asObject();
  }
}
