package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunTest extends CliTest {
  @Test
  void a_run_prints_its_document_and_sends_progress_elsewhere() throws IOException {
    Outcome outcome = json("run", flow(Flows.ECHO), "--id", "r1", "--input", "text=007").exits(0);
    assertThat(outcome.at("spent.steps")).isEqualTo("1");
    assertThat(outcome.json().with("spent", null))
        .isEqualTo(
            Json.parse(
                """
                {"run": "r1", "flow": "echo", "mode": "live", "status": "succeeded", "successors": [],
                 "outputs": {"said": "007"}, "certifiable": true, "caveats": [], "models": {}, "estimated": [], "waiting": []}
                """));
    assertThat(outcome.err()).contains("[say] succeeded");
  }

  @ParameterizedTest
  @ValueSource(strings = {"count=many", "count=1.5", "cuont=1", "count", "count=1 count=2"})
  void bad_input_creates_no_store(String inputs) throws IOException {
    Stream<String> options = Stream.of(inputs.split(" ")).map(input -> "--input=" + input);
    json(Stream.concat(Stream.of("run", flow(Flows.ECHO)), options).toArray())
        .fails(2, "invalid_input");
    assertThat(store).doesNotExist();
  }

  @Test
  void a_bad_policy_or_workspace_creates_no_store() throws IOException {
    json("run", flow(Flows.SAVE), "--policy", file("policy.yaml", "fils: {}"))
        .fails(2, "invalid_policy");
    json("run", flow(Flows.SAVE), "--workspace", folder.resolve("missing")).fails(2, "not_found");
    json("run", folder.resolve("missing.yaml")).fails(2, "not_found");
    assertThat(store).doesNotExist();
  }

  @Test
  void the_same_id_is_the_same_run_unless_the_inputs_differ() throws IOException {
    json("run", flow(Flows.ECHO), "--id", "r1").exits(0);
    json("run", flow(Flows.ECHO), "--id", "r1").exits(0);
    json("run", flow(Flows.ECHO), "--id", "r1", "--input", "count=2").fails(2, "run_conflict");
    assertThat(json("runs").json().get("runs").asList()).hasSize(1);
  }

  @Test
  void the_workspace_option_replaces_the_folder_of_the_manifest() throws IOException {
    Path workspace = Files.createDirectory(folder.resolve("workspace"));
    json("run", flow(Flows.SAVE), "--workspace", workspace).exits(0);
    assertThat(workspace.resolve("out/a.txt")).hasContent("first");
  }

  @Test
  void the_policy_option_is_a_ceiling_and_show_has_its_decision() throws IOException {
    json(
            "run",
            flow(Flows.SAVE),
            "--id",
            "r1",
            "--policy",
            file("policy.yaml", "files: {write: [other]}"))
        .fails(4, "denied");
    assertThat(folder.resolve("out")).doesNotExist();
    assertThat(json("show", "r1").exits(0).at("effects.0.decision")).isEqualTo("deny");
    assertThat(text("show", "r1").exits(0).out())
        .contains("Run r1 of save: failed", "save  files.write  deny");
  }

  @Test
  void a_dry_run_shows_decisions_and_marks_what_it_made_up() throws IOException {
    Outcome outcome = json("run", flow(Flows.PAY), "--mode", "dry-run").exits(0);
    assertThat(outcome.at("effects.0.decision")).isEqualTo("ask");
    assertThat(outcome.at("effects.0.simulated")).isEqualTo("true");
    assertThat(outcome.at("certifiable")).isEqualTo("false");
    assertThat(text("run", flow(Flows.SAVE), "--mode", "dry-run").exits(0).out())
        .contains("Dry run", "\"out/a.txt\"  (simulated)");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("flow.yaml", "store");
  }

  @Test
  void data_cannot_drive_the_terminal_and_stays_whole_in_json() throws IOException {
    String hostile = "é\u001b[2J\u009b\u202e\u007f";
    assertThat(
            text("run", flow(Flows.ECHO), "--id", "r1", "--input", "text=" + hostile)
                .exits(0)
                .out())
        .contains("é\\u001b[2J\\u009b\\u202e\\u007f");
    Outcome shown = json("show", "r1");
    assertThat(shown.at("outputs.said")).isEqualTo(hostile);
    assertThat(shown.out()).doesNotContain("\u009b", "\u202e");
    assertThat(text("show", hostile, hostile).err() + text("plan", "\u001b[2J").err())
        .doesNotContain("\u001b");
  }

  @Test
  void runs_are_listed_by_tenant_status_and_limit() throws IOException {
    json("run", flow(Flows.ECHO), "--id", "done");
    json("run", flow(Flows.PAY), "--id", "open");
    json("run", flow(Flows.ECHO), "--id", "theirs", "--tenant", "acme");

    assertThat(text("runs").exits(0).out())
        .contains("done", "open")
        .doesNotContain("theirs", "more");
    assertThat(text("runs", "--status", "waiting,failed").out())
        .contains("open")
        .doesNotContain("done");
    assertThat(json("runs", "--limit", "1").at("more")).isEqualTo("true");
    assertThat(json("runs", "--tenant", "acme").at("runs.0.run")).isEqualTo("theirs");
    json("show", "theirs").fails(2, "not_found");
  }

  @Test
  void a_run_whose_tool_is_missing_here_is_blocked_and_listed_with_the_reason() {
    Tool<JsonValue> refund =
        Tool.of("refund", EffectKind.ONCE, Json.object(), (input, call) -> "ok")
            .askWhen(input -> true);
    try (Writ host = Writ.builder().store(DuckDbStore.open(store)).register(refund).build()) {
      host.start(
              Flow.builder("f").step("s", "refund", step -> {}).build(), RunId.of("r1"), Map.of())
          .await();
    }
    json("approve", "r1").exits(0);

    assertThat(json("resume", "r1").fails(3, "tool_missing").at("status")).isEqualTo("blocked");
    assertThat(json("runs").at("runs.0.error.code")).isEqualTo("tool_missing");
    assertThat(text("runs", "--status", "blocked").out())
        .contains("blocked (tool_missing", "refund");
  }
}
