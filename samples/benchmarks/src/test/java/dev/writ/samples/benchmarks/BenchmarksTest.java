package dev.writ.samples.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchmarksTest {
  @TempDir Path folder;

  @Test
  @Tag("slow")
  void the_chosen_rows_are_measured_and_written_in_order() throws Exception {
    assertThat(measured("guard,history")).containsExactly("history", "guard");
  }

  @Test
  @Tag("interop")
  void both_engines_do_all_of_the_work_that_is_counted() throws Exception {
    assertThat(measured("embedded-1,embedded-p99,postgres-1,floor,agent-64"))
        .containsExactly("embedded-1", "embedded-p99", "postgres-1", "agent-64", "floor");
  }

  @Test
  @Tag("interop")
  void both_stores_read_the_meters_that_are_counted() throws Exception {
    assertThat(measured("meters-duckdb-many,meters-postgres-hot"))
        .containsExactly("meters-duckdb-many", "meters-postgres-hot");
  }

  @Test
  @Tag("slow")
  void the_inbox_lists_and_counts_the_runs_that_wait() throws Exception {
    assertThat(measured("console-inbox-duckdb")).containsExactly("console-inbox-duckdb");
  }

  @Test
  void a_side_that_skips_steps_or_stores_nothing_is_caught() {
    assertThatThrownBy(() -> runOnce(9, 1)).hasMessageContaining("expected 10, found 9");
    assertThatThrownBy(() -> runOnce(10, 0)).hasMessageContaining("Runs stored");
  }

  @Test
  void a_failure_under_load_is_not_counted_as_work() {
    Runnable failing = () -> Bench.expect("Work", 1, 0);

    assertThatThrownBy(() -> Load.rate(2, Duration.ZERO, failing)).hasMessageContaining("Work");
    assertThatThrownBy(() -> Load.latencies(1000, Duration.ofMillis(2), failing))
        .hasMessageContaining("Work");
  }

  @Test
  void a_name_picks_its_row_or_its_family_and_a_wrong_one_lists_the_rows() {
    assertThat(Row.names(Row.named("plan, postgres"))).isEqualTo("postgres-1,postgres-64,plan");
    assertThatThrownBy(() -> Row.named("plan,post"))
        .hasMessageContainingAll("'post'", "postgres-1");
  }

  @Test
  void a_missed_target_is_called_missed() {
    assertThat(Row.named("embedded-1").get(0).verdict(2.99)).isEqualTo("MISSED: at least 3");
    assertThat(Row.named("replay").get(0).verdict(0.51)).isEqualTo("MISSED: at most 0.5");
    assertThat(Row.named("replay").get(0).verdict(0.5)).isEqualTo("met: at most 0.5");
  }

  @Test
  void a_sample_gives_its_median_range_and_percentiles() {
    Sample sample = new Sample(IntStream.range(0, 200).mapToDouble(i -> 200 - i).toArray());

    assertThat(sample.median()).isEqualTo(100.5);
    assertThat(sample.percentile(99)).isEqualTo(198);
    assertThat(new Sample(12_345, 0.5, 2)).hasToString("2 (0.5 to 12300)");
  }

  private static void runOnce(int steps, int stored) {
    Side side =
        new Side("a cheat", Side.STEPS) {
          @Override
          long execute() {
            IntStream.range(0, steps).forEach(this::step);
            return STEPS;
          }

          @Override
          long stored() {
            return stored;
          }

          @Override
          public void close() {}
        };
    side.run();
    side.verify();
  }

  private List<String> measured(String rows) throws Exception {
    Process child =
        new ProcessBuilder(
                Benchmarks.JAVA,
                "-Dbench.rows=" + rows,
                "-Dbench.scale=0.01",
                "-Dbench.jvm=-XX:TieredStopAtLevel=1",
                "-classpath",
                System.getProperty("java.class.path"),
                Benchmarks.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = child.inputReader().lines().collect(Collectors.joining("\n"));

    assertThat(child.waitFor()).as(output).isZero();
    List<JsonValue> results =
        Json.parse(Files.readString(folder.resolve("target/results-short.json"))).asList();
    assertThat(results)
        .allSatisfy(
            row -> assertThat(((JsonNumber) row.asObject().get("measured")).value()).isPositive());
    return results.stream().map(row -> row.asObject().get("name").asText()).toList();
  }
}
