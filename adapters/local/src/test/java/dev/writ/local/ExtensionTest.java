package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Derivation;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.EffectKind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExtensionTest extends LocalTest {
  private static final JsonValue OBJECT = Json.object().with("type", "object");
  private static final String TOOL = "extensions:sample/go";
  private static final String RESULT = "echo '{\"type\": \"result\", \"output\": {}}'";

  static String ready(EffectKind kind) {
    JsonValue go =
        Json.object().with("effect", kind.toString()).with("input", OBJECT).with("output", OBJECT);
    return Json.object()
        .with("type", "ready")
        .with("protocol", 1)
        .with("tools", Map.of("go", go))
        .toString();
  }

  private Extension extension(EffectKind kind, String ready, String answer) throws IOException {
    bench.script(
        "program",
        """
        read -r hello; printf '%%s\\n' "$hello" > hello
        echo '%s'
        read -r call || exit; printf '%%s\\n' "$call" >> calls
        %s"""
            .formatted(ready, answer));
    bench.policy("{commands: [./program], secrets: ['file:key']}");
    Extension extension =
        Extension.of("sample", "./program").tool("go", kind, "Goes.", OBJECT, OBJECT);
    bench.only(extension);
    return extension;
  }

  private Extension extension(EffectKind kind, String answer) throws IOException {
    return extension(kind, ready(kind), answer);
  }

  private List<JsonObject> calls() throws IOException {
    return Files.readAllLines(workspace.resolve("calls")).stream()
        .map(line -> Json.parse(line).asObject())
        .toList();
  }

  @Test
  void the_program_gets_a_versioned_hello_and_then_the_call_and_streams_progress()
      throws IOException {
    Extension extension =
        extension(
            EffectKind.ONCE, "echo '{\"type\": \"progress\", \"text\": \"halfway\"}'; " + RESULT);
    StringBuffer streamed = new StringBuffer();
    bench.reopen(
        builder ->
            builder
                .register(extension)
                .progressListener(progress -> streamed.append(progress.text())));
    Run run = bench.run(TOOL, Map.of("text", "two\nlines é"));

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(streamed).hasToString("halfway");
    assertThat(workspace.resolve("hello")).hasContent("{\"protocol\":1,\"type\":\"hello\"}");
    assertThat(calls())
        .containsExactly(
            Json.object()
                .with("type", "call")
                .with("tool", "go")
                .with("input", Map.of("text", "two\nlines é"))
                .with("idempotencyKey", run.effects().get(0).idempotencyKey())
                .with("tenant", "default")
                .with("run", run.id().value())
                .with("step", "call"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "protocol":1           | "protocol":2              | does not speak protocol 1
          "ready"                | "set"                     | not of the type `ready`
          "go"                   | "stop"                    | does not offer the tool 'go'
          "once"                 | "read"                    | go.effect is declared as "once", but the program has "read"
          "input":{              | "input":{"title":"Other", | go.input.title is declared as nothing
          "output":{"type":"obj  | "output":{"type":"xobj    | go.output.type is declared as "object"
          {"protocol             | Starting {"protocol       | no JSON object: Starting
          """)
  void a_handshake_that_differs_sends_no_call(String from, String to, String reason)
      throws IOException {
    extension(EffectKind.ONCE, ready(EffectKind.ONCE).replace(from, to), RESULT);
    assertThat(bench.failure(TOOL, Map.of())).startsWith("handshake_failed").contains(reason);
    assertThat(workspace.resolve("calls")).doesNotExist();
  }

  @Test
  void a_crash_before_the_handshake_leaves_no_doubt() throws IOException {
    extension(EffectKind.ONCE, RESULT);
    bench.script("program", "echo no such module >&2; exit 3");
    assertThat(bench.failure(TOOL, Map.of())).contains("ended with code 3", "no such module");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exit 0",
        "exit 1",
        "kill -9 $$",
        "echo done",
        "echo '{\"type\": \"result\"}'",
        "exec cat /dev/zero",
        "yes '{\"type\": \"progress\", \"text\": \"\"}'"
      })
  void a_write_with_no_answer_is_in_doubt_and_not_sent_again(String answer) throws IOException {
    Extension extension = extension(EffectKind.ONCE, answer);
    bench.reopen(
        builder -> builder.register(extension).limits(Limits.defaults().payloadBytes(10_000)));
    assertThat(bench.run(TOOL, Map.of()).doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("gave no answer"));
    assertThat(calls()).hasSize(1);
  }

  @Test
  void a_timeout_ends_the_whole_tree_and_leaves_a_write_in_doubt() throws Exception {
    Path held = bench.fifo("held");
    bench.only(
        extension(EffectKind.ONCE, "exec 3> held; sleep 600 & wait")
            .timeout(Duration.ofSeconds(2)));
    Run run = bench.start(TOOL, Map.of());
    try (InputStream holders = Files.newInputStream(held)) {
      assertThat(holders.read()).isEqualTo(-1);
    }
    assertThat(run.await().doubts()).hasSize(1);
  }

  @Test
  void a_keyed_write_that_crashed_is_sent_again_with_the_same_key() throws IOException {
    extension(EffectKind.KEYED, "[ -e crashed ] || { : > crashed; exit 1; }; " + RESULT);
    bench.output(TOOL, Map.of());
    assertThat(calls()).hasSize(2).containsOnly(calls().get(0));
  }

  @ParameterizedTest
  @CsvSource({"', \"changed\": false', false", "', \"changed\": true', true", "'', true"})
  void only_an_error_that_says_so_has_changed_nothing(String member, boolean changed)
      throws IOException {
    extension(
        EffectKind.ONCE, "echo '{\"type\": \"error\", \"message\": \"No stock.\"" + member + "}'");
    Run run = bench.run(TOOL, Map.of());

    assertThat(run.failure().orElseThrow().message()).contains("No stock.");
    assertThat(run.doubts()).isEmpty();
    // A retry asks first if the failed write may have changed something.
    assertThat(bench.writ().derive(Derivation.retry(run.id()), "tester", "").await().approvals())
        .hasSize(changed ? 1 : 0);
  }

  @Test
  void an_output_that_breaks_its_schema_is_a_known_failure() throws IOException {
    extension(EffectKind.ONCE, RESULT.replace("{}", "7"));
    assertThat(bench.failure(TOOL, Map.of())).startsWith("invalid_output");
  }

  @Test
  void a_secret_reaches_the_program_and_no_record() throws IOException {
    bench.file("key", "open sesame");
    String answer = "printf %s \"$KEY$PLAIN\" > seen; echo \"$KEY\" >&2; echo \"$KEY\"";
    bench.only(extension(EffectKind.ONCE, answer).env("KEY", Secret.file("key")).env("PLAIN", "!"));
    Run run = bench.run(TOOL, Map.of());

    assertThat(workspace.resolve("seen")).hasContent("open sesame!");
    assertThat(run.doubts().get(0).reason()).contains(Secret.MASK);
    assertThat(run.events()).noneMatch(event -> event.data().toString().contains("sesame"));
  }

  @Test
  void the_program_does_not_start_until_policy_allows_the_call() throws IOException {
    extension(EffectKind.ONCE, RESULT);
    bench.policy("commands: []");
    assertThatThrownBy(() -> bench.run(TOOL, Map.of())).hasMessageContaining("is not granted");
    Run waiting =
        bench.policy("{commands: [./program], ask: ['tool:extensions:*']}").run(TOOL, Map.of());

    assertThat(workspace.resolve("hello")).doesNotExist();
    assertThat(bench.approve(waiting).status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_host_that_isolates_leaves_a_manifest_no_choice() throws IOException {
    String manifest =
        """
        writ: 1
        name: boxed
        policy: {commands: [serve]}
        extensions:
          sample:
            command: [serve]
            tools: {go: {input: {type: object}, output: {type: object}%s}}
            %s
        steps: [{id: call, uses: "extensions:sample/go"}]
        """;
    StandInEngine engine = new StandInEngine(bench);
    engine.set("start", "read -r _; echo '" + ready(EffectKind.ONCE) + "'; read -r _; " + RESULT);
    bench.only(LocalTools.isolated(engine.container()));

    assertThat(bench.startManifest(manifest.formatted("", "")).await().status())
        .isEqualTo(RunStatus.SUCCEEDED);
    assertThat(engine.lines("arguments")).endsWith(StandInEngine.IMAGE, "serve");
    assertThat(engine.lines("verbs")).endsWith("start", "rm");
    String own = "container: {engine: docker, image: '" + StandInEngine.IMAGE + "'}";
    assertThatThrownBy(() -> bench.startManifest(manifest.formatted("", own)))
        .hasMessageContaining("Remove `container`");
    assertThatThrownBy(() -> bench.startManifest(manifest.formatted(", actions: [isolated]", "")))
        .hasMessageContaining("come from `container` alone");
  }

  @Test
  void the_message_of_an_error_is_bounded() throws IOException {
    extension(
        EffectKind.ONCE,
        "echo '{\"type\": \"error\", \"message\": \"" + "x".repeat(50_000) + "\"}'");

    assertThat(bench.failure(TOOL, Map.of()))
        .contains("x".repeat(4000) + "…")
        .hasSizeLessThan(4200);
  }
}
