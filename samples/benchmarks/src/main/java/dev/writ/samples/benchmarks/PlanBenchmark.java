package dev.writ.samples.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** {@code java -jar writ.jar plan} on a small flow, beside a JVM whose program is empty. */
final class PlanBenchmark {
  private static final String FLOW =
      """
      writ: 1
      name: digest
      inputs:
        file: {type: string}
        public: {type: boolean, default: false}
      policy:
        files: {read: [.], write: [out]}
      steps:
        - id: read
          uses: files.read
          with: {path: "${{ inputs.file }}"}
        - id: check
          needs: [read]
          uses: assert
          with: {that: "${{ size(steps.read.output.text) > 0 }}", message: The file is empty.}
        - id: save
          needs: [check]
          when: inputs.public
          uses: files.write
          with: {path: out/copy.md, text: "${{ steps.read.output.text }}"}
      outputs:
        text: ${{ steps.read.output.text }}
      """;

  private PlanBenchmark() {}

  /** The empty program. */
  static final class Bare {
    private Bare() {}

    public static void main(String[] args) {}
  }

  static void measure(Bench bench) throws Exception {
    String jar = System.getProperty("bench.jar", "adapters/cli/target/writ.jar");
    Path folder = bench.folder();
    String flow = Files.writeString(folder.resolve("digest.yaml"), FLOW).toString();
    String own =
        Path.of(Bare.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();

    List<String> lines = java("-Xlog:class+load", "-jar", jar, "plan", flow);
    List<String> classes = lines.stream().filter(line -> line.contains("[class,load]")).toList();
    Bench.expect("The plan shows its last step", true, lines.toString().contains("files.write"));
    Bench.expect(
        "Classes of DuckDB", 0, classes.stream().filter(c -> c.contains(" org.duckdb.")).count());
    Bench.show("loaded", classes.size(), "classes, none of them DuckDB's");

    List<Bench.Trial> trials =
        List.of(
            () -> Bench.millis(() -> java("-classpath", own, Bare.class.getName())),
            () -> Bench.millis(() -> java("-jar", jar, "plan", flow)));
    Bench.inTurns(Bench.size(2), trials);
    List<Sample> millis = Bench.inTurns(Bench.size(15), trials);
    double bare = Bench.show("a bare JVM", millis.get(0), "ms");
    bench.record("plan", Bench.show("writ plan", millis.get(1), "ms") / bare);
  }

  private static List<String> java(String... arguments) throws IOException, InterruptedException {
    List<String> command = Stream.concat(Stream.of(Benchmarks.JAVA), Stream.of(arguments)).toList();
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
      List<String> lines = output.lines().toList();
      Bench.expect("The exit code of " + command, 0, process.waitFor());
      return lines;
    }
  }
}
