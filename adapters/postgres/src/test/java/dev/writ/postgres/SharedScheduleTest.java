package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Schedule;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.tool.Tool;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class SharedScheduleTest {
  private static final Schedule EVERY_SECOND =
      Schedule.of(
              "beat",
              "* * * * * *",
              "UTC",
              Flow.builder("beat").step("a", "beat", step -> step.with("x")).build())
          .overlap(Schedule.Overlap.ALLOW)
          .catchUp(1000);

  @RegisterExtension final Databases database = new Databases();

  private final List<String> beats = new CopyOnWriteArrayList<>();
  private final Semaphore beaten = new Semaphore(0);

  private Writ node() {
    return Writ.builder()
        .store(database.open())
        .dispatcher(PostgresDispatcher.builder(database.pool(settings -> {})).build())
        .register(
            Tool.once(
                "beat",
                String.class,
                (input, call) -> {
                  beats.add(call.context().get("due").asText());
                  beaten.release();
                  return "done";
                }))
        .schedule(EVERY_SECOND)
        .build();
  }

  @Test
  void nodes_that_come_and_go_start_one_run_for_each_second() throws InterruptedException {
    List<RunId> runs;
    Instant first;
    try (Writ staying = node()) {
      try (Writ second = node();
          Writ third = node()) {
        beaten.acquire(3);
        assertThat(List.of(second, third))
            .allSatisfy(node -> assertThat(node.awaitSchedules().get(0).failure()).isEmpty());
      }
      beaten.drainPermits();
      beaten.acquire(2);
      runs =
          staying.list(RunQuery.all().flow("beat").limit(10_000)).stream()
              .map(RunSummary::id)
              .sorted(Comparator.comparing(RunId::value))
              .toList();
      first = Instant.parse(staying.run(runs.get(0)).context().get("due").asText());
    }

    assertThat(beats).doesNotHaveDuplicates();
    assertThat(runs)
        .hasSizeGreaterThanOrEqualTo(5)
        .isEqualTo(
            IntStream.range(0, runs.size())
                .mapToObj(second -> EVERY_SECOND.runId(first.plusSeconds(second)))
                .toList());
  }
}
