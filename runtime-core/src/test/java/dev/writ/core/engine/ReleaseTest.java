package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.policy.Dataset;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReleaseTest extends EngineFixture {
  private final Tool<JsonValue> list =
      Tool.of(
          "list",
          EffectKind.READ,
          JsonValue.class,
          (input, call) -> {
            Map<String, String> files = new HashMap<>();
            call.authority()
                .dataset("docs")
                .orElseThrow()
                .read((name, bytes) -> files.put(name, new String(bytes, StandardCharsets.UTF_8)));
            return files;
          });
  private Writ writ;
  private Path docs;

  @BeforeEach
  void write() throws IOException {
    docs = folder.resolve("docs");
    Files.writeString(Files.createDirectories(docs.resolve("sub")).resolve("a.txt"), "one");
    writ = open(list);
  }

  private RunRequest using(String dataset) {
    return request(
        """
        policy: {files: {read: [docs]}, ask: [{tool: list, when: input == 1}]}
        inputs: {ask: {default: 0}}
        datasets: {docs: {%s}}
        steps: [{id: a, uses: list, with: "${{ inputs.ask }}"}]
        outputs: {files: "${{ steps.a.output }}"}
        """
            .formatted(dataset));
  }

  private RunRequest request(String manifest) {
    return RunRequest.of(flow(manifest), RunId.random()).workspace(folder);
  }

  private String frozen(String version) {
    return "path: docs, version: '%s', state: frozen, hash: '%s'"
        .formatted(version, Dataset.hashOf(docs));
  }

  @Test
  void a_run_records_the_hash_of_the_bytes_that_its_tools_read() {
    Run run = writ.start(using("path: docs, version: '1'")).await();

    assertThat(run.outputs().get("files")).hasToString("{\"sub/a.txt\":\"one\"}");
    assertThat(run.events().get(0).data().get("datasets").asObject().get("docs").asText())
        .isEqualTo(Dataset.hashOf(docs));
  }

  @Test
  void bytes_that_do_not_have_the_declared_hash_refuse_the_start() throws IOException {
    RunRequest request = using(frozen("1"));
    Files.move(docs.resolve("sub/a.txt"), docs.resolve("sub/b.txt"));

    assertRefused(ErrorCode.DATASET_CHANGED, () -> writ.start(request))
        .contains(Dataset.hashOf(docs));
    assertThat(store.journal().find(RunQuery.all())).isEmpty();
  }

  @Test
  void bytes_that_change_during_a_run_fail_the_call() throws IOException {
    Run waiting = writ.start(using(frozen("1")).inputs(Map.of("ask", 1))).await();
    Files.writeString(docs.resolve("sub/a.txt"), "two");

    assertEnded(
            writ.approve(onlyWait(waiting), "ana").await(), RunStatus.FAILED, ErrorCode.TOOL_FAILED)
        .contains("has changed since the run started");
  }

  @Test
  void a_frozen_dataset_version_never_changes_even_with_its_hash() throws IOException {
    assertSucceeded(writ.start(using(frozen("1"))).await());
    Files.writeString(docs.resolve("sub/a.txt"), "two");
    writ = reopen(list);

    assertRefused(ErrorCode.FROZEN, () -> writ.start(using(frozen("1"))))
        .contains("version 1 of dataset docs");
    assertRefused(ErrorCode.FROZEN, () -> writ.start(using("path: docs, version: '1'")));
    assertSucceeded(writ.start(using(frozen("2"))).await());
    assertSucceeded(writ.tenant(Tenant.of("other")).start(using(frozen("1"))).await());
  }

  @Test
  void a_frozen_flow_version_never_changes_but_can_be_deprecated() {
    String manifest = "version: 1.0.0\nstate: %s\nsteps: [{id: a, uses: value, with: %s}]";
    Run first = writ.start(request(manifest.formatted("frozen", 1))).await();

    assertRefused(ErrorCode.FROZEN, () -> writ.start(request(manifest.formatted("frozen", 2))));
    assertRefused(
        ErrorCode.FROZEN,
        () ->
            writ.derive(
                Derivation.repair(first.id(), flow(manifest.formatted("validated", 2))),
                "ana",
                ""));
    assertRefused(
        ErrorCode.NOT_RELEASED, () -> writ.start(request(manifest.formatted("deprecated", 1))));
    assertSucceeded(
        writ.start(request(manifest.formatted("deprecated", 1)).allowDeprecated()).await());
  }

  @Test
  void nothing_that_was_read_from_other_bytes_is_reused() throws IOException {
    RunId id = writ.start(using("path: docs, version: '1'")).await().id();
    assertThat(writ.preview(Derivation.retry(id)).isBlocked()).isTrue();
    Files.writeString(docs.resolve("sub/a.txt"), "two");

    assertThat(writ.derive(Derivation.retry(id), "ana", "").await().outputs().get("files"))
        .hasToString("{\"sub/a.txt\":\"two\"}");
  }

  @Test
  void a_deprecated_dataset_needs_an_opt_in() {
    RunRequest request = using(frozen("1").replace("frozen", "deprecated"));

    assertRefused(ErrorCode.NOT_RELEASED, () -> writ.start(request))
        .contains("Dataset docs is deprecated");
    assertSucceeded(writ.start(request.allowDeprecated()).await());
  }

  @Test
  void a_draft_can_be_rehearsed_and_not_run() {
    RunRequest request = request("state: draft\nsteps: [{id: a, uses: value}]");

    assertRefused(ErrorCode.NOT_RELEASED, () -> writ.start(request)).contains("draft");
    assertSucceeded(writ.start(request.mode(RunMode.DRY_RUN)).await());
  }

  @Test
  void a_dataset_is_read_only_under_a_grant_and_through_no_link() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret.txt"), "private");
    Files.createSymbolicLink(docs.resolve("link"), secret);

    assertRefused(
        ErrorCode.DENIED, () -> writ.start(using("path: docs/../secret.txt, version: '1'")));
    assertRefused(ErrorCode.DENIED, () -> writ.start(using("path: docs/link, version: '1'")));
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.start(using("path: docs, version: '1'")))
        .contains("is a link");
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.start(using("path: docs/none, version: '1'")));
  }
}
