package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.run.RunId;
import dev.writ.tool.EffectKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Crashes a run at every append and every dispatch, one at a time, and finishes it afterwards. */
@Tag("slow")
class CrashSweepTest {
  private static final RunId ID = RunId.of("r1");

  private final List<String> heard = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  static Stream<Arguments> crashes() {
    return Stream.of(EffectKind.ONCE, EffectKind.KEYED)
        .flatMap(kind -> CrashPoints.all().stream().map(point -> Arguments.of(kind, point)));
  }

  @Test
  void the_sweep_covers_every_point_of_a_run_that_does_not_crash() throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, EffectKind.ONCE);
    List<String> reached = new CopyOnWriteArrayList<>();
    CrashPoints watching =
        new CrashPoints(
            writes,
            (run, point) -> {
              reached.add(point);
              return false;
            });
    try (Writ writ = watching.open(heard::add)) {
      writes.assertWhole(writ.start(ThreeWrites.FLOW, ID, Map.of()).await(), heard);
    }

    assertThat(reached).containsExactlyInAnyOrderElementsOf(CrashPoints.all());
    assertThat(heard).hasSize(ThreeWrites.EVENTS);
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("crashes")
  void no_write_repeats_and_nothing_acknowledged_is_lost(EffectKind kind, String crashAt)
      throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, kind);
    CrashPoints crashing = new CrashPoints(writes, (run, point) -> point.equals(crashAt));
    try (Writ writ = crashing.open(heard::add)) {
      assertThatThrownBy(() -> writ.start(ThreeWrites.FLOW, ID, Map.of()).await())
          .as("the fault")
          .hasMessage(CrashPoints.CRASHED);
    }

    CrashPoints reopened = new CrashPoints(writes, (run, point) -> false);
    try (Writ writ = reopened.open(heard::add)) {
      writes.assertWhole(writes.finish(writ, ID), heard);
    }
    assertThat(crashing.sentWithoutIntent()).isEmpty();
    assertThat(reopened.sentWithoutIntent()).isEmpty();
  }
}
