package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("interop")
class OfficialServerTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"streaming, subscribed", "polling, polled"})
  void a_killed_jvm_resumes_the_same_task_and_the_server_has_exactly_one(String mode, String sign)
      throws Exception {
    Path envelope = folder.resolve("trip.writ");
    try (OfficialAgent agent = new OfficialAgent(mode)) {
      Process host = DoomedHost.start(folder, agent.url);
      try {
        agent.await(sign);
      } finally {
        host.destroyForcibly().waitFor();
      }
      Map<String, String> before = agent.tasks();
      assertThat(host.exitValue()).as("killed").isEqualTo(137);
      assertThat(before.values()).containsExactly("TASK_STATE_WORKING");

      try (Writ writ = Trips.host(DuckDbStore.open(folder.resolve("runs")))) {
        writ.awaitRecovery();
        agent.release();
        Run run = writ.run(Trips.ID).await();

        String task = Trips.result(run).get("task").asText();
        assertThat(Trips.result(run).get("text").asText()).isEqualTo("Booked hold");
        assertThat(before).containsOnlyKeys(task);
        assertThat(agent.tasks()).isEqualTo(Map.of(task, "TASK_STATE_COMPLETED"));
        assertThat(run.effects())
            .filteredOn(effect -> effect.tool().endsWith("/send"))
            .extracting(Effect::dispatches)
            .containsExactly(1);
        run.export(envelope);
      }
    }
    assertThat(Envelope.read(envelope).replay(A2a.provider()).verdict())
        .isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void a_subscription_streams_text_as_progress() throws Exception {
    StringBuffer streamed = new StringBuffer();
    try (OfficialAgent agent = new OfficialAgent("streaming");
        Writ writ =
            Writ.builder()
                .store(Store.inMemory())
                .register(A2a.provider())
                .progressListener(progress -> streamed.append(progress.text()))
                .build()) {
      Run run = Trips.start(writ, Trips.flow(agent.url, "watch: 2m"), "hold");
      agent.await("subscribed");
      agent.release();

      assertThat(Trips.result(run.await()).get("text").asText()).isEqualTo("Booked hold");
      assertThat(streamed).hasToString("Booked hold");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"streaming", "polling"})
  void a_question_waits_through_a_restart_and_its_answer_continues_the_task(String mode)
      throws Exception {
    Store store = Store.inMemory();
    try (OfficialAgent agent = new OfficialAgent(mode)) {
      Wait question;
      try (Writ writ = Trips.host(store)) {
        question = Trips.start(writ, Trips.flow(agent.url, ""), "ask").await().waits().get(0);
      }
      assertThat(question.reason()).endsWith("needs input: Which city?");

      try (Writ writ = Trips.host(store)) {
        JsonObject result = Trips.result(writ.signal(question.id(), "Vilnius", "ada", "").await());
        assertThat(result.get("text").asText()).isEqualTo("Booked Vilnius");
        assertThat(agent.tasks()).containsOnlyKeys(result.get("task").asText());
      }
    }
  }

  @Test
  void data_and_files_arrive() throws Exception {
    try (OfficialAgent agent = new OfficialAgent("streaming");
        Writ writ = Trips.host(Store.inMemory())) {
      JsonObject result =
          Trips.result(Trips.start(writ, Trips.flow(agent.url, ""), "files").await());

      assertThat(result.get("data")).isEqualTo(Json.from(List.of(Map.of("seat", "12A"))));
      assertThat(Trips.artifact(writ, result.get("files").asList().get(0)))
          .containsExactly(0, 255, 1);
      assertThat(Trips.artifact(writ, result.get("files").asList().get(1)))
          .asString()
          .isEqualTo("One way");
    }
  }

  @Test
  void each_other_ending_is_reported_as_what_it_is() throws Exception {
    try (OfficialAgent agent = new OfficialAgent("streaming");
        Writ writ = Trips.host(Store.inMemory())) {
      Function<String, Run> run =
          wish ->
              writ.start(
                      Trips.flow(agent.url, wish.equals("hold") ? "watch: 50ms, timeout: 1ms" : ""),
                      RunId.of(wish),
                      Map.of("wish", wish))
                  .await();

      assertThat(Trips.result(run.apply("greet")).get("text").asText()).isEqualTo("Hello");
      assertThat(run.apply("silent").doubts())
          .singleElement()
          .extracting(Wait::reason)
          .asString()
          .contains("-32602");
      assertThat(run.apply("fail").failure().orElseThrow().toString())
          .contains("a2a_task_failed", "No seats are left.");
      assertThat(run.apply("hold").failure().orElseThrow().toString())
          .contains("timeout", "is now canceled");
      assertThat(agent.tasks().values())
          .containsExactlyInAnyOrder("TASK_STATE_FAILED", "TASK_STATE_CANCELED");
    }
  }
}
