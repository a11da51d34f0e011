package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For a longer search, pass {@code -Dwrit.seeds=5000}; to repeat one, also {@code -Dwrit.seed=N}.
 */
class SimulationTest extends EngineFixture {
  private static final AtomicInteger OUTAGES = new AtomicInteger();
  private static final AtomicInteger RESTORES = new AtomicInteger();
  private static final AtomicInteger LIFTS = new AtomicInteger();

  @AfterAll
  static void the_troubles_did_happen() {
    assertThat(List.of(OUTAGES.get(), RESTORES.get(), LIFTS.get()))
        .allMatch(count -> count >= seeds().count() / 10);
  }

  static LongStream seeds() {
    long first = Long.getLong("writ.seed", 1);
    return LongStream.range(first, first + Long.getLong("writ.seeds", 120));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void a_random_flow_keeps_every_promise_through_crashes_outages_deploys_and_restores(long seed)
      throws InterruptedException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    int budget = 1 + random.nextInt(20);
    Flow flow = RandomFlows.next(random, budget);
    Function<Writ, Run> start = writ -> writ.start(flow, ID, Map.of());

    try (Simulation calm = new Simulation(random.nextLong(), 0);
        Simulation stormy = new Simulation(random.nextLong(), 4)) {
      Run expected = calm.finish(budget, start);
      Run crashed = stormy.finish(budget, start);

      assertThat(List.of(crashed.status(), crashed.outputs()))
          .as("seed %d: %s", seed, flow.toJson())
          .containsExactly(expected.status(), expected.outputs());
      assertReplays(expected, calm.components(expected));
      assertReplays(crashed, stormy.components(crashed));
      // Whatever the retry reuses or executes again, it must not repeat a write either.
      Run retried =
          stormy.finish(
              budget,
              writ -> writ.derive(Derivation.retry(ID).from("s0").id(RunId.of("r2")), "ops", ""));
      assertReplays(retried, stormy.components(retried));
      for (Simulation world : List.of(calm, stormy)) {
        world.checkLimit();
        assertThat(world.applied).as("the writes of seed %d", seed).doesNotHaveDuplicates();
        assertThat(world.violations).as("seed %d", seed).isEmpty();
        assertThat(world.applied)
            .as("the writes of seed %d", seed)
            .noneMatch(tag -> tag.endsWith("refused"));
      }
      OUTAGES.addAndGet(stormy.outages());
      RESTORES.addAndGet(stormy.restores);
      LIFTS.addAndGet(stormy.lifts());
      assertThat(stormy.crashes)
          .as("the crashes of seed %d", seed)
          .isGreaterThanOrEqualTo(
              expected.spent().getOrDefault("toolCalls", BigDecimal.ZERO).intValue() > 8 ? 1 : 0);
    }
  }
}
