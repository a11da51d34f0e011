package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Runs single calls of the local tools through the real engine, in one workspace. */
final class Bench implements AutoCloseable {
  private final Path workspace;
  private final Store store = Store.inMemory();
  private Policy policy = Policy.builder().build();
  private RunMode mode = RunMode.LIVE;
  private Writ writ;

  Bench(Path workspace) {
    this.workspace = workspace;
    this.writ = builder().build();
  }

  private Writ.Builder builder() {
    return Writ.builder().store(store).register(LocalTools.all(), LocalTools.files());
  }

  /** Replaces the runtime with one that has other settings, on the same store. */
  Bench reopen(UnaryOperator<Writ.Builder> settings) {
    writ.close();
    writ = settings.apply(builder()).build();
    return this;
  }

  /** Replaces the runtime with one that has only these components. */
  Bench only(Component... components) {
    return reopen(all -> Writ.builder().store(store).register(components));
  }

  Bench ceiling(String yaml) {
    return reopen(builder -> builder.policy(Policy.parse(yaml)));
  }

  Bench payloadBytes(int bytes) {
    return reopen(builder -> builder.limits(Limits.defaults().payloadBytes(bytes)));
  }

  Bench policy(String yaml) {
    policy = Policy.parse(yaml);
    return this;
  }

  Bench dryRun() {
    mode = RunMode.DRY_RUN;
    return this;
  }

  Writ writ() {
    return writ;
  }

  Run start(Flow.Builder flow) {
    return writ.start(
        RunRequest.of(flow.policy(policy).build(), RunId.random()).workspace(workspace).mode(mode));
  }

  /** Starts a manifest, which has a policy of its own. */
  Run startManifest(String yaml) {
    return writ.start(
        RunRequest.of(Flow.parse(yaml), RunId.random()).workspace(workspace).mode(mode));
  }

  Run start(String tool, Map<String, ?> input) {
    return start(
        Flow.builder("test")
            .step("call", tool, step -> step.with(input))
            .output("result", "${{ steps.call.output }}"));
  }

  Run run(String tool, Map<String, ?> input) {
    return start(tool, input).await();
  }

  JsonObject output(String tool, Map<String, ?> input) {
    Run run = run(tool, input);
    assertThat(run.status()).as("%s %s", run.failure(), run.waits()).isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("result").asObject();
  }

  /** The failure as {@code code: message}. */
  String failure(String tool, Map<String, ?> input) {
    Run run = run(tool, input);
    assertThat(run.status()).isEqualTo(RunStatus.FAILED);
    assertThat(run.doubts()).isEmpty();
    return run.failure().orElseThrow().toString();
  }

  Run approve(Run waiting) {
    return writ.approve(waiting.approvals().get(0).id(), "tester").await();
  }

  Path file(String name, String text) throws IOException {
    Path file = workspace.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  Path script(String name, String body) throws IOException {
    Path script = file(name, "#!/bin/sh\n" + body + "\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return script;
  }

  Path link(String name, Object target) throws IOException {
    Path link = workspace.resolve(name);
    Files.createDirectories(link.getParent());
    return Files.createSymbolicLink(link, Path.of(target.toString()));
  }

  /** A named pipe. Reading it reaches the end only once every process that holds it has ended. */
  Path fifo(String name) throws Exception {
    Path fifo = workspace.resolve(name);
    assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor()).isZero();
    return fifo;
  }

  @Override
  public void close() {
    writ.close();
  }
}
