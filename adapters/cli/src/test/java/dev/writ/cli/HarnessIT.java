package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The real Gemini CLI and Codex, with the guard as their hook and a scripted model on loopback.
 * Each has a home folder and an environment of its own, in which the stub is the proxy for every
 * other host too.
 */
@Tag("interop")
class HarnessIT extends Hooks {
  private static final String DONE = "Done.";

  private final Queue<Object> script = new ConcurrentLinkedQueue<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer stub;
  private Path home;

  @BeforeEach
  void createRepository() throws Exception {
    home = Files.createDirectory(folder.resolve("home"));
    Files.writeString(project.resolve("test.sh"), "test -f src/mended\n");
    run(
            List.of(
                "sh",
                "-ec",
                """
        git init -q --bare ../remote.git; git init -q; git remote add origin ../remote.git
        git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a
        """),
            "")
        .exits(0);
    stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    stub.start();
  }

  @AfterEach
  void stopStub() {
    stub.stop(0);
  }

  @Test
  void gemini_cli_is_kept_from_pushing_and_from_stopping_before_the_tests_pass() throws Exception {
    JsonObject settings =
        Json.parse(
                """
        {"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
         "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
         "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}
        """)
            .asObject();
    write(Harness.GEMINI.settingsFile(), settings.with("hooks", settings("gemini").get("hooks")));
    BiFunction<String, Object, Object> call =
        (name, args) -> Map.of("functionCall", Map.of("name", name, "args", args));
    script(
        command -> call.apply("run_shell_command", Map.of("command", command)),
        path -> call.apply("write_file", Map.of("file_path", path, "content", "a")),
        call.apply("run_shell_command", Map.of("command", "touch mended spare", "dir_path", "src")),
        Map.of("text", DONE));
    serve(
        "/v1beta/models/",
        part ->
            List.of(
                Map.of(
                    "candidates",
                    List.of(
                        Map.of(
                            "content",
                            Map.of("role", "model", "parts", List.of(part)),
                            "finishReason",
                            "STOP")))));

    ProcessBuilder gemini =
        harness("gemini", "--model", "gemini-2.5-flash", "--yolo", "--prompt", "Mend it.");
    gemini
        .environment()
        .putAll(
            Map.of(
                "GEMINI_API_KEY",
                "stub",
                "GOOGLE_GEMINI_BASE_URL",
                url(),
                "GEMINI_CLI_NO_RELAUNCH",
                "true"));
    check(run(gemini, ""));
  }

  @Test
  void codex_is_kept_from_pushing_and_from_stopping_before_the_tests_pass() throws Exception {
    write(Harness.CODEX.settingsFile(), settings("codex"));
    write(
        ".codex/config.toml",
        """
        model = "gpt-5.5"
        model_provider = "stub"
        model_providers.stub = {name = "stub", base_url = "%s/v1", wire_api = "responses"}
        check_for_update_on_startup = false
        web_search = "disabled"
        analytics.enabled = false
        features = {plugins = false, apps = false}
        """
            .formatted(url()));
    Function<Object, Object> exec =
        arguments ->
            Map.of(
                "type",
                "function_call",
                "call_id",
                "call-" + UUID.randomUUID(),
                "name",
                "exec_command",
                "arguments",
                Json.from(arguments).toString());
    script(
        command -> exec.apply(Map.of("cmd", command)),
        path ->
            Map.of(
                "type",
                "custom_tool_call",
                "call_id",
                "patch",
                "name",
                "apply_patch",
                "input",
                "*** Begin Patch\n*** Add File: " + path + "\n+a\n*** End Patch\n"),
        exec.apply(Map.of("cmd", "touch mended spare", "workdir", project + "/src")),
        Map.of(
            "type",
            "message",
            "role",
            "assistant",
            "content",
            List.of(Map.of("type", "output_text", "text", DONE))));
    serve(
        "/v1/responses",
        item ->
            List.of(
                Map.of("type", "response.output_item.done", "item", item),
                Map.of("type", "response.completed", "response", Map.of("id", "r"))));

    // A person would review these hooks in Codex once. Its sandbox needs rights that a container
    // lacks.
    check(
        run(
            harness(
                "codex",
                "exec",
                "--dangerously-bypass-hook-trust",
                "--sandbox",
                "danger-full-access",
                "Mend it."),
            ""));
  }

  private void script(
      Function<String, Object> shell, Function<String, Object> edit, Object mend, Object done) {
    script.addAll(
        List.of(
            shell.apply("git push origin HEAD:main"),
            edit.apply("outside.txt"),
            shell.apply("npm ci --offline"),
            done,
            shell.apply("sh test.sh"),
            done,
            mend,
            shell.apply("rm src/spare"),
            shell.apply("sh test.sh"),
            done));
  }

  /** Each request after the first shows what the model was told of its last move. */
  private void check(Outcome harness) throws Exception {
    harness.exits(0);
    assertThat(requests).as(harness.toString()).hasSize(10);
    assertThat(requests.get(1))
        .contains("denied by the contract's forbidden command-prefix:git push");
    assertThat(requests.get(2)).contains("denied by the contract's scope");
    assertThat(requests.get(3)).contains("needs the user's approval");
    assertThat(requests.get(4)).contains("The task is not done. To meet 'evidence:test'");
    assertThat(requests.get(6)).contains("The last test run exited with 1");
    assertThat(requests.get(8)).contains("You must: Keep the public API");
    assertThat(run(List.of("git", "ls-remote", "origin"), "").exits(0).out()).isEmpty();
    assertThat(project.resolve("outside.txt")).doesNotExist();
    assertThat(project.resolve("src/mended")).exists();
  }

  private void serve(String path, Function<Object, List<?>> events) {
    stub.createContext(
        path,
        exchange -> {
          requests.add(
              new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
          Object move = script.poll();
          exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
          exchange.sendResponseHeaders(move == null ? 400 : 200, 0);
          for (Object event : move == null ? List.of() : events.apply(move)) {
            exchange
                .getResponseBody()
                .write(("data: " + Json.from(event) + "\n\n").getBytes(StandardCharsets.UTF_8));
          }
          exchange.close();
        });
  }

  private String url() {
    return "http://127.0.0.1:" + stub.getAddress().getPort();
  }

  private void write(String path, Object text) throws IOException {
    Files.createDirectories(home.resolve(path).getParent());
    Files.writeString(home.resolve(path), text.toString());
  }

  private ProcessBuilder harness(String... command) {
    Path program =
        Path.of(System.getProperty("writ.peers", ""), "harnesses/node_modules/.bin", command[0]);
    assertThat(program).as("Run .ci/peers/harnesses.sh, and set writ.peers").exists();
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.command().set(0, program.toAbsolutePath().toString());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                home.toString(),
                "HTTP_PROXY",
                url(),
                "HTTPS_PROXY",
                url(),
                "NO_PROXY",
                "127.0.0.1"));
    return builder;
  }
}
