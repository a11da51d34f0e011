package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.core.document.TextForm;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling.Decision;
import dev.writ.core.policy.RunFacts;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tests a name with a tilde stands for its spelling with a combining accent. */
class AccentsTest extends EngineFixture {
  private static final String COMPOSED = "Ren\u00e9";
  private static final String COMBINED = "Rene\u0301";

  private final Tool<JsonValue> echo = Tool.read("echo", JsonValue.class, input -> input);

  private static String spelt(String text) {
    return text.replace("Ren~", COMBINED);
  }

  private static String swapped(String text) {
    return text.replace(COMPOSED, COMBINED).replace("Ren~", COMPOSED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name == 'René'",
        "not (name != 'René')",
        "name <= 'René' and name >= 'René'",
        "name in ['Ana', 'René']",
        "'René' in line",
        "'René' in byName",
        "has(byName['René'])",
        "startsWith(line, 'René')",
        "endsWith(line, 'René')",
        "[[name]] == [['René']]",
        "byName == other",
        "byName in [other]"
      })
  void an_expression_holds_for_either_spelling(String text) {
    String data =
        """
    {"name": "Ren~", "line": "Ren~ and Ren~", "byName": {"Ren~": ["Ren~"]}, "other": {"René": ["René"]}}""";
    Expression asWritten = Expression.parse(text, 10);
    JsonObject variables = Json.parse(spelt(data)).asObject();

    assertThat(asWritten.test(Scope.of(variables, TextForm.NFC))).isTrue();
    assertThat(asWritten.test(Scope.of(variables, TextForm.AS_WRITTEN))).isFalse();
    assertThat(
            Expression.parse(swapped(text), 10)
                .test(Scope.of(Json.parse(swapped(data)).asObject(), TextForm.NFC)))
        .isTrue();
  }

  @Test
  void different_names_stay_different_and_no_member_is_lost() {
    assertThat(TextForm.NFC.same(Json.from("Rene"), Json.from(COMBINED))).isFalse();
    assertThat(
            TextForm.NFC.same(
                Json.from(Map.of(COMPOSED, 1, COMBINED, 1)), Json.from(Map.of(COMPOSED, 1))))
        .isFalse();
    assertThat(TextForm.NFC.find(Map.of(COMPOSED, 1, COMBINED, 2), COMPOSED)).contains(1);
    assertThat(TextForm.NFC.find(Map.of("\u212a", 1), "K")).contains(1);
  }

  @Test
  void a_policy_denies_the_other_spelling() {
    Run run =
        run(
            open(echo),
            flow(
                spelt(
                    """
    policy: {deny: [{tool: echo, when: "input.to == 'René'"}]}
    steps: [{id: a, uses: echo, with: {to: Ren~}}]
    """)));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED);
  }

  @Test
  void conditions_routes_and_verification_match_and_the_value_keeps_its_spelling() {
    Run run =
        run(
            open(echo),
            flow(
                spelt(
                    """
    inputs: {name: {type: string, default: Ren~}}
    verification: {rules: {same: {that: "output.to == 'René'"}}}
    steps:
      - {id: pick, route: {on: inputs.name, cases: {René: [a]}}}
      - {id: a, needs: [pick], when: "inputs.name == 'René'", uses: echo, with: {to: "${{ inputs.name }}"}, verify: [same]}
    outputs: {to: "${{ steps.a.output.to }}"}
    """)));

    assertSucceeded(run);
    assertThat(run.outputs().get("to").asText()).isEqualTo(COMBINED);
    assertReplays(run, echo);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "deny: ['command-prefix:mail René'] | sh -c 'mail Ren~'",
        "deny: ['command-prefix:René go'] | ./Ren~ go",
        "deny: ['command-prefix:mail --to=René'] | mail --to=Ren~",
        "deny: ['action:publish'], classify: {'command-prefix:echo René': [publish]} | echo Ren~"
      })
  void a_rule_about_commands_matches_either_spelling(String rules, String line) {
    assertThat(judge(rules, spelt(line), TextForm.NFC)).isEqualTo(Decision.DENY);
    assertThat(judge(swapped(rules), swapped(line), TextForm.NFC)).isEqualTo(Decision.DENY);
    assertThat(judge(rules, spelt(line), TextForm.AS_WRITTEN)).isEqualTo(Decision.ALLOW);
  }

  @Test
  void a_combining_stroke_does_not_hide_a_redirection() {
    assertThat(judge("deny: ['action:write_workspace']", "echo a >\u0338file", TextForm.NFC))
        .isEqualTo(Decision.DENY);
  }

  private static Decision judge(String rules, String line, TextForm form) {
    return PolicyValue.judge(
            List.of((PolicyValue) Policy.parse("{" + rules + "}")),
            "bash",
            List.of(),
            Json.object().with("command", line),
            RunFacts.none(behaviour(form))::under)
        .decision();
  }

  @ParameterizedTest
  @CsvSource({"exclude,NFC,DENY", "include,NFC,ALLOW", "exclude,AS_WRITTEN,ALLOW"})
  void a_contracts_scope_covers_the_other_spelling(String list, TextForm form, Decision expected) {
    ContractValue contract =
        (ContractValue) Contract.parse("{objective: a, scope: {" + list + ": ['René*/**']}}");
    JsonValue input = Json.object().with("file_path", COMBINED + "/notes.md");

    assertThat(
            contract
                .judge(
                    PolicyValue.classify(List.of(), "Write", List.of(), input, behaviour(form)),
                    "/ws")
                .ruling()
                .decision())
        .isEqualTo(expected);
  }

  private static Behaviour behaviour(TextForm form) {
    return form == TextForm.NFC ? Behaviour.CURRENT : Behaviour.V1;
  }
}
