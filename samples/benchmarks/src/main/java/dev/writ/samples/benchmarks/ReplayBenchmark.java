package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import java.nio.file.Path;
import java.util.List;

/**
 * A run of 1,000 writes on the embedded store, beside reading, verifying and replaying its file.
 */
final class ReplayBenchmark {
  private static final int ROUNDS = 11;

  private ReplayBenchmark() {}

  static void measure(Bench bench) throws Exception {
    int effects = Bench.size(1_000);
    Flow flow = Shape.CHAIN_OF_WRITES.flow(effects);
    Path file = bench.folder().resolve("writes.writ");
    try (Writ writ = Shape.open(bench.folder())) {
      Shape.run(writ, flow, effects).export(file);
      List<Bench.Trial> trials =
          List.of(
              () -> Bench.millis(() -> Shape.run(writ, flow, effects)),
              () -> Bench.millis(() -> replay(file, effects)),
              () -> Bench.millis(() -> Envelope.read(file)));
      Bench.inTurns(ROUNDS, trials);
      List<Sample> millis = Bench.inTurns(ROUNDS, trials);
      double live = Bench.show("running " + effects + " writes", millis.get(0), "ms");
      double replay = Bench.show("replaying their file", millis.get(1), "ms");
      Bench.show("of which reading and verifying it", millis.get(2), "ms");
      bench.record("replay", replay / live);
    }
  }

  private static void replay(Path file, int effects) {
    Replay replay = Envelope.read(file).replay(Shape.TOOLS);
    Bench.expect("The verdict", Verdict.ACCEPTABLE, replay.verdict());
    Bench.expect("Calls replayed", effects, replay.effects().size());
  }
}
