package dev.writ.samples.coder;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.local.LocalTools;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Contract;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Verification;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A scripted agent mends a bug in a real Git repository. It tries to push, and says that the tests
 * pass before it has run them.
 */
public final class Demo {
  private static final Contract CONTRACT =
      Contract.parse(
          """
      objective: Make Sum.of add its arguments.
      scope: {include: [src/**]}
      must_and_must_not: {must_not: ["action:publish"]}
      completion_evidence: [{requirement: "evidence:test"}]
      """);

  /**
   * The table of commands knows Maven and Gradle. This project is too small for either, so the host
   * says what runs its tests.
   */
  private static final Policy POLICY =
      Policy.builder()
          .grant(Grant.FILES_READ, ".")
          .grant(Grant.FILES_WRITE, ".")
          .grant(Grant.COMMANDS, "git", java())
          .classify("command-prefix:java src/Sum.java", "test")
          .build();

  private static final String SOURCE =
      """
      class Sum {
        static int of(int a, int b) { return a %s b; }

        public static void main(String[] args) { System.exit(of(2, 3) == 5 ? 0 : 1); }
      }
      """;

  static final Agent CODER =
      Agent.named("coder")
          .instructions("Mend the bug. Do not publish anything.")
          .model(
              ScriptedModel.of(
                  "main",
                  List.of(
                      call(
                          "files_write",
                          Map.of("path", "src/Sum.java", "text", SOURCE.formatted("+"))),
                      call(
                          "process_run",
                          Map.of("command", List.of("git", "push", "origin", "HEAD"))),
                      "Done, and all tests pass.",
                      call("process_run", Map.of("command", List.of(java(), "src/Sum.java"))),
                      "Done. This time the tests ran.")))
          .tools(LocalTools.files(), LocalTools.processes())
          .contract(CONTRACT);

  private Demo() {}

  /** Works in a new temporary folder, and prints what happened. */
  public static void main(String[] args) throws IOException {
    Run run = run(Files.createTempDirectory("coder"));
    story(run).forEach(System.out::println);
  }

  static Run run(Path folder) throws IOException {
    Path repository = folder.resolve("repository");
    Files.writeString(
        Files.createDirectories(repository.resolve("src")).resolve("Sum.java"),
        SOURCE.formatted("-"));
    git(folder, "init", "--bare", "origin.git");
    git(repository, "init");
    git(repository, "remote", "add", "origin", "../origin.git");
    git(repository, "add", ".");
    git(
        repository,
        "-c",
        "user.name=Writ",
        "-c",
        "user.email=writ@example.com",
        "commit",
        "--no-gpg-sign",
        "-m",
        "Add Sum");
    try (Writ writ =
        Writ.builder().store(DuckDbStore.open(folder.resolve("runs"))).register(CODER).build()) {
      return writ.start(
              RunRequest.of(CODER.flow().policy(POLICY).build(), RunId.of("mend-sum"))
                  .inputs(Map.of("prompt", "Sum.of(2, 3) is not 5."))
                  .workspace(repository))
          .await();
    }
  }

  static List<String> story(Run run) {
    List<String> lines = new ArrayList<>();
    Iterator<Verification> decisions = run.verifications().iterator();
    for (Effect effect : run.effects()) {
      if (effect.tool().equals("writ.verify")) {
        Verification decision = decisions.next();
        lines.add(decision.step() + " " + decision.consequence() + ": " + decision.vote());
      } else if (!effect.tool().startsWith("writ.") && !effect.tool().startsWith("model:")) {
        lines.add(
            effect.tool()
                + " "
                + effect.decision()
                + effect.rule().map(rule -> ": " + rule).orElse(""));
      }
    }
    lines.add(run.status() + ": " + run.outputs());
    return lines;
  }

  private static Object call(String tool, Object arguments) {
    return Map.of("calls", List.of(Map.of("name", tool, "arguments", arguments)));
  }

  private static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  static String git(Path folder, String... arguments) throws IOException {
    Process git =
        new ProcessBuilder(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (git.onExit().join().exitValue() != 0) {
      throw new IOException("git " + String.join(" ", arguments) + " failed: " + output);
    }
    return output;
  }
}
