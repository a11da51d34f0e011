package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest extends CliTest {
  private Path envelope;

  @BeforeEach
  void export() throws IOException {
    envelope = folder.resolve("r1.writ");
    json("run", flow(Flows.SAVE), "--id", "r1").exits(0);
    json("export", "r1", envelope).exits(0);
    env.clear();
  }

  @Test
  void an_export_verifies_and_replays_with_no_store_and_no_effect() throws IOException {
    Files.delete(folder.resolve("out/a.txt"));
    assertThat(json("verify", envelope).exits(0).at("verified")).isEqualTo("true");
    assertThat(json("replay", envelope).exits(0).at("verdict")).isEqualTo("acceptable");
    assertThat(folder.resolve("out")).isEmptyDirectory();
  }

  @Test
  void a_changed_flow_is_unacceptable_and_the_difference_is_shown() throws IOException {
    Path changed = flow(Flows.SAVE.replace("first", "second"));
    Outcome outcome = json("replay", envelope, "--flow", changed).exits(4);
    assertThat(outcome.at("verdict")).isEqualTo("unacceptable");
    assertThat(outcome.at("differences.0.step")).isEqualTo("save");
    assertThat(text("replay", envelope, "--flow", changed).exits(4).out())
        .contains("Recorded  \"first\"", "Replayed  \"second\"");
  }

  @Test
  void a_ceiling_that_the_run_did_not_have_is_a_difference() throws IOException {
    Path ceiling = Files.writeString(folder.resolve("ceiling.yaml"), "deny: ['tool:files.write']");
    Outcome outcome = json("replay", envelope, "--policy", ceiling).exits(4);
    assertThat(outcome.at("differences.0.path")).isEqualTo("ceiling");
  }

  @Test
  void a_change_that_the_recording_does_not_test_is_named() throws IOException {
    Path changed = flow(Flows.SAVE + "concurrency: 2\n");
    Outcome outcome = json("replay", envelope, "--flow", changed).exits(0);
    assertThat(outcome.at("verdict")).isEqualTo("acceptable_with_warnings");
    assertThat(outcome.at("warnings.0")).contains("concurrency was nothing and is now 2");
    assertThat(text("replay", envelope, "--flow", changed).exits(0).out())
        .contains("acceptable_with_warnings", "concurrency was nothing and is now 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"verify", "replay"})
  void an_edited_envelope_fails_and_a_missing_one_is_bad_input(String command) throws IOException {
    Files.writeString(envelope, Files.readString(envelope).replace("first", "forst"));
    json(command, envelope).fails(4, "invalid_envelope");
    json(command, folder.resolve("missing.writ")).fails(2, "not_found");
  }
}
