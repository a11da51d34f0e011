package dev.writ.samples.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Run;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ScaleTest {
  @TempDir Path folder;

  @Test
  void ten_thousand_steps_run_and_replay_in_a_heap_of_256_mb() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-classpath",
                System.getProperty("java.class.path"),
                Host.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    List<String> output = child.inputReader().lines().toList();

    assertThat(child.waitFor()).as(String.join("\n", output)).isZero();
    assertThat(output).endsWith("succeeded: 10000 steps", "acceptable: 10000 calls");
  }

  static final class Host {
    private Host() {}

    public static void main(String[] args) {
      Path envelope = Path.of("chain.writ");
      record(envelope);
      Replay replay = Envelope.read(envelope).replay(Shape.TOOLS);
      System.out.println(replay.verdict() + ": " + replay.effects().size() + " calls");
    }

    private static void record(Path envelope) {
      try (Writ writ = Shape.open(Path.of("runs"))) {
        Run run = Shape.CHAIN_OF_READS.run(writ, 10_000);
        run.export(envelope);
        System.out.println(run.status() + ": " + run.steps().size() + " steps");
      }
    }
  }
}
