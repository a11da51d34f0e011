package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.run.Run;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Agents on llama.cpp's own server, which {@code .ci/peers/llama.sh} installs, with a {@link
 * TinyModel}.
 */
@Tag("interop")
class LlamaServerTest extends RunFixture {
  private static final Pattern LISTENING =
      Pattern.compile("listening on (http://127\\.0\\.0\\.1:\\d+)");

  private static Process server;
  private static String url;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    Path program =
        Path.of(System.getProperty("writ.peers", "unset"), "llama", "bin", "llama-server");
    assertThat(program).as("Run .ci/peers/llama.sh FOLDER, and pass -Dwrit.peers=FOLDER").exists();
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--model",
                TinyModel.write(folder.resolve("tiny.gguf")).toString()));
    command.addAll(
        List.of(
            "--host 127.0.0.1 --port 0 --offline --jinja --ctx-size 2048 --parallel 1 --threads 1"
                .split(" ")));
    server = new ProcessBuilder(command).redirectErrorStream(true).start();
    BufferedReader output = server.inputReader();
    StringBuilder log = new StringBuilder();
    while (url == null) {
      String line = output.readLine();
      assertThat(line).as("The server ended: %s", log).isNotNull();
      log.append(line).append('\n');
      url =
          LISTENING
              .matcher(line)
              .results()
              .map(found -> found.group(1) + "/v1")
              .findFirst()
              .orElse(null);
    }
    // The server would stall on a full pipe.
    new Thread(() -> output.lines().count()).start();
  }

  @AfterAll
  static void stopServer() throws InterruptedException {
    if (server != null) {
      server.toHandle().destroyForcibly();
      server.waitFor();
    }
  }

  private static Model model(String api, boolean stream) {
    Map<String, Object> settings =
        Map.of(
            "model", "tiny", "baseUrl", url, "stream", stream, "temperature", 0, "maxRetries", 0);
    return switch (api) {
      case "chat" -> Models.openAiChat("main", settings);
      case "responses" -> Models.openAiResponses("main", settings);
      default -> Models.anthropic("main", settings);
    };
  }

  @ParameterizedTest
  @CsvSource({
    "chat,false",
    "chat,true",
    "responses,false",
    "responses,true",
    "anthropic,false",
    "anthropic,true"
  })
  void a_call_is_made_and_answered_and_every_token_is_counted(String api, boolean stream) {
    Run run = run(agent(model(api, stream)).maxOutputTokens(100));

    assertThat(answer(run)).isEqualTo("Paid in full.");
    assertThat(paid).containsExactly(12L);
    assertThat(streamed).hasToString(stream ? "Paid in full." : "");
    assertThat(run.estimated()).isEmpty();
    assertThat(spent(run, Budget.OUTPUT_TOKENS))
        .as("both texts and their ends")
        .isEqualTo(TinyModel.CALL.size() + TinyModel.ANSWER.size() + 2);
    assertThat(spent(run, Budget.INPUT_TOKENS))
        .as("two prompts, at a token for each byte")
        .isGreaterThan(2L * Json.schema(Pay.class).byteSize());
  }

  @Test
  void a_typed_answer_is_generated_under_the_grammar_of_its_schema() {
    Run run =
        run(
            Agent.named("judge")
                .model(model("chat", false))
                .maxOutputTokens(100)
                .returns(SchemaTest.Verdict.class));

    assertThat(run.failure()).isEmpty();
    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.from(new SchemaTest.Verdict("Fine.", true)));
  }

  @Test
  void the_server_compiles_the_schemas_that_tools_really_have() {
    JsonValue schema =
        Trees.object(
            """
            {'type': 'object', 'anyOf': [{'required': ['name']}, {'required': ['tags']}], '$defs': {'id': {'type': 'integer'}},
             'properties': {'name': {'type': 'string', 'pattern': '^\\\\p{L}+$'}, 'tags': {'type': 'array'},
               'note': {'type': 'string', 'pattern': '\\\\S'}, 'code': {'type': 'string', 'pattern': '^\\\\d+$'},
               'id': {'$ref': '#/$defs/id', 'description': 'Its id.'}}}""");
    Tool<JsonValue> find = Tool.of("find", EffectKind.READ, schema, (input, call) -> "none");

    assertThat(answer(run(agent(model("chat", false)).tools(find).maxOutputTokens(100))))
        .isEqualTo("Paid in full.");
  }

  @Test
  void what_the_server_cannot_parse_is_the_models_slip_and_no_outage() {
    // The server drops its grammar for a pattern with this escape, and the model then writes a
    // call.
    JsonValue schema =
        Trees.object(
            "{'type': 'object', 'required': ['n'], 'properties': {'n': {'type': 'string', 'pattern': '^\\\\d+$'}}}");

    Run run =
        run(Agent.named("judge").model(model("chat", false)).maxOutputTokens(100).returns(schema));

    assertThat(failure(run)).isEqualTo(ErrorCode.INVALID_OUTPUT);
    assertThat(run.effects()).hasSizeGreaterThan(1).allMatch(effect -> effect.dispatches() == 1);
  }

  @Test
  void a_reply_that_reaches_its_limit_makes_no_call() {
    assertThat(failure(run(agent(model("chat", true)).maxOutputTokens(2))))
        .isEqualTo(ErrorCode.MODEL_TRUNCATED);
    assertThat(paid).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"chat,false", "chat,true", "responses,true", "anthropic,true"})
  void a_request_that_overflows_the_servers_window_says_so(String api, boolean stream) {
    Run run =
        run(agent(model(api, stream)).instructions("Be brief. ".repeat(300)).maxOutputTokens(100));

    assertThat(failure(run)).isEqualTo(ErrorCode.CONTEXT_OVERFLOW);
    assertThat(spent(run, Budget.TOKENS)).isZero();
  }
}
