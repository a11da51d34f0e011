package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListSearchTest extends LocalTest {
  @BeforeEach
  void createTree() throws IOException {
    bench.policy("files: {read: [.]}");
    bench.file("b.md", "one\r\nsecret a.c\r\n");
    bench.file("a/z.txt", "abc\n\na.c");
    bench.file("a/deep/y.md", "a.c");
    bench.file("binary", "a.c\0");
    bench.link("door", outside);
    bench.link("peek", outside.resolve("secret.txt"));
  }

  private List<String> list(Map<String, ?> input) {
    return bench.output("files.list", input).get("entries").asList().stream()
        .map(
            entry ->
                entry.asObject().get("path").asText() + " " + entry.asObject().get("type").asText())
        .toList();
  }

  private static List<String> matches(JsonObject result) {
    return result.get("matches").asList().stream()
        .map(JsonValue::asObject)
        .map(
            match ->
                match.get("path").asText()
                    + ":"
                    + match.get("line")
                    + ":"
                    + match.get("text").asText())
        .toList();
  }

  private List<String> search(Map<String, ?> input) {
    return matches(bench.output("files.search", input));
  }

  @Test
  void a_listing_is_sorted_and_shallow_by_default() {
    assertThat(list(Map.of()))
        .containsExactly("a folder", "b.md file", "binary file", "door link", "peek link");
    assertThat(list(Map.of("path", "a", "recursive", true)))
        .containsExactly("a/deep folder", "a/deep/y.md file", "a/z.txt file");
  }

  @Test
  void a_glob_that_spans_folders_enters_them() {
    assertThat(list(Map.of("glob", "*.md"))).containsExactly("b.md file");
    assertThat(list(Map.of("glob", "**/*.md"))).containsExactly("a/deep/y.md file", "b.md file");
  }

  @Test
  void links_met_on_the_way_are_not_followed() {
    assertThat(list(Map.of("glob", "**/secret.txt"))).isEmpty();
    assertThat(search(Map.of("text", "secret"))).containsExactly("b.md:2:secret a.c");
    assertThat(bench.failure("files.list", Map.of("path", "door"))).startsWith("denied");
  }

  @Test
  void a_listing_that_does_not_fit_is_refused_rather_than_cut() throws IOException {
    for (int i = 0; i < 60; i++) {
      bench.file("many/" + "n".repeat(200) + i, "");
    }
    assertThat(bench.payloadBytes(10_000).failure("files.list", Map.of("path", "many")))
        .startsWith("limit_exceeded")
        .contains("60 entries");
  }

  @Test
  void a_missing_folder_is_not_an_empty_one() {
    assertThat(bench.failure("files.list", Map.of("path", "missing"))).startsWith("not_found");
    assertThat(bench.failure("files.search", Map.of("path", "missing", "text", "a")))
        .startsWith("not_found");
    assertThat(bench.failure("files.list", Map.of("path", "b.md"))).contains("not a folder");
  }

  @Test
  void a_search_is_literal_and_sorted_and_skips_what_is_not_text() throws Exception {
    bench.fifo("pipe");
    JsonObject result = bench.output("files.search", Map.of("text", "a.c"));
    assertThat(matches(result))
        .containsExactly("a/deep/y.md:1:a.c", "a/z.txt:3:a.c", "b.md:2:secret a.c");
    assertThat(result.get("truncated").asBoolean()).isFalse();
  }

  @Test
  void a_search_narrows_to_a_glob_or_a_file() {
    assertThat(search(Map.of("text", "a.c", "glob", "*.txt"))).containsExactly("a/z.txt:3:a.c");
    assertThat(search(Map.of("text", "a.c", "path", "b.md"))).containsExactly("b.md:2:secret a.c");
  }

  @ParameterizedTest
  @CsvSource({"1000, false", "1001, true"})
  void a_search_says_when_it_was_cut(int lines, boolean truncated) throws IOException {
    bench.file("log", "hit\n".repeat(lines));
    JsonObject result = bench.output("files.search", Map.of("text", "hit"));
    assertThat(matches(result)).hasSize(1000);
    assertThat(result.get("truncated").asBoolean()).isEqualTo(truncated);
  }

  @Test
  void a_search_stays_within_the_result_limit_and_names_files_too_large_to_read()
      throws IOException {
    bench.payloadBytes(10_000).file("large", "hit".repeat(4000));
    bench.file("log", "hit\n".repeat(900));
    JsonObject result = bench.output("files.search", Map.of("text", "hit"));
    assertThat(result.get("truncated").asBoolean()).isTrue();
    assertThat(result.get("skipped")).hasToString("[\"large\",\"binary\",\"door\"]");
  }

  @Test
  void a_search_reads_other_encodings_and_names_what_it_skipped() throws IOException {
    Files.write(
        workspace.resolve("excel.csv"),
        "name,note\r\nZoë,a refund is due\r\n".getBytes("windows-1252"));
    Files.write(workspace.resolve("shell.txt"), "a refund is due\r\n".getBytes("x-UTF-16LE-BOM"));

    JsonObject result = bench.output("files.search", Map.of("text", "refund"));

    assertThat(matches(result))
        .containsExactly("excel.csv:2:Zoë,a refund is due", "shell.txt:1:a refund is due");
    assertThat(result.get("skipped")).isEqualTo(Json.from(List.of("binary", "door", "peek")));
  }

  @Test
  void many_skipped_files_are_counted_and_do_not_end_the_search() throws IOException {
    for (int i = 0; i < 150; i++) {
      bench.file("a/" + i, "\0");
    }

    JsonObject result = bench.output("files.search", Map.of("text", "secret"));

    assertThat(matches(result)).containsExactly("b.md:2:secret a.c");
    assertThat(result.get("truncated").asBoolean()).isFalse();
    assertThat(result.get("skipped").asList()).hasSize(101).endsWith(Json.from("… and 53 more"));
  }

  @Test
  void a_long_line_is_shown_around_its_match() throws IOException {
    bench.file("min.js", "🙂".repeat(5000) + "mark" + "🙂".repeat(5000));
    assertThat(search(Map.of("text", "mark")))
        .containsExactly("min.js:1:…" + "🙂".repeat(248) + "mark" + "🙂".repeat(248) + "…");
  }

  @Test
  void a_dry_run_reads_nothing() {
    bench.dryRun();
    assertThat(list(Map.of())).isEmpty();
    assertThat(search(Map.of("text", "a"))).isEmpty();
    assertThat(bench.output("files.read", Map.of("path", "b.md")).get("text").asText()).isEmpty();
  }
}
