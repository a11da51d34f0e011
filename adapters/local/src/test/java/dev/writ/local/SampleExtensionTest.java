package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SampleExtensionTest extends LocalTest {
  private static final Path SAMPLE = Path.of("..", "..", "samples", "extension");

  private String manifest;
  private Path program;

  @BeforeEach
  void copySample() throws IOException {
    assumeTrue(
        System.getProperty("writ.peers") != null || Files.isExecutable(Path.of("/usr/bin/python3")),
        "The sample needs Python.");
    manifest = Files.readString(SAMPLE.resolve("flow.yaml"));
    program =
        Files.copy(
            SAMPLE.resolve("ledger.py"),
            workspace.resolve("ledger.py"),
            StandardCopyOption.COPY_ATTRIBUTES);
  }

  @Test
  void the_sample_posts_refuses_an_overdraft_and_replays_without_its_program() throws IOException {
    bench.startManifest(manifest).await();
    Run overdraft = bench.startManifest(manifest.replace("default: 500", "default: -501")).await();
    Run run = bench.startManifest(manifest).await();
    assertThat(overdraft.failure().orElseThrow().message()).contains("1 cents short");
    assertThat(run.outputs()).isEqualTo(Json.from(Map.of("before", 500, "after", 1000)));

    run.export(outside.resolve("run.writ"));
    Files.delete(program);
    Replay replay = Envelope.read(outside.resolve("run.writ")).replay(LocalTools.all());
    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE);
    assertThat(replay.effects()).hasSize(2);
  }

  @Test
  void the_sample_posts_once_when_its_first_answer_is_lost() throws IOException {
    bench.script(
        "lossy",
        "[ -e lost ] && exec ./ledger.py; : > lost; ./ledger.py | { read -r ready; echo \"$ready\"; read -r _; echo lost; }");
    String post =
        manifest
            .replace("[./ledger.py]", "[./lossy]")
            .replace("needs: [before]", "")
            .replace("- id: before", "- id: before\n    needs: [post]");
    Run run = bench.startManifest(post).await();

    assertThat(run.effects().get(0).dispatches()).isEqualTo(2);
    assertThat(run.outputs()).isEqualTo(Json.from(Map.of("before", 500, "after", 500)));
  }

  @Test
  void a_plan_shows_it_and_a_dry_run_starts_nothing() throws IOException {
    bench.script("ledger.py", ": > ran");
    Plan plan = bench.writ().plan(Flow.parse(manifest));
    assertThat(plan.tools())
        .isEqualTo(Map.of("extensions:ledger/balance", "read", "extensions:ledger/post", "keyed"));
    assertThat(plan.toJson().toString()).contains("host; runs");
    assertThat(bench.dryRun().startManifest(manifest).await().effects())
        .hasSize(2)
        .allMatch(Effect::simulated);
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @Test
  void an_agent_calls_it() {
    ModelClient client =
        new ModelClient() {
          @Override
          public String model() {
            return "scripted";
          }

          @Override
          public ModelReply complete(ModelRequest request, ToolCall call) {
            ToolDescription post = request.tools().get(0);
            String arguments = "{\"account\": \"books\", \"cents\": 42}";
            return ModelReply.of(
                request.messages().size() > 1
                    ? Message.assistant(post.description(), List.of())
                    : Message.assistant(
                        "", List.of(new RequestedCall("1", post.name(), arguments))));
          }
        };
    bench.reopen(builder -> builder.register(Model.of("main", client)));
    Run run =
        bench
            .startManifest(
                manifest.substring(0, manifest.indexOf("steps:"))
                    + """
                    agents:
                      clerk: {model: main, instructions: Keep the books., tools: ["extensions:ledger/post"]}
                    steps: [{id: clerk, uses: "agent:clerk", with: {prompt: Post it.}}]
                    outputs: {said: "${{ steps.clerk.output.text }}"}
                    """)
            .await();

    assertThat(run.outputs().get("said").asText()).startsWith("Adds cents");
    assertThat(run.effects().get(1).output()).contains(Json.object().with("balance", 42));
  }
}
