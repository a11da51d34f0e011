package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentTest extends CliTest {
  @Test
  void a_scripted_model_is_always_labelled() throws IOException {
    Path flow = flow(Flows.CHAT);

    assertThat(
            List.of(
                text("plan", flow),
                text("doctor", flow, "--call"),
                text("run", flow, "--id", "r1"),
                text("show", "r1")))
        .allSatisfy(outcome -> assertThat(outcome.exits(0).out()).contains("main  scripted:"));
    assertThat(List.of(json("plan", flow), json("show", "r1")))
        .allSatisfy(outcome -> assertThat(outcome.at("models.main")).isEqualTo("scripted"));
  }

  @Test
  void usage_that_nobody_reported_is_marked_as_estimated() throws IOException {
    assertThat(json("run", flow(Flows.CHAT), "--id", "r1").exits(0).at("estimated"))
        .contains("tokens");
    assertThat(text("show", "r1").out()).containsPattern("tokens +\\d+ \\(estimated\\)");
  }

  @Test
  void a_run_continues_the_conversation_of_an_earlier_one() throws IOException {
    Path flow = flow(Flows.CHAT);
    json("run", flow, "--continue", "r1").fails(2, "not_found");
    assertThat(store).doesNotExist();

    assertThat(json("run", flow, "--id", "r1").exits(0).at("outputs.said")).isEqualTo("first");
    assertThat(json("run", flow, "--continue", "r1").exits(0).at("outputs.said"))
        .isEqualTo("second");
    json("run", flow, "--continue", "r1", "--input", "messages=[]").fails(2, "invalid_input");
    json("run", flow(Flows.ECHO), "--continue", "r1").fails(2, "invalid_use");
  }

  @Test
  void a_missing_executable_creates_no_store() throws IOException {
    json("run", flow(Flows.PAY.replace("commands: [sh]", "commands: [sh, ./absent]")))
        .fails(2, "not_found");
    assertThat(store).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "tokens, COUNTER=TOTAL",
    "tokens=-1, a number",
    "time=60, a duration",
    "time=, a duration",
    "steps=1 steps=2, once"
  })
  void a_malformed_raise_says_what_to_write(String limits, String remedy) {
    assertThat(
            json((Object[]) ("raise r1 " + limits).split(" "))
                .fails(2, "invalid_input")
                .at("error.message"))
        .contains(remedy);
  }
}
