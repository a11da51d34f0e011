package dev.writ.core.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.Ruling.Decision;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '~',
      textBlock =
          """
          git merge ¦ git checkout main && git merge a ¦ DENY
          git merge ¦ git checkout main; git merge a ¦ DENY
          git merge ¦ git checkout main && echo "a ¦ ASK
          git merge ¦ git merge a; echo "a ¦ DENY
          git merge ¦ git merge-base a b ¦ ALLOW
          git push ¦ git -C x push ¦ DENY
          git push ¦ A=1 git push ¦ DENY
          git push ¦ sh -c 'git push' ¦ DENY
          git push ¦ sh -c "git push $REMOTE" ¦ DENY
          git push ¦ /usr/bin/git --no-pager push origin ¦ DENY
          git push ¦ echo "git push" ¦ ALLOW
          git push ¦ git commit -m "git push" ¦ ALLOW
          git push ¦ git commit -m "$MESSAGE" ¦ ALLOW
          git push ¦ git --no-pager stash push ¦ ALLOW
          git push ¦ git log $RANGE ¦ ALLOW
          git push ¦ git -C "$D" status ¦ ALLOW
          git push ¦ git -C $D status ¦ ASK
          git push ¦ git pu$X ¦ ASK
          git push ¦ git {push,} ¦ ASK
          git push ¦ $GIT push ¦ ASK
          git push ¦ echo push | xargs git ¦ ASK
          git push ¦ git --new-option value push ¦ ASK
          git push --force ¦ git push origin --force ¦ DENY
          git push --force ¦ git push --force-with-lease ¦ ALLOW
          git push --force ¦ git push "$FLAG" ¦ ASK
          rm -rf ¦ rm -f -r a ¦ DENY
          rm -rf ¦ rm -f a ¦ ALLOW
          rm ¦ rmdir a ¦ ALLOW
          sudo ¦ env A=1 sudo ls ¦ DENY
          sudo apt ¦ sudo -u root apt install a ¦ DENY
          mvn deploy ¦ ./mvnw -q clean deploy ¦ DENY
          mvn deploy ¦ mvn -pl deploy test ¦ ALLOW
          gradle publish ¦ ./gradlew :lib:publish ¦ DENY
          pip install ¦ python3 -m pip install a ¦ DENY
          ship now ¦ ./bin/ship now ¦ DENY
          ship now ¦ ship --env prod now ¦ ASK
          ship now ¦ ship later now ¦ ALLOW
          """)
  void a_prefix_matches_what_runs_and_not_what_is_mentioned(
      String prefix, String command, Decision decision) {
    PolicyValue policy = (PolicyValue) Policy.builder().deny("command-prefix:" + prefix).build();
    assertThat(judge(command, policy).decision()).isEqualTo(decision);
  }

  @Test
  void a_commands_tags_join_those_of_its_tool() {
    PolicyValue policy = parse("{deny: [action:publish], ask: [action:spend]}");
    JsonObject push = Json.object().with("command", List.of("/usr/bin/git", "push"));
    assertThat(policy.judge("process.run", List.of("spend"), push))
        .isEqualTo(Ruling.deny("action:publish"));
    assertThat(policy.judge("run", List.of("spend"), push.with("command", "ls")))
        .isEqualTo(Ruling.ask("action:spend", null));
  }

  @Test
  void what_cannot_be_read_asks_only_if_a_rule_could_apply() {
    assertThat(judge("$X", parse("deny: [action:publish]")).rule())
        .isEqualTo(
            "action:publish (it may apply to this command: the name of a command is computed)");
    assertThat(judge("git $X", parse("deny: [action:publish]")).decision()).isEqualTo(Decision.ASK);
    assertThat(judge("npm --new a publish", parse("deny: [action:publish]")).decision())
        .isEqualTo(Decision.ASK);
    assertThat(judge("$X", parse("deny: [action:unknown]")).decision()).isEqualTo(Decision.DENY);
    assertThat(judge("$X", parse("deny: [tool:pay, action:spend]"))).isEqualTo(Ruling.ALLOWED);
    assertThat(judge("$X", parse("deny: [{command-prefix: git, when: false}]")))
        .isEqualTo(Ruling.ALLOWED);
  }

  @Test
  void a_host_adds_tags_and_takes_none_away_but_unknown() {
    Policy built =
        Policy.builder()
            .classify("command-prefix:ship", "spend")
            .classify("command-prefix:lint.sh", "read")
            .classify("command-prefix:git push", "read")
            .classify("tool:post_*", "publish")
            .deny("action:spend")
            .deny("action:publish")
            .ask("action:unknown")
            .build();
    PolicyValue policy = PolicyValue.fromJson(built.toJson());
    assertThat(judge("sh -c './ship'", policy)).isEqualTo(Ruling.deny("action:spend"));
    assertThat(judge("./lint.sh", policy)).isEqualTo(Ruling.ALLOWED);
    assertThat(judge("./lint.sh; ./other.sh", policy).decision()).isEqualTo(Decision.ASK);
    assertThat(judge("git push", policy)).isEqualTo(Ruling.deny("action:publish"));
    assertThat(policy.judge("post_note", List.of(), Json.object()))
        .isEqualTo(Ruling.deny("action:publish"));
  }

  @Test
  void one_policys_table_can_tighten_anothers_rules_and_never_weaken_them() {
    PolicyValue manifest =
        parse("{classify: {'command-prefix:a': [read]}, deny: [action:publish]}");
    PolicyValue ceiling =
        parse("{classify: {'command-prefix:b': [publish]}, deny: [action:unknown]}");
    assertThat(judge("a", manifest, ceiling)).isEqualTo(Ruling.deny("action:unknown"));
    assertThat(judge("b", manifest, ceiling)).isEqualTo(Ruling.deny("action:publish"));
  }

  @Test
  void rules_about_commands_are_described_for_the_tools_that_take_one() {
    PolicyValue policy =
        parse("deny: ['command-prefix:git push', action:write_workspace, action:spend]");
    List<String> all =
        List.of(
            "deny command-prefix:git push",
            "deny action:write_workspace",
            "ask before a command that cannot be read");
    assertThat(policy.describe("process.run", List.of(), Json.object())).isEqualTo(all);
    assertThat(
            policy.describe("mine", List.of(), Json.parse("{\"properties\": {\"command\": {}}}")))
        .isEqualTo(all);
    assertThat(policy.describe("files.write", List.of(), Json.object()))
        .containsExactly("deny action:write_workspace");
    assertThat(policy.describe("pay", List.of("spend"), Json.object()))
        .containsExactly("deny action:spend");
  }

  private static PolicyValue parse(String text) {
    return (PolicyValue) Policy.parse(text);
  }

  private static Ruling judge(String command, PolicyValue... policies) {
    return PolicyValue.judge(
        List.of(policies),
        "run",
        List.of(),
        Json.object().with("command", command),
        RunFacts.none(Behaviour.CURRENT)::under);
  }
}
