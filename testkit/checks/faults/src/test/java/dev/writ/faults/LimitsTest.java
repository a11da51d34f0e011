package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LimitsTest {
  @TempDir Path folder;

  @Test
  void in_a_heap_of_256_mb_large_inputs_work_and_those_past_a_limit_are_refused() throws Exception {
    int scale = Campaign.size("scale", 1, 10);
    Process host =
        Jvm.get()
            .java(Oversized.class, List.of("" + scale), "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    List<String> outcomes = host.inputReader().lines().toList();

    List<String> expected = new ArrayList<>();
    refuse(expected, "limit_exceeded", "manifest bytes", "manifest aliases", "manifest nesting");
    refuse(expected, "limit_exceeded", "expression nesting", "steps", "concurrency");
    refuse(expected, "limit_exceeded", "input bytes", "result bytes");
    // Past 512 levels it does not get as far as being a value.
    expected.addAll(
        List.of("input nesting + 1: limit_exceeded", "input nesting x 10: invalid_json"));
    refuse(expected, "limit_exceeded", "template bytes", "file bytes", "query rows");
    refuse(expected, "invalid_envelope", "envelope line");
    refuse(expected, "TooLargeException", "event bytes");
    refuse(expected, "unclear", "command length", "commands", "command nesting");
    Stream.of("passes", "input", "artifact", "afterwards")
        .forEach(name -> expected.add(name + ": succeeded"));
    assertThat(outcomes).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(host.waitFor()).isZero();
    Campaign.report("%d large inputs at scale %d", outcomes.size(), scale);
  }

  private static void refuse(List<String> expected, String outcome, String... limits) {
    for (String limit : limits) {
      expected.add(limit + " + 1: " + outcome);
      expected.add(limit + " x 10: " + outcome);
    }
  }
}
