package dev.writ.cli;

import dev.writ.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A project whose hooks are set up from the settings that the packaged jar prints. */
@Timeout(value = 4, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Hooks {
  private static final String CONTRACT =
      """
      objective: Mend the parser
      scope: {include: [src/**]}
      must_and_must_not: {must: [Keep the public API]}
      authorization: {requires_user: [action:install_local], forbidden: [command-prefix:git push]}
      completion_evidence: [{requirement: evidence:test}]
      """;

  @TempDir Path folder;
  Path project;
  Path store;

  @BeforeEach
  void createProject() throws IOException {
    project =
        Files.createDirectories(folder.resolve("it's a $project/src")).getParent().toRealPath();
    store = folder.resolve("store");
    Files.writeString(folder.resolve("contract.yaml"), CONTRACT);
  }

  @AfterEach
  void endResident() throws IOException {
    resident()
        .ifPresent(
            process -> {
              process.destroyForcibly();
              process.onExit().join();
            });
    for (String suffix : List.of(".pid", ".socket", ".lock", ".log")) {
      Files.deleteIfExists(socket().file(suffix));
    }
  }

  HookSocket socket() throws IOException {
    return HookSocket.of(store.toString());
  }

  Optional<ProcessHandle> resident() throws IOException {
    Path pid = socket().file(".pid");
    return Files.exists(pid)
        ? ProcessHandle.of(Long.parseLong(Files.readString(pid)))
        : Optional.empty();
  }

  List<String> writ(String... args) {
    List<String> command = new ArrayList<>(HookClient.java());
    command.addAll(List.of("-jar", System.getProperty("writ.jar")));
    command.addAll(List.of(args));
    command.addAll(List.of("--store", store.toString()));
    return command;
  }

  JsonObject settings(String harness) throws Exception {
    return run(
            writ(
                "guard",
                "--harness",
                harness,
                "--contract",
                "../contract.yaml",
                "--print-settings"),
            "")
        .exits(0)
        .json();
  }

  Outcome run(List<String> command, String input) throws Exception {
    return run(new ProcessBuilder(command), input);
  }

  Outcome run(ProcessBuilder builder, String input) throws Exception {
    Path in = Files.writeString(Files.createTempFile(folder, "in", ""), input);
    Path out = Files.createTempFile(folder, "out", "");
    Path err = Files.createTempFile(folder, "err", "");
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    Process process =
        builder
            .directory(project.toFile())
            .redirectInput(in.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
