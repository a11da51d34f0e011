package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the reference servers, which are legacy, and a server on the current SDK. */
@Tag("interop")
class InteropTest extends Fixture {
  private static final JsonObject GRANTS =
      Json.object()
          .with("commands", List.of("node"))
          .with("hosts", List.of("127.0.0.1"))
          .with("privateNetwork", true);
  private static final Path SCRIPTS = Path.of("src/test/resources").toAbsolutePath();
  private static final String CURRENT = SCRIPTS.resolve("current-sdk.cjs").toString();

  private final Path peers = Path.of(System.getProperty("writ.peers", ""), "mcp").toAbsolutePath();
  private final List<Process> started = new ArrayList<>();
  private int port;

  @BeforeEach
  void requirePeers() {
    assertThat(peers.resolve("installed")).as("Run .ci/peers/mcp.sh, and set writ.peers").exists();
  }

  @AfterEach
  void stopPeers() throws InterruptedException {
    writ.close();
    for (Process process : started) {
      process.destroyForcibly().waitFor();
    }
  }

  private String reference(String server) {
    return peers
        .resolve("node_modules/@modelcontextprotocol/" + server + "/dist/index.js")
        .toString();
  }

  private JsonObject everything(String transport) throws IOException {
    return server(transport, reference("server-everything"), transport);
  }

  private JsonObject current(String transport) throws IOException {
    return server(
        transport, CURRENT, transport, peers.toString(), folder.resolve("journal").toString());
  }

  /** An HTTP server is started here, on the last one's port if there was one. */
  private JsonObject server(String transport, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("node"));
    command.addAll(List.of(arguments));
    if (transport.equals("stdio")) {
      return Json.object().with("command", command);
    }
    command.add(1, "--require=" + SCRIPTS.resolve("loopback.cjs"));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PORT", Integer.toString(port));
    Process process = builder.start();
    started.add(process);
    String line =
        process
            .inputReader()
            .lines()
            .filter(it -> it.startsWith("port "))
            .findFirst()
            .orElseThrow();
    port = Integer.parseInt(line.substring("port ".length()));
    return Json.object().with("url", "http://127.0.0.1:" + port + "/mcp");
  }

  private Run call(JsonObject server, String tool, Object arguments) {
    return run(manifest(GRANTS, server, tool, arguments));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdio", "streamableHttp"})
  void the_reference_server_gives_text_structure_and_images(String transport) throws IOException {
    JsonObject server = everything(transport);

    assertThat(text(call(server, "echo", Map.of("message", "héllo")))).isEqualTo("Echo: héllo");
    assertThat(
            result(call(server, "get-structured-content", Map.of("location", "Chicago")))
                .get("structuredContent")
                .asObject()
                .members())
        .containsKey("temperature");
    assertThat(result(call(server, "get-tiny-image", Map.of())).toString()).contains("image/png");
    assertThat(failure(call(server, "get-sum", Map.of("a", 1, "b", "2"))).code())
        .isEqualTo(ErrorCode.INVALID_INPUT);
  }

  @Test
  void a_process_gets_only_the_variables_that_the_manifest_gives() throws IOException {
    JsonObject server = everything("stdio").with("env", Map.of("ONLY", "this"));

    assertThat(Json.parse(text(call(server, "get-env", Map.of()))))
        .hasToString("{\"ONLY\":\"this\"}");
  }

  @Test
  void a_session_that_the_reference_server_has_forgotten_is_opened_again() throws Exception {
    JsonObject policy = GRANTS.with("ask", List.of("tool:*"));
    Run run = run(manifest(policy, everything("streamableHttp"), "echo", Map.of("message", "hi")));
    started.get(0).destroyForcibly().waitFor();
    everything("streamableHttp");

    assertThat(text(writ.approve(run.approvals().get(0).id(), "ada").await()))
        .isEqualTo("Echo: hi");
  }

  @Test
  void the_filesystem_server_writes_in_its_folder_and_refuses_elsewhere() throws IOException {
    Path inner = Files.createDirectory(folder.resolve("inner"));
    JsonObject server = server("stdio", reference("server-filesystem"), ".").with("cwd", "inner");

    result(call(server, "write_file", Map.of("path", "a.txt", "content", "tea")));
    Run outside = call(server, "write_file", Map.of("path", "../b.txt", "content", "tea"));

    assertThat(inner.resolve("a.txt")).hasContent("tea");
    assertThat(failure(outside).message()).contains("Access denied");
    assertThat(folder.resolve("b.txt")).doesNotExist();
  }

  /** That server refuses the legacy era, and a request whose headers and arguments disagree. */
  @ParameterizedTest
  @ValueSource(strings = {"stdio", "streamableHttp"})
  void the_current_sdk_accepts_our_requests_headers_and_rounds(String transport)
      throws IOException {
    JsonObject server = current(transport);

    assertThat(
            result(call(server, "route", Map.of("region", " Zürich ", "rack", 7)))
                .get("structuredContent"))
        .hasToString("[\" Zürich \",7]");
    assertThat(text(call(server, "two-rounds", Map.of()))).isEqualTo("Resumed at halfway");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdio", "streamableHttp"})
  void a_server_killed_in_the_middle_of_a_write_leaves_it_in_doubt(String transport)
      throws IOException {
    Run run = call(current(transport), "append-and-die", Map.of("line", "paid"));

    assertThat(run.status()).isEqualTo(RunStatus.WAITING);
    assertThat(doubt(writ.resume(run.id()).await()).effect().orElseThrow().dispatches())
        .isEqualTo(1);
    assertThat(folder.resolve("journal")).hasContent("paid");

    Reconciliation found = Reconciliation.applied(Stub.content("In the journal"));
    assertThat(text(writ.reconcile(doubt(run).id(), found, "ada", "").await()))
        .isEqualTo("In the journal");
    assertThat(folder.resolve("journal")).hasContent("paid");
  }
}
