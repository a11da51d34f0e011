package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.tool.EffectKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest extends StubFixture<HttpStub> {
  @Override
  HttpStub newStub() throws IOException {
    return new HttpStub();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                             | either a 'command' or a 'url'
          {command: [a], url: "https://a.test"}                          | either a 'command' or a 'url'
          {command: [a], headers: {A: b}}                                | A header needs a server with a url
          {url: "https://a.test", env: {A: b}}                           | 'env' needs a server with a command
          {url: "https://a.test", cwd: a}                                | 'cwd' needs a server with a command
          {url: "https://a b"}                                           | 'url' is not a URL
          {url: "https://a.test", headers: {Authorization: Bearer abc}}  | needs a reference to a secret
          {url: "https://a.test", headers: {Mcp-Session-Id: a}}          | sets the header Mcp-Session-Id itself
          {url: "https://a.test", headers: {Host: a}}                    | sets the header Host itself
          {command: [a], env: {A: {env: B, file: c}}}                    | Expected a reference to a secret
          {command: [a], tools: {nite: {actions: [write]}}}              | nothing uses mcp:s/nite
          {command: [a], tools: {note: {kind: keyed}}}                   | idempotent
          {command: [a], comand: [b]}                                    | comand
          """)
  void a_setting_that_cannot_be_honoured_is_refused_in_the_plan(String server, String message) {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: bad
            mcp:
              s: %s
            steps:
              - {id: call, uses: "mcp:s/note", with: {}}
            """
                .formatted(server));

    assertThatThrownBy(() -> writ.plan(flow))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(message);
  }

  @Test
  void the_manuals_manifest_compiles() throws IOException {
    String page = Files.readString(Path.of("../../docs/mcp.md"));
    Flow flow = Flow.parse(page.split("```(yaml)?\n", -1)[1]);

    assertThat(writ.plan(flow).tools())
        .containsOnlyKeys("mcp:fs/read_text_file", "mcp:fs/write_file");
  }

  @Test
  void no_tool_can_be_keyed() {
    assertThatThrownBy(() -> stub.from(client).tool(EffectKind.KEYED, "note"))
        .hasMessageContaining("no idempotency key");
  }

  @Test
  void actions_bring_a_tool_under_a_rule() {
    JsonObject policy = stub.grants().with("deny", List.of("action:publish"));

    Run run = run(note("actions", List.of("publish")).with("policy", policy));

    assertThat(failure(run).code()).isEqualTo(ErrorCode.DENIED);
    assertThat(stub.seen(CALL)).isEmpty();
  }

  @Test
  void a_tool_can_have_another_name_at_the_server() throws Exception {
    var tools = List.of(Stub.tool("1 odd:name", Stub.SCHEMA));
    stub.on("tools/list", turn -> turn.result(Map.of("tools", tools)));

    result(run(note("name", "1 odd:name")));

    assertThat(stub.await(CALL).params().get("name").asText()).isEqualTo("1 odd:name");
  }

  @Test
  void a_timeout_leaves_a_write_in_doubt() {
    stub.on(CALL, Stub.SILENCE);

    assertThat(doubt(run(note("timeout", "1s"))).reason()).contains("timeout of 1s");
  }

  @Test
  void declared_structured_content_is_checked_and_simulated() {
    JsonObject manifest =
        note("structuredContent", Map.of("properties", Map.of("n", Map.of("type", "integer"))));
    stub.on(
        CALL,
        turn -> turn.result(Map.of("structuredContent", Map.of("n", 7), "_meta", Map.of("a", 1))),
        turn -> turn.result(Map.of("structuredContent", Map.of("n", "seven"))));

    assertThat(result(run(manifest)))
        .hasToString("{\"content\":[],\"structuredContent\":{\"n\":7}}");
    assertThat(failure(run(manifest)).code()).isEqualTo(ErrorCode.INVALID_OUTPUT);
    assertThat(
            result(writ.start(request(manifest).mode(RunMode.DRY_RUN)).await())
                .get("structuredContent"))
        .hasToString("{\"n\":1}");
  }

  @Test
  void a_result_over_the_payload_limit_fails_and_is_not_asked_for_again() {
    stub.on(CALL, turn -> turn.text("x".repeat(17 << 20)));

    assertThat(failure(run(note("kind", "idempotent"))).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(stub.seen(CALL)).hasSize(1);
  }
}
