package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class WaitTest extends CliTest {
  @Test
  void a_signal_says_what_to_type_and_takes_only_an_answer_that_fits() throws IOException {
    Path flow =
        flow(
            """
            writ: 1
            name: count
            steps: [{id: ask, uses: signal, with: {prompt: "How many?"}, output: {type: integer}}]
            outputs: {count: "${{ steps.ask.output }}"}
            """);
    Outcome waiting = json("run", flow, "--id", "r1").exits(3);
    String id = waiting.at("waiting.0.id");
    assertThat(waiting.at("waiting.0.schema.type")).isEqualTo("integer");
    assertThat(text("show", "r1").out())
        .contains("waits for a signal", "How many?", "writ signal " + id + " --answer JSON");

    json("signal", id, "--answer", "three").fails(2, "invalid_json");
    json("signal", id, "--answer", "\"three\"").fails(2, "invalid_input");
    assertThat(text("signal", id, "--answer", "3").exits(0).out()).contains("Next: writ resume r1");
    json("signal", "r1", "--answer", "4").fails(3, "wait_closed");

    assertThat(json("resume", "r1").exits(0).at("outputs.count")).isEqualTo("3");
  }

  @Test
  void a_timer_says_when_it_ends() throws IOException {
    Path flow =
        flow(
            "{writ: 1, name: nap, steps: [{id: nap, uses: sleep, with: {until: '2999-01-01T00:00:00Z'}}]}");

    assertThat(text("run", flow, "--id", "r1").exits(3).out())
        .containsIgnoringWhitespaces(
            "Step nap waits for a timer", "Ends 2999-01-01T00:00:00Z", "Then: writ resume r1");
  }
}
