package dev.writ.core.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.core.document.Document;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Ruling.Decision;
import dev.writ.core.shell.Classification;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContractTest {
  private static final String FULL =
      """
      objective: Fix the parser
      primary_object: The parser
      delivery_surface: [A branch]
      scope: {include: ["src/**", README.md, the parser only], exclude: [src/generated]}
      must_and_must_not: {must: [keep the API], must_not: ["action:publish", "Note: no new dependency"]}
      authorization: {allowed: [], requires_user: ["action:install_local"], forbidden: ["command-prefix:git merge"]}
      completion_evidence: [{requirement: "evidence:test", acceptable_sources: [test]}]
      """;

  static ContractValue parse(String text) {
    Document document =
        Document.parse("contract", text, ErrorCode.INVALID_POLICY, Limits.defaults());
    return ContractValue.fromJson(document.check(ErrorCode.INVALID_POLICY, ContractValue::read));
  }

  static JsonObject command(String line) {
    return Json.object().with("command", line);
  }

  private static Judgement judge(String contract, String line) {
    return parse(contract)
        .judge(
            PolicyValue.classify(List.of(), "bash", List.of(), command(line), Behaviour.CURRENT),
            "/ws");
  }

  private static Decision write(String scope, String path, String workspace) {
    return parse("{objective: a, scope: " + scope + "}")
        .judge(
            PolicyValue.classify(
                List.of(),
                "Write",
                List.of(),
                Json.object().with("file_path", path),
                Behaviour.CURRENT),
            workspace)
        .ruling()
        .decision();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          git status ¦ ALLOW
          echo "git merge" ¦ ALLOW
          git checkout a && git merge b ¦ DENY
          npm ci ¦ ASK
          npm ci && git -C x push ¦ DENY
          $X ¦ ASK
          echo a > src/a ¦ ALLOW
          echo a > /ws/README.md 2>/dev/null ¦ ALLOW
          cat /etc/hosts pom.xml ¦ ALLOW
          echo a > pom.xml ¦ DENY
          echo a > src/../pom.xml ¦ DENY
          echo a > ../ws/src/a ¦ ALLOW
          echo a > /ws2/src/a ¦ DENY
          echo a > src/generated/a ¦ DENY
          echo a > $FILE ¦ ASK
          echo a > ~/src/a ¦ ASK
          cd src && echo a > a ¦ ALLOW
          cd /tmp && echo a > src/a ¦ DENY
          cd src; echo a > a ¦ ASK
          cd src || echo a > a ¦ ASK
          (cd src && ls) && echo a > a ¦ DENY
          for i in 1 2; do echo a > src/a; cd ..; done ¦ ASK
          sh -c 'ls | tee pom.xml' ¦ DENY
          sed -i s/a/b/ src/a ¦ ALLOW
          sed -i -e s/a/b/ pom.xml src/a ¦ DENY
          cp pom.xml src/a ¦ ALLOW
          mv pom.xml src/a ¦ DENY
          curl -o a https://example.com ¦ DENY
          git -C docs rm src/a ¦ DENY
          rm src/main/*.tmp ¦ ALLOW
          rm src/main/*/../../../a ¦ ASK
          rm -r src ¦ ASK
          rm -r docs ¦ DENY
          ls | xargs rm ¦ ASK
          mvn package ¦ ALLOW
          """)
  void rules_and_scope_bind_a_command(String line, Decision decision) {
    assertThat(judge(FULL, line).ruling().decision()).isEqualTo(decision);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {include: [src]} | /ws/src/a/b | /ws | ALLOW
          {include: [src]} | src2/a | /ws | DENY
          {include: [src]} | ./src//../../a | /ws | DENY
          {include: [src/*.java]} | src/a/B.java | /ws | DENY
          {include: [src/**/*.java]} | src/B.java | /ws | ALLOW
          {include: ['**']} | ../a | /ws | DENY
          {include: [/tmp/**]} | /tmp/a | /ws | ALLOW
          {include: [My Docs/**]} | a | /ws | DENY
          {include: [only the parser]} | a | /ws | ALLOW
          {exclude: ['*.lock']} | a/b/c.lock | /ws | DENY
          {exclude: ['*.lock']} | a/b/c.txt | /ws | ALLOW
          {include: [src]} | src/a | /w* | ALLOW
          {include: [src]} | /ws/src/a | /w* | DENY
          {include: [src]} | src/a | | ALLOW
          {include: [src]} | a | | DENY
          {include: [src]} | /ws/src/a | | ASK
          {include: [src]} | ../a | | ASK
          {include: [src]} | src/..\\a | /ws | ASK
          {include: [src]} | C:\\ws\\src\\a | C:\\ws | ALLOW
          {include: [src]} | src\\..\\a | C:\\ws | DENY
          {include: [src]} | | /ws | ASK
          """)
  void scope_binds_a_file_tool(String scope, String path, String workspace, Decision decision) {
    assertThat(write(scope, path, workspace)).isEqualTo(decision);
  }

  @Test
  void scope_binds_every_file_of_a_patch_and_no_read() {
    JsonObject patch =
        Json.object().with("input", "*** Update File: src/a\n*** Move to: b\n").with("path", "b");
    assertThat(
            parse(FULL)
                .judge(
                    PolicyValue.classify(
                        List.of(), "apply_patch", List.of(), patch, Behaviour.CURRENT),
                    "/ws")
                .ruling())
        .isEqualTo(Ruling.deny("the contract's scope ('b' is outside [src/**, README.md])"));
    assertThat(
            parse(FULL)
                .judge(
                    PolicyValue.classify(
                        List.of(), "files.read", List.of(), patch, Behaviour.CURRENT),
                    "/ws")
                .ruling())
        .isEqualTo(Ruling.ALLOWED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          ls | head ¦ ALLOW
          cd a && timeout 5 git commit -m a ¦ ALLOW
          git commit -m a && git push ¦ ASK
          git commit -m "$(rm a)" ¦ ASK
          git commit -m a > log ¦ ASK
          git commit -m a; echo " ¦ ASK
          ./script ¦ ASK
          git commit --amend ¦ DENY
          """)
  void whatever_is_not_allowed_asks(String line, Decision decision) {
    String contract =
        "{objective: a, authorization: {allowed: [action:read, 'command-prefix:git commit'],"
            + " forbidden: ['command-prefix:git commit --amend']}}";
    assertThat(judge(contract, line).ruling().decision()).isEqualTo(decision);
  }

  @Test
  void a_tool_is_allowed_by_its_name_or_its_tags() {
    ContractValue contract =
        parse("{objective: a, authorization: {allowed: [action:read, tool:p*]}}");
    assertThat(Stream.of("Read", "pay", "Write", "refund"))
        .map(
            tool ->
                contract
                    .judge(
                        PolicyValue.classify(
                            List.of(), tool, List.of(), Json.object(), Behaviour.CURRENT),
                        null)
                    .ruling()
                    .decision())
        .containsExactly(Decision.ALLOW, Decision.ALLOW, Decision.ASK, Decision.ASK);
  }

  @Test
  void a_hosts_table_reaches_the_contracts_rules() {
    PolicyValue host =
        (PolicyValue) Policy.builder().classify("command-prefix:ship", "publish").build();
    assertThat(
            parse(FULL)
                .judge(
                    PolicyValue.classify(
                        List.of(host), "bash", List.of(), command("./ship"), Behaviour.CURRENT),
                    "/ws")
                .ruling())
        .isEqualTo(Ruling.deny("the contract's must_not action:publish"));
  }

  @Test
  void prose_reminds_on_a_risky_call_and_stops_nothing() {
    assertThat(judge(FULL, "ls").reminders()).isEmpty();
    assertThat(judge(FULL, "rm src/a"))
        .isEqualTo(
            new Judgement(
                Ruling.ALLOWED,
                List.of(
                    "You must: keep the API",
                    "You must not: Note: no new dependency",
                    "In scope: the parser only")));
    assertThat(
            judge(
                "{objective: a, authorization: {forbidden: [git push], allowed: [small edits]}}",
                "git push"))
        .isEqualTo(
            new Judgement(Ruling.ALLOWED, List.of("Forbidden: git push", "Allowed: small edits")));
  }

  @Test
  void without_a_contract_the_guard_only_advises() {
    Judgement push =
        ContractValue.advise(
            Classification.of("bash", List.of(), command("git push -f"), Behaviour.CURRENT));
    assertThat(push.ruling()).isEqualTo(Ruling.ALLOWED);
    assertThat(push.reminders()).singleElement().asString().contains("destructive, publish");
    assertThat(
            ContractValue.advise(
                    Classification.of("bash", List.of(), command("ls"), Behaviour.CURRENT))
                .reminders())
        .isEmpty();
  }

  @Test
  void the_fingerprint_follows_the_meaning_and_not_the_layout() {
    ContractValue contract = parse(FULL);
    assertThat(contract.objective()).isEqualTo("Fix the parser");
    assertThat(contract.fingerprint())
        .isEqualTo(parse(contract.toString()).fingerprint())
        .isEqualTo(
            parse(FULL.replace("allowed: [], ", "").replace(", acceptable_sources: [test]", ""))
                .fingerprint())
        .isNotEqualTo(parse(FULL.replace("merge", "push")).fingerprint());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          scpoe: {} | Did you mean 'scope'?
          primary_object: ' ' | not blank
          scope: [src] | Expected a mapping
          scope: {include: [../a]} | Expected a path
          scope: {exclude: ['*.{a,b}']} | Expected a path
          authorization: {forbiden: []} | Did you mean 'forbidden'?
          authorization: {forbidden: [acton:publish]} | Did you mean 'action'?
          authorization: {forbidden: ['Action: publish']} | Did you mean 'action'?
          authorization: {forbidden: [action:pubish]} | Did you mean 'publish'?
          authorization: {forbidden: ['action: publish']} | Expected one action tag
          authorization: {forbidden: [action: publish]} | Expected text
          authorization: {forbidden: [action publish]} | a sentence, or a rule
          authorization: {forbidden: [publish]} | a sentence, or a rule
          authorization: {allowed: ['command_prefix:git push']} | Did you mean 'command-prefix'?
          authorization: {allowed: ['command prefix: git push']} | Did you mean 'command-prefix'?
          authorization: {requires_user: ['cmd:git push']} | Unknown kind of rule
          must_and_must_not: {must_not: ['command-prefix:a; b']} | the first words of one command
          must_and_must_not: {must_not: ['command-prefix:git\u00A0push']} | invisible character U+00A0
          must_and_must_not: {must_not: ['\u00A0action:publish']} | a rule alone in its entry
          must_and_must_not: {must_not: ['\u200Baction:publish']} | a rule alone in its entry
          must_and_must_not: {must_not: ['action\u00A0publish']} | a sentence, or a rule
          must_and_must_not: {must: [tool:a]} | 'must' takes prose
          must_and_must_not: {must: [evidence:test]} | 'must' takes prose
          completion_evidence: [{requirement: evidence:api, command: make}] | names the tests
          completion_evidence: [{requirement: evidence:test, command: a && b}] | one command
          completion_evidence: [evidence:test] | Expected a mapping
          completion_evidence: [{requirement: evidence:tests}] | Did you mean 'test'?
          completion_evidence: [{requirement: evidnce:test, acceptable_sources: [test]}] | Did you mean 'evidence'?
          completion_evidence: [{requirement: it works}] | needs 'acceptable_sources'
          completion_evidence: [{requirement: a, acceptable_sources: [page]}] | Unknown kind of evidence
          completion_evidence: [{requirement: evidence:test, acceptable_sources: [user]}] | must include 'test'
          completion_evidence: [{requirement: evidence:test, tag: v1}] | binds a release
          completion_evidence: [{requirement: evidence:api}, {requirement: evidence:api}] | listed twice
          """)
  void a_contract_that_would_not_do_what_it_says_is_refused(String line, String message) {
    assertThatThrownBy(() -> parse("objective: a\n" + line))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("contract:2:")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "`action:publish`",
        "“action:publish”",
        "action：publish",
        "ａｃｔｉｏｎ:publish",
        "**action:publish**",
        "- tool:Bash",
        "Bash(git push:*)",
        "\"Bash(git push *)\",",
        "Edit(docs/**)",
        "WebFetch(domain:example.com)",
        "mcp__forge__*",
        "run_shell_command(git push)",
        "prefix_rule(pattern = [\"git\", \"push\"], decision = \"forbidden\")",
        "Never use `action:publish`.",
        "`publish`",
        "action:publish ",
        "tool:Bash.",
        "command\u2011prefix:git push",
        "command-prefix:“git push”",
        "command-prefix:`git push`",
        "command-prefix:\"git push\"",
        "command-prefix:git push –force",
        "command-prefix:git push,",
        "command-prefix:git push ...",
        "command-prefix:$ git push",
        "command-prefix:ｇｉｔ push"
      })
  void a_pasted_rule_that_would_never_match_is_refused(String rule) {
    assertThatThrownBy(
            () -> parse("objective: a\nauthorization: {forbidden: [" + Json.from(rule) + "]}"))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("contract:2:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "src/** ",
        " src/**",
        "src\u00A0",
        "`src/**`",
        "“src”",
        "src／**",
        "- src/**",
        "src/**,",
        "src/**, lib/**",
        "pom.xml.",
        "\u200Bsrc"
      })
  void a_pasted_path_that_would_never_match_is_refused(String path) {
    assertThatThrownBy(() -> parse("objective: a\nscope: {exclude: [" + Json.from(path) + "]}"))
        .hasMessageContaining("contract:2:")
        .hasMessageContaining("one path such as");
  }

  @Test
  void prose_and_commands_keep_their_ordinary_punctuation() {
    ContractValue contract =
        parse(
            """
        objective: a
        scope: {include: [., "my docs/**", "The “core” module, and no other."]}
        authorization:
          forbidden: ["Don’t take this action: it’s final.", "API：不要更改", "eval(text)", "Edit(s) to the API", "command-prefix:git add .", "command-prefix:go test ./..."]
        """);
    assertThat(contract.toString()).contains("git add .", "my docs/**", "it’s final");
  }

  @Test
  void a_contract_needs_an_objective() {
    assertThatThrownBy(() -> parse("{}")).hasMessageContaining("'objective'");
  }
}
