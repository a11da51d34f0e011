package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The hook as real processes, on Claude Code's payloads. */
class HookIT extends Hooks {
  private static final String DECISION = "hookSpecificOutput.permissionDecision";
  private static final JsonObject PASSED =
      Json.object().with("stdout", "3 passed").with("interrupted", false);

  private JsonObject event(String name) {
    return Json.object()
        .with("session_id", "s-1")
        .with("cwd", project.toString())
        .with("hook_event_name", name);
  }

  private JsonObject call(String id, String tool, Map<String, ?> input) {
    return event("PreToolUse")
        .with("tool_use_id", id)
        .with("tool_name", tool)
        .with("tool_input", input);
  }

  private JsonObject bash(String id, String command) {
    return call(id, "Bash", Map.of("command", command));
  }

  private static JsonObject after(JsonObject call, JsonObject response) {
    return call.with("hook_event_name", "PostToolUse").with("tool_response", response);
  }

  private Outcome hook(Object payload, String... options) throws Exception {
    List<String> command = writ("guard", "--harness", "claude", "--contract", "../contract.yaml");
    command.addAll(List.of(options));
    return run(command, payload.toString());
  }

  @Test
  void a_session_is_held_to_its_contract_from_the_first_call_to_the_stop() throws Exception {
    String line =
        new Outcome(0, settings("claude").toString(), "").at("hooks.PreToolUse.0.hooks.0.command");
    Outcome push =
        run(List.of("sh", "-c", "cd /; " + line), bash("1", "git push").toString()).exits(0);
    assertThat(push.at(DECISION)).isEqualTo("deny");
    assertThat(push.at(DECISION + "Reason")).contains("command-prefix:git push");
    assertThat(hook(bash("2", "npm ci")).at(DECISION)).isEqualTo("ask");
    assertThat(hook(after(bash("2", "npm ci"), PASSED)).at("hookSpecificOutput.additionalContext"))
        .contains("Keep the public API");
    assertThat(hook(call("3", "Edit", Map.of("file_path", project + "/pom.xml"))).at(DECISION))
        .isEqualTo("deny");
    assertThat(hook(bash("4", "touch a").with("cwd", project + "/src")).out()).isEqualTo("{}\n");
    assertThat(hook(call("5", "mcp__forge__merge", Map.of())).at(DECISION + "Reason"))
        .contains("does not know this tool");
    assertThat(hook(bash("6", "./script")).out()).isEqualTo("{}\n");
    assertThat(hook(event("Stop")).at("decision")).isEqualTo("block");

    hook(bash("7", "pytest")).exits(0);
    hook(after(bash("7", "pytest"), PASSED.with("stdout", "3 skipped"))).exits(0);
    assertThat(hook(event("Stop")).at("reason")).contains("executed no test");
    hook(bash("8", "pytest")).exits(0);
    hook(after(bash("8", "pytest"), PASSED)).exits(0);
    assertThat(hook(call("9", "TodoWrite", Map.of("todos", List.of()))).out()).isEqualTo("{}\n");
    assertThat(hook(event("Stop")).out()).isEqualTo("{}\n");

    // An edit that is heard of only afterwards outdates the tests too.
    hook(after(call("10", "Edit", Map.of("file_path", "src/a")), JsonObject.EMPTY)).exits(0);
    assertThat(hook(event("Stop")).at("reason")).contains("'Edit' may have changed");
    JsonObject again = event("Stop").with("stop_hook_active", true);
    assertThat(hook(again).at("decision")).isEqualTo("block");
    assertThat(hook(again).at("decision")).isEqualTo("block");
    assertThat(hook(again).at("continue")).isEqualTo("false");
  }

  @Test
  void hooks_that_run_at_once_are_all_recorded_and_other_commands_can_use_the_store()
      throws Exception {
    List<Callable<Outcome>> hooks = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      JsonObject call = bash("c" + i, "git push origin b" + i);
      hooks.add(() -> hook(call));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Outcome> answer : threads.invokeAll(hooks)) {
        assertThat(answer.get().exits(0).at(DECISION)).isEqualTo("deny");
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(Files.getPosixFilePermissions(socket().folder()))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(run(writ("show", "s-1", "--json"), "").exits(0).json().get("effects").asList())
        .hasSize(6);

    // The resident opens the store again, and ends by itself.
    ProcessHandle resident = resident().orElseThrow();
    assertThat(hook(bash("last", "git push"), "--idle", "1").at(DECISION)).isEqualTo("deny");
    resident.onExit().join();
    assertThat(socket().address().getPath()).doesNotExist();
  }

  @Test
  void a_result_that_is_sent_again_neither_withdraws_a_pass_nor_renews_a_stale_one()
      throws Exception {
    JsonObject passed = after(bash("1", "pytest"), PASSED);
    hook(bash("1", "pytest")).exits(0);
    hook(passed).exits(0);
    hook(passed).exits(0);
    assertThat(hook(event("Stop")).out()).isEqualTo("{}\n");

    hook(bash("2", "touch src/a")).exits(0);
    hook(passed).exits(0);
    assertThat(hook(event("Stop")).at("decision")).isEqualTo("block");

    ProcessHandle killed = resident().orElseThrow();
    killed.destroyForcibly();
    killed.onExit().join();
    hook(passed).exits(0);
    assertThat(hook(event("Stop")).at("decision")).isEqualTo("block");
  }

  @Test
  void scope_holds_when_the_workspace_or_the_harness_names_the_project_through_a_link()
      throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("link"), project);
    for (List<Path> names : List.of(List.of(link, project), List.of(project, link))) {
      Path seen = names.get(1);
      String[] options = {"--workspace=" + names.get(0), "--id=" + seen.equals(link)};
      JsonObject inside =
          call("1", "Edit", Map.of("file_path", seen + "/src/a")).with("cwd", seen + "/src");
      assertThat(hook(inside, options).out()).isEqualTo("{}\n");
      assertThat(
              hook(inside.with("tool_input", Map.of("file_path", seen + "/a")), options)
                  .at(DECISION))
          .isEqualTo("deny");
    }
  }

  @Test
  void the_settings_come_with_a_warning_of_each_restriction_that_is_only_prose() throws Exception {
    Files.writeString(
        folder.resolve("contract.yaml"),
        "{objective: a, authorization: {forbidden: [git push, 'action:delete']}}");
    List<String> command =
        writ("guard", "--harness=claude", "--contract=../contract.yaml", "--print-settings");
    assertThat(run(command, "").exits(0).err())
        .contains("\"git push\" is prose")
        .doesNotContain("action:delete");
  }

  @Test
  void whatever_goes_wrong_is_a_refusal() throws Exception {
    JsonObject harmless = bash("1", "ls");
    assertThat(hook("{\"session_id\":").exits(2).err()).contains("no JSON object");
    assertThat(hook(harmless.with("tool_input", null)).exits(2).err()).contains("'tool_input'");
    assertThat(hook(harmless.with("hook_event_name", "BeforeTool")).exits(2).err())
        .contains("--harness");
    assertThat(hook(harmless, "--contarct").exits(2).err()).contains("--contarct");
    assertThat(hook(harmless).exits(0).out()).isEqualTo("{}\n");

    ProcessHandle killed = resident().orElseThrow();
    killed.destroyForcibly();
    killed.onExit().join();
    try (Stream<Path> files = Files.list(store)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.writeString(file, "damaged");
      }
    }
    assertThat(hook(harmless).exits(2).err()).contains("store_");

    Files.delete(folder.resolve("contract.yaml"));
    assertThat(hook(harmless).exits(2).err()).contains("contract.yaml");
    hook(event("Stop")).exits(2);
    assertThat(hook(event("Stop").with("stop_hook_active", true)).exits(0).at("stopReason"))
        .contains("contract.yaml");
  }

  @Test
  void a_socket_folder_that_others_can_enter_is_not_used() throws Exception {
    Path shared = Files.createDirectory(folder.resolve(socket().folder().getFileName()));
    Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxrwxrwx"));
    List<String> command = writ("guard", "--harness", "claude");
    command.add(1, "-Djava.io.tmpdir=" + folder);
    assertThat(run(command, bash("1", "ls").toString()).exits(2).err())
        .contains("only you can enter");
    assertThat(shared).isEmptyDirectory();
  }
}
