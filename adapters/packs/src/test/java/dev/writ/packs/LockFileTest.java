package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LockFileTest extends Project {
  /**
   * Computed with sha256sum from the files of {@link #GREET}. It is a stored format, so it must
   * never change.
   */
  private static final String FORMAT_1 =
      """
      {
        "lock": 1,
        "packs": {
          "greet": {
            "digest": "sha256:0855c5c1960748ae5841fcef4dabca2da2c60294fc3dad9e6ccdca92a8fddd22",
            "source": {
              "path": "greet"
            },
            "version": "1.2.0"
          }
        }
      }
      """;

  private Path manifest;

  @BeforeEach
  void writeProject() throws IOException {
    write("greet", GREET);
    manifest = manifest("greet: {path: greet}");
  }

  private Flow readLocked() {
    return packs().locked().build().read(manifest);
  }

  @Test
  void the_file_has_one_fact_on_a_line_and_nothing_of_this_machine() throws IOException {
    packs().build().read(manifest);

    assertThat(Files.readString(lock())).isEqualTo(FORMAT_1);
  }

  @Test
  void a_file_with_a_byte_order_mark_and_crlf_is_read_and_left_alone() throws IOException {
    String windows = "\uFEFF" + FORMAT_1.replace("\n", "\r\n");
    Files.writeString(lock(), windows);

    assertThat(said(readLocked())).isEqualTo("Hello");
    packs().build().read(manifest);
    assertThat(Files.readString(lock())).isEqualTo(windows);
  }

  @Test
  void locked_needs_the_file_and_does_not_write_it() {
    assertRefused(this::readLocked, Packs.LOCK_MISMATCH, "There is no lock file");
    assertThat(lock()).doesNotExist();
  }

  @Test
  void a_changed_pack_is_refused_when_locked_and_locked_anew_otherwise() throws IOException {
    Files.writeString(lock(), FORMAT_1);
    write("greet/flows/hello.yaml", HELLO.replace("with: Hello", "with: Hi"));

    assertRefused(this::readLocked, Packs.LOCK_MISMATCH, "Pack 'greet'", "is out of date");
    assertThat(lock()).hasContent(FORMAT_1);
    packs().build().read(manifest);
    assertThat(said(readLocked())).isEqualTo("Hi");
  }

  @ParameterizedTest
  @ValueSource(strings = {"greet: {path: copy}", "greet: {path: greet}, extra: {path: extra}", ""})
  void locked_refuses_a_pack_that_moved_came_or_went(String packs) throws IOException {
    Files.writeString(lock(), FORMAT_1);
    write("copy", GREET);
    write("extra/pack.yaml", pack("extra", ""));
    manifest(packs);

    assertRefused(this::readLocked, Packs.LOCK_MISMATCH, "is out of date");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      <<<<<<< HEAD                         | cannot be read
      {"lock": 1, "packs": {"greet": []}}  | cannot be read
      {"lock": 2, "bundles": []}           | Upgrade Writ
      """)
  void a_damaged_or_newer_file_is_never_overwritten(String text, String words) throws IOException {
    Files.writeString(lock(), text);

    assertRefused(
        () -> packs().build().read(manifest), Packs.LOCK_MISMATCH, "flow.yaml.lock", words);
    assertThat(lock()).hasContent(text);
  }
}
