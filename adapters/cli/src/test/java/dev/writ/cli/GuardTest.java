package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuardTest extends CliTest {
  private static final String CONTRACT =
      """
      {"objective": "Mend it", "must_and_must_not": {"must_not": ["Delete tests"]},
       "authorization": {"requires_user": ["action:install_local"], "forbidden": ["command-prefix:git push"]},
       "completion_evidence": [{"requirement": "evidence:test", "acceptable_sources": ["test"]}]}""";
  private static final String DONE = "{\"event\":\"done\"}";
  private static final String PASSED = "{\"event\":\"result\",\"id\":\"1\",\"exitCode\":0}";

  private static String call(String command) {
    return Json.from(
            Map.of("event", "call", "id", "1", "tool", "bash", "input", Map.of("command", command)))
        .toString();
  }

  private Outcome guard(String contract, String mode, String... lines) throws IOException {
    stdin = String.join("\n", lines);
    return text(
        "guard",
        "--contract",
        file("contract.json", contract),
        "--id",
        "task",
        "--guard-mode",
        mode);
  }

  private static List<String> decisions(Outcome outcome) {
    return outcome
        .out()
        .lines()
        .map(line -> Json.parse(line).asObject().get("decision").asText())
        .toList();
  }

  @Test
  void each_line_gets_one_decision_and_commands_with_one_id_share_their_evidence()
      throws IOException {
    Outcome first =
        guard(
                CONTRACT,
                "balanced",
                call("git push"),
                call("npm install"),
                call("rm a.txt"),
                DONE,
                call("mvn test"),
                PASSED)
            .exits(0);
    Outcome second =
        guard(
                "{\"objective\": \"Anything\"}",
                "balanced",
                "\uFEFF" + DONE + "\r",
                "\r",
                call("git push"),
                call("touch a"),
                DONE)
            .exits(0);

    assertThat(decisions(first))
        .containsExactly("deny", "ask", "remind", "incomplete", "allow", "recorded");
    assertThat(first.out()).contains("\"missing\":[\"evidence:test\"]", "Delete tests");
    assertThat(decisions(second)).containsExactly("complete", "deny", "allow", "incomplete");
    assertThat(second.err()).contains("keeps the contract that it began with");
    assertThat(text("show", "task").exits(0).out()).contains("being observed");
  }

  @Test
  void a_bad_line_is_denied_and_the_next_is_still_answered() throws IOException {
    Outcome outcome =
        guard(
                CONTRACT,
                "balanced",
                "{oops",
                "{\"event\":\"cal\"}",
                PASSED,
                "{\"event\":\"evidence\",\"kind\":\"test\"}",
                DONE)
            .exits(2);

    assertThat(decisions(outcome)).containsExactly("deny", "deny", "deny", "recorded", "complete");
    assertThat(outcome.out()).contains("invalid_json", "Unknown event", "not_found", "attested");
  }

  @Test
  void shadow_stops_nothing_and_says_what_it_would_have() throws IOException {
    Outcome outcome = guard(CONTRACT, "shadow", call("git push"), DONE).exits(0);

    assertThat(decisions(outcome)).containsExactly("allow", "complete");
    assertThat(json("audit", "task").exits(0).at("findings.0.reason")).startsWith("deny by");
    assertThat(json("show", "task").at("caveats")).contains("shadowed");
  }

  @Test
  void an_invalid_contract_is_refused_before_a_store_exists() throws IOException {
    assertThat(
            guard(CONTRACT.replace("command-prefix:", "comand-prefix:"), "balanced", DONE)
                .exits(2)
                .err())
        .contains("contract.json:2", "command-prefix");
    assertThat(store).doesNotExist();
  }

  @Test
  void an_operator_can_attest() throws IOException {
    guard(CONTRACT, "balanced");

    json("attest", "task", "tests").fails(2, "invalid_input");
    json("attest", "task", "test", "--details", "{\"build\": 7}").exits(0);
    assertThat(decisions(guard(CONTRACT, "balanced", DONE))).containsExactly("complete");
  }

  @Test
  void observe_gives_the_known_figures_for_the_airline_conversations() {
    assumeTrue(System.getProperty("writ.corpus") != null);
    Path airline = Path.of(System.getProperty("writ.corpus"), "airline");

    Outcome seen =
        json(
                "observe",
                airline.resolve("transcripts.jsonl"),
                "--policy",
                airline.resolve("policy.yaml"))
            .exits(0);

    assertThat(
            Stream.of(
                    "runs",
                    "calls",
                    "allow",
                    "ask",
                    "deny",
                    "repeatedWrites",
                    "runsWithRepeatedWrites")
                .map(seen::at))
        .containsExactly("100", "572", "451", "117", "4", "7", "4");
  }

  @Test
  void stored_transcripts_can_be_judged_again_by_other_rules() throws IOException {
    Path chats =
        file(
            "chats.json",
            "[{\"role\":\"assistant\",\"tool_calls\":[{\"id\":\"a\",\"function\":{\"name\":\"pay\",\"arguments\":\"{}\"}}]}]");
    Path rules = file("rules.yaml", "deny: [tool:pay]");

    assertThat(text("observe", chats, "--budget", "toolCalls=0").exits(0).out())
        .containsPattern("allow +1")
        .contains("budget for toolCalls");
    assertThat(
            json("audit", "--policy", rules, "--since", "30d", "--flow", "transcript")
                .exits(0)
                .at("deny"))
        .isEqualTo("1");
    assertThat(json("audit", "--policy", rules, "--before", "2020-01-01").exits(0).at("runs"))
        .isEqualTo("0");
    json("audit", "--since", "last month").fails(2, "invalid_use");
  }
}
