package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Coverage-guided fuzzing, in a JVM of its own for each parser. A finding stays in its folder. */
@Tag("slow")
class JazzerTest {
  private static final Pattern SUMMARY = Pattern.compile("#(\\d+)\\s+DONE\\s+cov: (\\d+)");
  private static final Set<Parser> SLOW =
      Set.of(
          Parser.ENVELOPE,
          Parser.MANIFEST,
          Parser.POLICY,
          Parser.CONTEXT,
          Parser.HOOK,
          Parser.DOCUMENT);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @ParameterizedTest
  @EnumSource(Parser.class)
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void no_input_hangs_a_parser_overflows_its_stack_or_escapes_its_errors(Parser parser)
      throws Exception {
    Path corpus = Files.createDirectory(folder.resolve("corpus"));
    for (String seed : parser.seeds()) {
      Files.writeString(
          corpus.resolve(Integer.toHexString(seed.hashCode())), seed, parser.charset());
    }
    int slowness = SLOW.contains(parser) ? 10 : 1;
    List<String> arguments =
        List.of(
            "--target_class=" + Target.class.getName(),
            "--target_args=" + parser,
            "--instrumentation_includes=dev.writ.**",
            "--custom_hook_includes=dev.writ.**",
            "-seed=" + Campaign.SEED,
            "-runs=" + Campaign.size("inputs", 2_000, 50_000) / slowness,
            "-timeout=60",
            corpus.toString());
    Path log = folder.resolve("log");

    Process fuzzer =
        Jvm.get()
            .java(Jazzer.class, arguments, "-Xmx512m")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(fuzzer.waitFor()).as("Jazzer's exit code; see %s", log).isZero();
    } finally {
      fuzzer.destroyForcibly();
    }

    Matcher summary = SUMMARY.matcher(Files.readString(log, StandardCharsets.ISO_8859_1));
    assertThat(summary.find()).as("a summary in %s", log).isTrue();
    Campaign.report(
        "Jazzer on %s: %s inputs, %s edges", parser, summary.group(1), summary.group(2));
  }

  public static final class Target {
    private static Parser parser;

    private Target() {}

    public static void fuzzerInitialize(String[] args) throws IOException {
      parser = Parser.valueOf(args[0]);
      // Instrumenting classes is slow, and would count against the first input's timeout.
      for (String seed : parser.seeds()) {
        parser.take(seed.getBytes(parser.charset()));
      }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      parser.accepts(input);
    }
  }
}
