package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfinementTest extends LocalTest {
  private String deniedRead(String path) {
    return bench.failure("files.read", Map.of("path", path));
  }

  private String deniedWrite(String path) {
    return bench.failure("files.write", Map.of("path", path, "text", "x"));
  }

  private Run askToWrite(String path) {
    Run run =
        bench
            .policy("{files: {write: [out]}, ask: ['tool:files.write']}")
            .run("files.write", Map.of("path", path, "text", "x"));
    assertThat(run.status()).isEqualTo(RunStatus.WAITING);
    return run;
  }

  @Test
  void a_denial_names_the_grant_to_add() throws IOException {
    bench.file("a.txt", "a");
    assertThat(deniedRead("a.txt")).startsWith("denied").contains("'a.txt'", "policy.files.read");
  }

  @Test
  void writing_does_not_imply_reading() throws IOException {
    bench.policy("files: {write: [.]}").file("a.txt", "a");
    assertThat(deniedRead("a.txt")).startsWith("denied");
    assertThat(bench.failure("files.list", Map.of())).startsWith("denied");
    assertThat(bench.failure("files.search", Map.of("text", "a"))).startsWith("denied");
  }

  @Test
  void dots_and_absolute_paths_do_not_leave_the_root() {
    bench.policy("files: {read: [.]}");
    assertThat(deniedRead("../outside/secret.txt")).startsWith("denied");
    assertThat(deniedRead(outside + "/secret.txt")).startsWith("denied");
  }

  @Test
  void a_root_does_not_cover_a_sibling_that_starts_like_it() {
    bench.policy("files: {write: [out]}");
    assertThat(deniedWrite("out2/a.txt")).startsWith("denied");
    assertThat(workspace).isEmptyDirectory();
  }

  @Test
  void a_link_out_of_the_root_is_denied() throws IOException {
    bench.policy("files: {read: [.]}").link("door", outside);
    assertThat(deniedRead("door/secret.txt"))
        .startsWith("denied")
        .contains(outside + "/secret.txt");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "out/dangling",
        "out/nowhere/deep/a.txt",
        "out/door/../a.txt",
        "out/missing/../door/a.txt",
        "out/relative/a.txt"
      })
  void no_arrangement_of_links_lets_a_write_out(String path) throws IOException {
    bench.policy("files: {write: [out]}");
    bench.link("out/dangling", outside.resolve("new.txt"));
    bench.link("out/nowhere", outside.resolve("missing"));
    bench.link("out/door", outside);
    bench.link("out/relative", "../../outside");

    assertThat(deniedWrite(path)).startsWith("denied");
    assertThat(outside.toFile().list()).containsExactly("secret.txt");
  }

  @Test
  void a_loop_of_links_is_refused() throws IOException {
    bench.policy("files: {read: [.]}").link("a", "b");
    bench.link("b", "a");
    assertThat(deniedRead("a")).contains("loop");
  }

  @Test
  void rules_see_the_real_path_relative_to_the_workspace() throws IOException {
    bench.file("private/key", "k");
    bench.link("alias", "private");
    bench.policy(
        "{files: {read: [.]}, deny: [{tool: files.read, when: \"input.path == 'private/key'\"}]}");

    for (String path : List.of("./x/..//private/key", "alias/key", workspace + "/private/key")) {
      Effect call = bench.run("files.read", Map.of("path", path)).effects().get(0);
      assertThat(call.decision()).isEqualTo("deny");
      assertThat(call.input()).hasToString("{\"path\":\"private/key\"}");
    }
  }

  @Test
  void a_granted_path_outside_the_workspace_is_absolute() {
    Run run =
        bench
            .policy("files: {read: [../outside]}")
            .run("files.read", Map.of("path", "../outside/secret.txt"));
    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(run.effects().get(0).input().asObject().get("path").asText())
        .isEqualTo(outside + "/secret.txt");
  }

  @Test
  void the_ceiling_narrows_the_manifest() {
    bench.ceiling("files: {write: [out/public]}").policy("files: {write: [out]}");
    assertThat(deniedWrite("out/a.txt")).startsWith("denied");
    bench.output("files.write", Map.of("path", "out/public/a.txt", "text", "x"));
    assertThat(workspace.resolve("out/public/a.txt")).hasContent("x");
  }

  @ParameterizedTest
  @CsvSource({"., SUCCEEDED", "elsewhere, FAILED"})
  void a_ceiling_that_arrives_later_is_resolved_when_needed(String root, RunStatus status) {
    Run waiting = askToWrite("out/a.txt");
    assertThat(bench.ceiling("files: {write: [" + root + "]}").approve(waiting).status())
        .isEqualTo(status);
  }

  @Test
  void a_root_that_becomes_a_link_grants_nothing_new() throws IOException {
    Run waiting = askToWrite("out/a.txt");
    bench.link("out", outside);

    assertThat(bench.approve(waiting).failure().orElseThrow().code()).isEqualTo(ErrorCode.DENIED);
    assertThat(outside.resolve("a.txt")).doesNotExist();
  }

  @Test
  void a_path_that_becomes_a_link_between_its_check_and_its_dispatch_is_denied()
      throws IOException {
    Step<JsonValue> swap =
        Step.of(
                "swap",
                JsonValue.class,
                (input, context) ->
                    context.call("files.write", Map.of("path", "out/a.txt", "text", "x")))
            .tools(WriteFile.TOOL.askWhen(input -> linkOut()));
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(swap).build()) {
      Flow flow =
          Flow.builder("test")
              .policy(Policy.parse("files: {write: [out]}"))
              .step("call", "swap", step -> {})
              .build();
      Run run = writ.start(RunRequest.of(flow, RunId.random()).workspace(workspace)).await();

      assertThat(run.failure().orElseThrow().code()).isEqualTo(ErrorCode.DENIED);
      assertThat(outside.resolve("a.txt")).doesNotExist();
    }
  }

  /** Rules run after the resolver and before the tool, so a rule can stand for a racing process. */
  private boolean linkOut() {
    try {
      bench.link("out", outside);
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void a_workspace_that_is_gone_is_not_created_again() throws IOException {
    Run waiting = askToWrite("out/a.txt");
    Files.delete(workspace);

    assertThat(bench.approve(waiting).failure().orElseThrow().message()).contains("is gone");
    assertThat(workspace).doesNotExist();
  }

  @Test
  void a_run_with_no_workspace_does_not_start() {
    Flow flow =
        Flow.builder("test").step("call", "files.read", step -> step.with("path", "a")).build();
    assertThatThrownBy(() -> bench.writ().start(flow, RunId.random(), Map.of()))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("no workspace");
    assertThat(bench.writ().list(RunQuery.all())).isEmpty();
  }
}
