package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ContextTest extends CliTest {
  private Path notes;

  @BeforeEach
  void writeTheFlow() throws IOException {
    notes = flow(Flows.NOTES);
  }

  private List<String> ids(Outcome outcome) {
    return outcome.exits(0).json().get("runs").asList().stream()
        .map(run -> run.asObject().get("run").asText())
        .toList();
  }

  @Test
  void values_are_typed_by_the_flow_and_undeclared_ones_are_text() {
    assertThat(
            json(
                    "run",
                    notes,
                    "--id",
                    "r1",
                    "--context",
                    "customer=007",
                    "--context",
                    "tier=2",
                    "--context",
                    "shop=12")
                .exits(0)
                .at("context"))
        .isEqualTo("{\"customer\":\"007\",\"shop\":\"12\",\"tier\":2}");
    assertThat(folder.resolve("007.txt")).hasContent("small");
    assertThat(text("show", "r1").out()).containsIgnoringWhitespaces("Context customer \"007\"");
    json("run", notes, "--id", "r1", "--context", "customer=008").fails(2, "run_conflict");
  }

  @Test
  void a_bad_context_is_refused_and_creates_no_store() {
    assertThat(json("run", notes).fails(2, "invalid_input").at("error.message"))
        .contains("customer", "--context");
    assertThat(
            json("run", notes, "--context", "customer=a", "--context", "customer=b")
                .fails(2, "invalid_input")
                .at("error.message"))
        .contains("context value 'customer' is given twice");
    json("run", notes, "--context", "customer").fails(2, "invalid_input");
    json("run", notes, "--context", "customer=a", "--context", "tier=1.5")
        .fails(2, "invalid_input");
    json("run", notes, "--mode", "plan", "--context", "tier=2").fails(2, "invalid_input");
    json("doctor", notes, "--context", "tier=2").fails(2, "invalid_input");
    json("doctor", notes).exits(0);
    assertThat(store).doesNotExist();
  }

  @Test
  void a_plan_shows_what_is_declared() {
    assertThat(text("plan", notes).exits(0).out())
        .containsIgnoringWhitespaces("Context customer {\"type\":\"string\"}");
    assertThat(json("plan", notes).at("context.tier.default")).isEqualTo("1");
  }

  @Test
  void runs_are_found_and_purged_by_it() {
    json("run", notes, "--id", "r1", "--context", "customer=ana", "--context", "tier=2").exits(0);
    json("run", notes, "--id", "r2", "--context", "customer=bo", "--context", "tier=2").exits(0);

    assertThat(ids(json("runs", "--context", "tier=2"))).containsExactly("r2", "r1");
    Outcome one = json("runs", "--context", "tier=2", "--context", "customer=ana");
    assertThat(ids(one)).containsExactly("r1");
    assertThat(Json.parse(one.at("runs.0")).asObject().members())
        .containsOnlyKeys("run", "flow", "status", "started", "updated");
    assertThat(json("audit", "--context", "customer=bo").exits(0).at("runs")).isEqualTo("1");
    assertThat(json("sql", "SELECT run FROM runs", "--context", "customer=bo").exits(0).at("rows"))
        .isEqualTo("[[\"r2\"]]");

    json("purge", "r2", "--context", "customer=ana").fails(2, "invalid_use");
    json("purge", "--context", "customer=ana", "--context", "customer=bo")
        .fails(2, "invalid_input");
    assertThat(ids(json("purge", "--context", "customer=ana"))).containsExactly("r1");
    assertThat(ids(json("runs"))).containsExactly("r2");
  }

  @Test
  void the_guard_and_transcripts_are_judged_by_it() throws IOException {
    Path policy = file("policy.yaml", "deny: [{tool: pay, when: \"context.plan == 'free'\"}]");
    stdin = "{\"event\":\"call\",\"id\":\"1\",\"tool\":\"pay\"}";
    assertThat(
            json("guard", "--id", "g1", "--policy", policy, "--context", "plan=free")
                .exits(0)
                .at("decision"))
        .isEqualTo("deny");
    assertThat(json("guard", "--policy", policy, "--context", "plan=paid").exits(0).at("decision"))
        .isEqualTo("allow");
    json("guard", "--id", "g1", "--policy", policy, "--context", "plan=paid")
        .fails(2, "run_conflict");

    Path chat =
        file(
            "chat.jsonl",
            """
            {"messages": [{"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}]}]}
            """);
    assertThat(
            json("observe", chat, "--policy", policy, "--context", "plan=paid").exits(0).at("deny"))
        .isEqualTo("0");
    assertThat(
            json("observe", chat, "--policy", policy, "--context", "plan=free").exits(0).at("deny"))
        .isEqualTo("1");
  }
}
