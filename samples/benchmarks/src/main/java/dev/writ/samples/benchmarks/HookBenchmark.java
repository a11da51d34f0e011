package dev.writ.samples.benchmarks;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The guard as a harness's hook, from the start of its process to its end, beside an empty JVM. */
final class HookBenchmark {
  private static final String CONTRACT =
      """
      objective: Mend the parser
      scope: {include: [src/**]}
      authorization: {forbidden: [command-prefix:git push]}
      completion_evidence: [{requirement: evidence:test}]
      """;

  private HookBenchmark() {}

  static void measure(Bench bench) throws Exception {
    Path folder = bench.folder();
    Path contract = Files.writeString(folder.resolve("contract.yaml"), CONTRACT);
    JsonObject call =
        Json.object()
            .with("session_id", "s")
            .with("hook_event_name", "PreToolUse")
            .with("cwd", folder.toString())
            .with("tool_name", "Bash")
            .with("tool_input", Map.of("command", "mvn -q test && git push"));
    Path payload = Files.writeString(folder.resolve("payload.json"), call.toString());
    String jar = System.getProperty("bench.jar", "adapters/cli/target/writ.jar");
    List<String> hook =
        List.of(
            "-jar",
            jar,
            "guard",
            "--harness=claude",
            "--contract=" + contract,
            "--store=" + folder.resolve("store"));
    String own =
        Path.of(
                PlanBenchmark.Bare.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI())
            .toString();
    Bench.Trial bare =
        () ->
            Bench.millis(
                () ->
                    java(payload, List.of("-classpath", own, PlanBenchmark.Bare.class.getName())));
    Bench.Trial denied =
        () ->
            Bench.millis(
                () ->
                    Bench.expect(
                        "The push is denied", true, java(payload, hook).contains("\"deny\"")));

    Bench.show("the first hook, which starts the resident", denied.run(), "ms");
    List<Sample> millis = Bench.inTurns(Bench.size(41), List.of(bare, denied));
    double base = Bench.show("a bare JVM", millis.get(0), "ms");
    bench.record("hook", Bench.show("a later hook", millis.get(1), "ms") / base);

    // The resident ends a second after this, and another command makes it let go of the store at
    // once.
    java(payload, Stream.concat(hook.stream(), Stream.of("--idle=1")).toList());
    java(payload, List.of("-jar", jar, "check", "--store=" + folder.resolve("store")));
  }

  private static String java(Path input, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> command = Stream.concat(Stream.of(Benchmarks.JAVA), arguments.stream()).toList();
    Process process =
        new ProcessBuilder(command)
            .redirectInput(input.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    Bench.expect("The exit code of " + command, 0, process.waitFor());
    return output;
  }
}
