package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.replay.Envelope;
import dev.writ.run.Effect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EvalTest extends CliTest {
  private static final String CLERK =
      """
      writ: 1
      name: clerk
      inputs: {prompt: {type: string}}
      policy: {files: {write: [out]}}
      models:
        main:
          provider: scripted
          replies: [{calls: [{name: files_write, arguments: {path: out/a.txt, text: first}}]}, Saved.]
      agents:
        clerk: {model: main, tools: [files.write]}
      steps:
        - {id: agent, uses: "agent:clerk", with: {prompt: "${{ inputs.prompt }}"}}
      """;

  private static final String JUDGE =
      """
      writ: 1
      name: strict
      inputs: {prompt: {type: object}}
      steps:
        - {id: vote, uses: value, with: {result: fail, reason: "It called ${{ inputs.prompt.evaluated.calls[0].tool }}."}}
      outputs: {result: "${{ steps.vote.output }}"}
      """;

  private Path envelope;
  private Path flow;

  @BeforeEach
  void record() throws IOException {
    Files.createDirectory(folder.resolve("out"));
    flow = flow(CLERK);
    envelope = folder.resolve("r1.writ");
    json("run", flow, "--id", "r1", "--input", "prompt=Save it.").exits(0);
    json("export", "r1", envelope).exits(0);
    Files.delete(folder.resolve("out/a.txt"));
  }

  @AfterEach
  void nothing_was_written() {
    assertThat(folder.resolve("out")).isEmptyDirectory();
  }

  @Test
  void stored_runs_and_envelopes_are_the_same_under_the_flow_that_made_them() {
    assertThat(json("eval", flow, "--run", "r1", "--flow", "clerk").exits(0).at("outcomes.same"))
        .isEqualTo("1");
    env.clear();
    Outcome outcome =
        text("eval", flow, envelope, "--repeats", 2, "--resume", folder.resolve("trials")).exits(0);
    assertThat(outcome.out()).contains("2 same, 0 changed, 0 inconclusive");
    assertThat(outcome.err()).contains("[1/2] r1: same", "[2/2] r1 #2: same");
    assertThat(folder.resolve("trials")).isNotEmptyFile();
  }

  @Test
  void changes_fail_the_command_unless_its_threshold_allows_them() throws IOException {
    Path page = folder.resolve("report.html");
    Path ceiling = file("ceiling.yaml", "{files: {write: [out]}, ask: [{tool: files.write}]}");
    assertThat(json("eval", flow, envelope, "--policy", ceiling).exits(4).at("findings.new_ask"))
        .isEqualTo("1");
    assertThat(
            json("eval", flow, envelope, "--judge", file("judge.yaml", JUDGE))
                .exits(4)
                .at("trials.0.findings.0.message"))
        .isEqualTo("It called files.write.");

    flow(CLERK.replace("first", "second"));
    Outcome stopped = json("eval", flow, envelope, "--html", page).exits(4);
    assertThat(stopped.at("findings")).isEqualTo("{\"other_write\":1,\"unanswered\":1}");
    assertThat(page).content().contains("other_write", "second");
    String result =
        Envelope.read(envelope).run().effects().stream()
            .filter(call -> call.tool().equals("files.write"))
            .findFirst()
            .flatMap(Effect::output)
            .orElseThrow()
            .toString();
    assertThat(
            json("eval", flow, envelope, "--stand-in", "files.write=" + result, "--min-same", 0)
                .exits(0)
                .at("findings"))
        .isEqualTo("{\"other_write\":1}");

    flow(CLERK.replace("path: out/a.txt", "path: elsewhere.txt"));
    assertThat(json("eval", flow, envelope).exits(4).at("findings.new_denial")).isEqualTo("1");
  }

  @Test
  void bad_options_are_refused() {
    json("eval", flow).fails(2, "invalid_input");
    json("eval", flow, envelope, "--min-same", 95).fails(2, "invalid_input");
    json("eval", flow, envelope, "--stand-in", "files.write").fails(2, "invalid_input");
    json("eval", flow, envelope, "--unaffected", "files.write").fails(2, "invalid_use");
    json("eval", flow, envelope, "--html", folder).fails(2, "invalid_input");
    json("eval", flow, envelope, "--timeout", "soon").exits(2);
    json("eval", flow, "--transcripts", folder.resolve("none.jsonl")).fails(2, "not_found");
    assertThat(json("eval", flow, envelope, "--max-cost", 5).exits(2).at("error.message"))
        .contains("no price");
  }
}
