package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Artifact;
import dev.writ.run.Run;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadWriteTest extends LocalTest {
  @BeforeEach
  void grant() {
    bench.policy("files: {read: [.], write: [.]}");
  }

  private String refusal(String path) {
    return bench.failure("files.read", Map.of("path", path));
  }

  @Test
  void text_is_read_exactly_as_it_is() throws IOException {
    String text = "\uFEFFnaïve 🙂\r\n${{ inputs.x }}";
    bench.file("a.txt", text);
    assertThat(bench.output("files.read", Map.of("path", "a.txt")).get("text").asText())
        .isEqualTo(text);
  }

  @Test
  void binary_files_are_refused() throws IOException {
    bench.file("nul", "a\0b");
    byte[] noise = new byte[20_000];
    new Random(1).nextBytes(noise);
    Files.write(workspace.resolve("noise"), noise);

    assertThat(refusal("nul")).contains("'nul'", "binary");
    assertThat(refusal("noise")).contains("'noise'", "binary");
  }

  @ParameterizedTest
  @CsvSource({
    "windows-1252, 'Zoë paid 5 € for the café’s bill.'",
    "x-UTF-16LE-BOM, 返金は十日以内です。",
    "UTF-16, Zoë",
    "X-UTF-32LE-BOM, a一Āb",
    "Shift_JIS, '名前,年齢,住所,佐藤太郎,30,東京'",
    "windows-1251, Возврат денег занимает десять дней.",
    "UTF-8, 1946 年"
  })
  void text_is_read_in_the_encoding_that_it_was_saved_in(String encoding, String text)
      throws IOException {
    Files.write(workspace.resolve("a.txt"), text.getBytes(encoding));

    assertThat(
            TextFile.withoutMark(
                bench.output("files.read", Map.of("path", "a.txt")).get("text").asText()))
        .isEqualTo(text);
  }

  @Test
  void utf_8_is_known_however_late_it_shows_and_an_empty_file_is_text() throws IOException {
    for (String text : List.of("a line\n".repeat(100_000) + "÷", "\u001b(B\u001b[m ~{x~}", "")) {
      bench.file("a.txt", text);

      assertThat(bench.output("files.read", Map.of("path", "a.txt")).get("text").asText())
          .isEqualTo(text);
    }
  }

  @Test
  void only_regular_files_are_read_or_replaced() throws Exception {
    bench.fifo("pipe");
    assertThat(refusal("pipe")).contains("not a regular file");
    assertThat(refusal(".")).contains("folder");
    assertThat(refusal("missing")).startsWith("not_found");
    assertThat(bench.failure("files.write", Map.of("path", "pipe", "text", "")))
        .contains("not a regular file");
  }

  @Test
  void a_file_too_large_for_a_result_is_refused() throws IOException {
    bench.payloadBytes(10_000).file("large", "a".repeat(10_001));
    bench.file("quotes", "\"".repeat(6000));
    assertThat(refusal("large")).startsWith("limit_exceeded").contains("10001 bytes");
    assertThat(refusal("quotes")).startsWith("limit_exceeded").contains("as JSON");
  }

  @Test
  void a_write_creates_its_folders_and_becomes_an_artifact() throws IOException {
    Run run = bench.run("files.write", Map.of("path", "./out/deep/a.txt", "text", "é"));

    Artifact artifact = run.artifacts().get(0);
    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.from(Map.of("path", "out/deep/a.txt", "artifact", artifact.digest())));
    assertThat(workspace.resolve("out/deep").toFile().list()).containsExactly("a.txt");
    try (InputStream stored = bench.writ().artifact(artifact.digest())) {
      assertThat(workspace.resolve("out/deep/a.txt")).hasBinaryContent(stored.readAllBytes());
    }
    assertThat(Files.readString(workspace.resolve("out/deep/a.txt"))).isEqualTo("é");
  }

  @Test
  void a_reader_of_the_old_file_never_sees_the_new_content() throws IOException {
    Path file = bench.file("a.txt", "old");
    try (InputStream reader = Files.newInputStream(file)) {
      bench.output("files.write", Map.of("path", "a.txt", "text", "new"));
      assertThat(reader).hasContent("old");
    }
    assertThat(file).hasContent("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "rwxrwxrwx"})
  void a_replaced_file_keeps_its_permissions(String permissions) throws IOException {
    Path file =
        Files.setPosixFilePermissions(
            bench.file("a", "old"), PosixFilePermissions.fromString(permissions));
    bench.output("files.write", Map.of("path", "a", "text", "new"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo(permissions);
  }

  @Test
  void a_new_file_gets_the_usual_permissions() throws IOException {
    bench.output("files.write", Map.of("path", "a", "text", ""));
    assertThat(Files.getPosixFilePermissions(workspace.resolve("a")))
        .isEqualTo(Files.getPosixFilePermissions(bench.file("b", "")));
  }

  @Test
  void a_write_through_a_link_inside_the_root_keeps_the_link() throws IOException {
    Path link = bench.link("latest", "v2.txt");
    assertThat(
            bench.output("files.write", Map.of("path", "latest", "text", "x")).get("path").asText())
        .isEqualTo("v2.txt");
    assertThat(link).isSymbolicLink().hasContent("x");
  }

  @Test
  void a_write_that_cannot_happen_fails_once_and_says_why() throws IOException {
    bench.file("file", "");
    Run run = bench.run("files.write", Map.of("path", "file/a.txt", "text", ""));
    assertThat(run.failure().orElseThrow().message())
        .contains("Cannot write 'file/a.txt'", "in the way");
    assertThat(run.effects().get(0).dispatches()).isEqualTo(1);
  }

  @Test
  void a_dry_run_predicts_the_result_and_writes_nothing() {
    Map<String, String> input = Map.of("path", "out/a.txt", "text", "é");
    JsonObject predicted;
    try (Bench dry = new Bench(workspace)) {
      predicted = dry.dryRun().policy("files: {write: [out]}").output("files.write", input);
    }
    assertThat(workspace).isEmptyDirectory();
    assertThat(bench.output("files.write", input)).isEqualTo(predicted);
  }
}
