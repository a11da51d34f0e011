package dev.writ.core.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.core.policy.Ruling.Decision;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
  private static final String FULL =
      """
      files: {read: [., docs], write: [out]}
      commands: [git]
      deny:
        - action:publish
        - tool: pay
          when: input.amount > 100
      ask:
        - tool:update_*
        - {tool: pay, when: "${{ input.amount > 10 }}", expires: 90m}
      """;

  @Test
  void rules_match_by_tool_action_and_condition() {
    assertThat(judge(FULL, "pay", 10)).isEqualTo(Ruling.ALLOWED);
    assertThat(judge(FULL, "pay", 11))
        .isEqualTo(Ruling.ask("tool:pay when input.amount > 10", Duration.ofMinutes(90)));
    assertThat(judge(FULL, "pay", 101)).isEqualTo(Ruling.deny("tool:pay when input.amount > 100"));
    assertThat(judge(FULL, "update_seat", 0)).isEqualTo(Ruling.ask("tool:update_*", null));
    assertThat(parse(FULL).judge("post", List.of("write", "publish"), Json.object()))
        .isEqualTo(Ruling.deny("action:publish"));
  }

  @ParameterizedTest
  @CsvSource({
    "*,a.b,DENY",
    "files.*,files.read,DENY",
    "files.*,files_read,ALLOW",
    "pay,repay,ALLOW",
    "pay,pays,ALLOW",
    "*a*a,banana,DENY",
    "ab*ba,aba,ALLOW"
  })
  void a_glob_covers_the_whole_name(String glob, String tool, Decision decision) {
    assertThat(judge("deny: ['tool:" + glob + "']", tool, 0).decision()).isEqualTo(decision);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{deny: [tool:pay], ask: [tool:pay]}",
        "{ask: [tool:pay], deny: [tool:p*]}",
        "{ask: [tool:*], deny: [{tool: pay, when: false}, tool:pay, {tool: pay, when: false}]}"
      })
  void deny_wins_in_any_order(String policy) {
    assertThat(judge(policy, "pay", 1).decision()).isEqualTo(Decision.DENY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deny", "ask"})
  void a_condition_that_fails_denies_and_says_why(String key) {
    Ruling ruling = judge(key + ": [{tool: pay, when: input.amount == 100}]", "pay", "100");
    assertThat(ruling.decision()).isEqualTo(Decision.DENY);
    assertThat(ruling.rule()).startsWith("tool:pay when").contains("input.amount is a string");
  }

  @Test
  void of_two_asks_the_first_rule_and_the_shorter_expiry_hold() {
    Duration hour = Duration.ofHours(1);
    assertThat(Ruling.ask("a", null).and(Ruling.ask("b", hour))).isEqualTo(Ruling.ask("a", hour));
    assertThat(Ruling.ask("a", hour).and(Ruling.ask("b", null))).isEqualTo(Ruling.ask("a", hour));
    assertThat(Ruling.ask("a", hour.plus(hour)).and(Ruling.ask("b", hour)))
        .isEqualTo(Ruling.ask("a", hour));
    assertThat(Ruling.deny("a").and(Ruling.deny("b"))).isEqualTo(Ruling.deny("a"));
  }

  @Test
  void a_deny_list_given_by_alias_is_resolved() {
    assertThat(judge("ask: &risky [tool:pay]\ndeny: *risky", "pay", 1))
        .isEqualTo(Ruling.deny("tool:pay"));
    assertThatThrownBy(() -> parse("deny: *risky")).hasMessageContaining("has no anchor");
    assertThatThrownBy(() -> parse("ask: &risky [tool:pay]\ndeny: [*risky]"))
        .hasMessageContaining("policy:2:8: deny[0]: Expected a rule");
  }

  @Test
  void grants_are_kept_as_written() {
    Policy policy = parse(FULL);
    assertThat(policy.granted(Grant.FILES_READ)).containsExactly(".", "docs");
    assertThat(policy.granted(Grant.FILES_WRITE)).containsExactly("out");
    assertThat(policy.granted(Grant.COMMANDS)).containsExactly("git");
    assertThat(policy.granted(new Grant("deny"))).isEmpty();
    assertThat(parse("{files: {read: []}, deny: []}").toJson()).isEqualTo(Json.object());
  }

  @Test
  void a_file_the_builder_and_the_stored_form_agree(@TempDir Path folder) throws IOException {
    Policy built =
        Policy.builder()
            .grant(Grant.FILES_READ, ".")
            .grant(Grant.FILES_WRITE, "out")
            .grant(Grant.FILES_READ, "docs")
            .grant(Grant.COMMANDS, "git")
            .deny("action:publish")
            .deny("tool:pay", "input.amount > 100")
            .ask("tool:update_*")
            .ask("tool:pay", "input.amount > 10", Duration.ofMinutes(90))
            .build();
    assertThat(built)
        .isEqualTo(Policy.read(Files.writeString(folder.resolve("policy.yaml"), FULL)))
        .isEqualTo(PolicyValue.fromJson(built.toJson()))
        .isEqualTo(parse(built.toJson().toString()));
  }

  @Test
  void the_builder_refuses_what_a_file_would() {
    assertThatThrownBy(() -> Policy.builder().ask("tol:pay", "true").build())
        .hasMessageContaining("Did you mean 'tool'?");
    assertThatThrownBy(() -> Policy.builder().grant(new Grant("ports"), "a"))
        .hasMessageContaining("Unknown grant 'ports'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          denny: []                               | Did you mean 'deny'?
          hosts: [https://example.com]            | no scheme or path
          privateNetwork: yes                     | true or false
          secrets: [KEY]                          | a source and a name
          files: {raed: [.]}                      | Did you mean 'read'?
          files: [.]                              | Expected a mapping
          files: {read: [1.10]}                   | found the number 1.10. If it is text, quote it.
          commands: ['']                          | Expected one line of text
          deny: tool:pay                          | Expected a list
          deny: [pay]                             | Expected a rule
          deny: [tools:pay]                       | Did you mean 'tool'?
          deny: [comand-prefix:git] | Did you mean 'command-prefix'?
          deny: ['command-prefix:git *'] | the first words of one command
          deny: ['command-prefix:a; b'] | the first words of one command
          deny: ['command-prefix:A=1 git'] | the first words of one command
          deny: ['command-prefix:git push\u200B'] | invisible character U+200B
          deny: ['command-prefix:'] | the first words of one command
          classify: {deploy: [publish]} | command-prefix:TEXT or tool:GLOB
          classify: {'tool:a': []} | at least one tag
          classify: {'tool:a': publish} | Expected a list
          deny: ['tool: pay']                     | without spaces
          deny: ['tool:pa?']                      | Expected one tool name
          deny: ['action:*']                      | Expected one action tag
          deny: [{when: true}]                    | exactly one of
          deny: [{tool: a, action: b}]            | exactly one of
          deny: [{tool: a, expires: 1h}]          | Unknown key 'expires'
          ask: [{tool: a, expires: 60}]           | a duration with its unit
          ask: [{tool: a, wehn: true}]            | Did you mean 'when'?
          ask: [{tool: a, when: }]                | Expected a condition, found nothing
          ask: [{tool: a, when: inputs.n > 1}]    | Did you mean 'input'?
          ask: [{tool: a, when: steps.a.output}]  | Unknown variable 'steps'
          deny: [{tool: a, role: lead}]           | Unknown key 'role'
          ask: [{tool: a, approvers: 0}]          | a whole number from 1 to 20
          ask: [{tool: a, notBy: author}]         | starter
          ask: [{tool: a, role: 'a, b'}]          | the name of one role
          ask: [{tool: a, escalate: {after: 1h}}] | Missing the required key 'to'
          ask: [{tool: a, remind: 2h, expires: 1h}] | expires before this
          ask: [{tool: a, when: earlier.output}]  | Unknown variable 'earlier'
          deny: [{tool: a, unless: {same: id}}]   | Missing the required key 'after'
          deny: [{tool: a, unless: {after: 'b*'}}] | with no wildcard
          deny: [{tool: a, unless: {after: b, where: earlier.status}}] | earlier.input and earlier.output
          limits: [{tool: a, max: 1}]             | Missing the required key 'name'
          limits: [{name: l, tool: a}]            | Missing the required key 'max'
          limits: [{name: l, max: 1}]             | or a 'counter'
          limits: [{name: l, tool: a, max: 1.5}]  | a whole number of calls
          limits: [{name: l, tool: a, sum: input.n, max: -1}] | not negative
          limits: [{name: l, tool: a, sum: input.n, max: '5'}] | a number
          limits: [{name: l, tool: a, sum: euros, max: 5}] | Unknown variable 'euros'
          limits: [{name: l, counter: money, sum: input.n, max: 1}] | Remove one
          limits: [{name: l, counter: time, max: 1}] | Put it in the budget
          limits: [{name: l, tool: a, per: "'x'", max: 1}] | the same for every call
          limits: [{name: l, tool: a, max: 1, over: wait}] | could wait for ever
          limits: [{name: l, tool: a, max: 1, role: lead}] | Add 'over: ask'
          limits: [{name: l, tool: a, max: 1, within: 24}] | a duration with its unit
          limits: [{name: l, tool: a, max: 1}, {name: l, tool: b, max: 1}] | Rename one
          {deny: [tool:a], deny: []}              | Duplicate key
          """)
  void a_rule_that_would_not_do_what_it_says_is_refused(String text, String message) {
    WritException e = catchThrowableOfType(WritException.class, () -> parse(text));
    assertThat(e).hasMessageContaining(message);
    assertThat(e.code()).isEqualTo(ErrorCode.INVALID_POLICY);
  }

  private static PolicyValue parse(String text) {
    return (PolicyValue) Policy.parse(text);
  }

  private static Ruling judge(String policy, String tool, Object amount) {
    return parse(policy).judge(tool, List.of(), Json.object().with("amount", amount));
  }
}
