package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest extends EngineFixture {
  private Run run;
  private List<String> lines;

  @BeforeEach
  void record() throws IOException {
    run = run(open(ledger.tool()), PAY);
    run.export(folder.resolve("new folder/r1.writ"));
    lines = Files.readAllLines(folder.resolve("new folder/r1.writ"));
  }

  private Envelope read(String text) throws IOException {
    return Envelope.read(Files.writeString(folder.resolve("edited.writ"), text));
  }

  private void assertInvalid(Consumer<List<String>> edit) {
    List<String> edited = new ArrayList<>(lines);
    edit.accept(edited);
    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(String.join("\n", edited)))
        .contains("edited.writ:");
  }

  @Test
  void an_envelope_holds_the_run_and_exports_to_the_same_bytes() throws IOException {
    Envelope envelope = read(String.join("\n", lines));
    envelope.run().export(folder.resolve("copy.writ"));

    assertThat(envelope.run().events()).isEqualTo(run.events());
    assertThat(lines.get(lines.size() - 1)).contains(envelope.head());
    assertThat(Files.readAllLines(folder.resolve("copy.writ"))).isEqualTo(lines);
  }

  /** A signature that is present is checked by reading alone, with no trusted key. */
  private void signIf(boolean signed) throws Exception {
    if (signed) {
      Path file = folder.resolve("signed.writ");
      envelope(run).exportSigned(file, SignatureTest.secret(SignatureTest.keys("Ed25519")));
      lines = Files.readAllLines(file);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void changing_any_character_or_cutting_the_file_there_fails(boolean signed) throws Exception {
    signIf(signed);
    String text = String.join("\n", lines);
    for (int i = 0; i < text.length(); i++) {
      String before = text.substring(0, i);
      String changed = before + (char) (text.charAt(i) + 1) + text.substring(i + 1);

      assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(changed));
      assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(before));
    }
    assertThat(read(text).signer().isPresent()).isEqualTo(signed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dropping_repeating_swapping_or_cutting_any_line_fails(boolean signed) throws Exception {
    signIf(signed);
    IntStream.range(0, lines.size())
        .forEach(
            i -> {
              assertInvalid(edited -> edited.remove(i));
              assertInvalid(edited -> edited.add(i, edited.get(i)));
              IntStream.range(0, i)
                  .forEach(j -> assertInvalid(edited -> Collections.swap(edited, i, j)));
              assertInvalid(edited -> edited.subList(i, edited.size()).clear());
              assertInvalid(
                  edited -> edited.set(i, edited.get(i).substring(0, edited.get(i).length() / 2)));
              assertInvalid(edited -> edited.set(i, "{\"extra\":1," + edited.get(i).substring(1)));
            });
  }

  @Test
  void changing_a_value_fails_and_names_the_line() {
    assertRefused(
            ErrorCode.INVALID_ENVELOPE,
            () -> read(String.join("\n", lines).replace("\"row\":1", "\"row\":2")))
        .contains("edited.writ:6:");
    assertInvalid(edited -> edited.set(0, edited.get(0).replace("r1", "r2")));
  }

  @Test
  void an_empty_recording_fails() {
    assertInvalid(List::clear);
    assertInvalid(edited -> edited.subList(1, edited.size() - 1).clear());
    assertRefused(ErrorCode.NOT_FOUND, () -> Envelope.read(folder.resolve("absent.writ")));
  }

  @Test
  void what_windows_and_editors_add_is_no_damage() throws IOException {
    assertThat(read("\uFEFF" + String.join("\r\n", lines) + "\r\n\r\n").run().events())
        .isEqualTo(run.events());
  }

  @Test
  void a_later_format_is_refused_by_name() {
    assertRefused(
            ErrorCode.INVALID_ENVELOPE,
            () -> read(String.join("\n", lines).replace("\"envelope\":1", "\"envelope\":2")))
        .contains("later version");
  }
}
