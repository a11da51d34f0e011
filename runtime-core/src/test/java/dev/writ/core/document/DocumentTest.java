package dev.writ.core.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentTest {
  private static final ErrorCode CODE = ErrorCode.INVALID_MANIFEST;

  @TempDir Path folder;

  @Test
  void scalars_follow_yaml_1_2() {
    assertThat(
            value(
                "[NO, on, yes, True, ~, 0x1F, 0o17, +1, .5, 1e3, 1_000, 12:30, '007', !!str 007]"))
        .isEqualTo(
            Json.parse(
                """
                ["NO", "on", "yes", true, null, 31, 15, 1, 0.5, 1000, "1_000", "12:30", "007", "007"]
                """));
  }

  @ParameterizedTest
  @ValueSource(strings = {"n: 9007199254740993.1000000001", "{\"n\": 9007199254740993.1000000001}"})
  void numbers_are_exact(String text) {
    assertThat(value(text)).hasToString("{\"n\":9007199254740993.1000000001}");
  }

  @Test
  void keys_are_kept_as_written() {
    assertThat(value("{007: a, 1.10: b, true: c}").asObject().members())
        .containsOnlyKeys("007", "1.10", "true");
  }

  @Test
  void valid_json_always_reads() {
    String json =
        "{\n\t\"a\"\t:\t\"\\/ \\ud83d\\ude00 \\ud800 \u007f\",\n\t\"%s\"\n:[-0.5E+2],\"<<\":1}"
            .formatted("k".repeat(60_000));
    assertThat(value(json)).isEqualTo(Json.parse(json));
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true"})
  void encodings_marks_and_line_endings_change_nothing(String charset, boolean mark)
      throws IOException {
    String text = (mark ? "\uFEFF" : "") + "a: é😀\r\nb: |\r\n  x\r\n  y\r\n";
    assertThat(read("a.yaml", text.getBytes(Charset.forName(charset))).value())
        .isEqualTo(Json.from(Map.of("a", "é😀", "b", "x\ny\n")));
  }

  @Test
  void a_long_scalar_of_surrogate_pairs_is_read_whole() {
    String text = "x" + "😀".repeat(200_000);
    assertThat(value("a: " + text)).isEqualTo(Json.object().with("a", text));
  }

  @Test
  void bytes_that_are_not_utf_8_are_refused_with_their_place() {
    assertThatThrownBy(
            () -> read("a.yaml", "a: 1\nb: café\n".getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageEndingWith("a.yaml:2:7: Not valid UTF-8. Save the file as UTF-8.");
  }

  @Test
  void a_broken_json_file_gets_a_json_error() {
    assertThatThrownBy(() -> read("a.json", "{\n\t\"a\": [1}".getBytes(StandardCharsets.UTF_8)))
        .hasMessageEndingWith(
            "a.json:2:9: Not valid JSON: Unexpected close marker '}': expected ']'.");
  }

  @Test
  void aliases_are_expanded() {
    assertThat(value("a: &x [1, &y two]\nb: *x\n*y : *y"))
        .hasToString("{\"a\":[1,\"two\"],\"b\":[1,\"two\"],\"two\":\"two\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a: 1;b: 2;a: 3           | f:3:1: a: Duplicate key, first given on line 1
          {"a": [{"b":1,;"b":2}]}  | f:2:1: a[0].b: Duplicate key
          a: [1, 007]              | f:1:8: a[1]: 007 would lose its leading zero as a number. If it is text, quote it.
          a: -01.5                 | leading zero
          a: .inf                  | f:1:4: a: .inf is not a number
          a: .NaN                  | is not a number
          a: 1e99999999999         | too large an exponent
          a: 1e5000                | exponent up to 1,000
          a: !java.io.File x       | f:1:4: a: The tag !java.io.File is not supported
          a: !!set {x}             | is not supported
          a: &a {x: 1};b: {<<: *a} | f:2:5: b: YAML 1.2 has no merge key
          """)
  void a_fault_that_is_not_syntax_waits_for_the_check(String text, String message) {
    Document document = parse(text.replace(';', '\n'));
    assertThatThrownBy(() -> document.check(CODE, Field::value)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a: 1;---;b: 2        | f:2:1: Expected one document
          a: [1;b: 2           | f:2:2: Not valid YAML
          a: {b: ${{ x }}}     | Put double quotes around
          a: &list 1;b: *lsit  | f:2:4: The alias *lsit has no anchor before it. If it is text, quote it. Did you mean 'list'?
          a:\u00A01;b: 2       | Line 1 has a no-break space
          a: {{ x }}           | A key must be text
          a: 1;b: x\0y         | f:2:5: The character U+0000 is not allowed
          a: "\\UFFFFFFFF"     | Not valid YAML
          """)
  void a_syntax_error_stops_the_reading_and_says_where(String text, String message) {
    WritException e =
        catchThrowableOfType(WritException.class, () -> parse(text.replace(';', '\n')));
    assertThat(e.code()).isEqualTo(CODE);
    assertThat(e).hasMessageContaining(message);
  }

  @Test
  void an_alias_bomb_is_refused() {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
      bomb.append("a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i, i - 1));
    }
    assertExceeds(bomb.toString(), "With its aliases expanded");
    assertExceeds("- &a " + "x".repeat(500_000) + "\n- *a".repeat(50_000), "aliases expanded");
  }

  @Test
  void a_recursive_alias_is_refused() {
    assertExceeds("a: &a [1, {b: *a}]", "inside its own anchor");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[", "{\"a\":", "{a: ", "- ", "? "})
  void deep_nesting_is_refused(String opener) {
    assertExceeds(opener.repeat(100_000), "nested more than 64 deep");
  }

  @Test
  void nesting_counts_through_aliases() {
    String deep = "[".repeat(40) + "%s" + "]".repeat(40);
    assertExceeds("a: &a " + deep.formatted(1) + "\nb: " + deep.formatted("*a"), "nested");
    assertThat(value("[".repeat(64) + "]".repeat(64)).depth()).isEqualTo(64);
  }

  @Test
  void a_number_with_a_million_digits_is_refused() {
    assertThatThrownBy(() -> value("9".repeat(1_000_000))).hasMessageContaining("too many digits");
  }

  @Test
  void size_is_counted_in_bytes() {
    assertExceeds("é".repeat(600_000), "larger than 1048576 bytes");
  }

  @Test
  void a_file_too_large_for_any_array_is_refused_unread() throws IOException {
    Path file = folder.resolve("huge.yaml");
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(3L << 30);
    }
    assertThat(refusal(file).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
  }

  @Test
  void a_missing_file_and_a_folder_are_told_apart() {
    assertThat(refusal(folder.resolve("none.yaml")).code()).isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(refusal(folder).code()).isEqualTo(CODE);
  }

  private static WritException refusal(Path file) {
    return catchThrowableOfType(
        WritException.class, () -> Document.read(file, CODE, Limits.defaults()));
  }

  private static void assertExceeds(String text, String message) {
    WritException e = catchThrowableOfType(WritException.class, () -> parse(text));
    assertThat(e).hasMessageContaining(message);
    assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
  }

  private Document read(String name, byte[] bytes) throws IOException {
    return Document.read(Files.write(folder.resolve(name), bytes), CODE, Limits.defaults());
  }

  private static Document parse(String text) {
    return Document.parse("f", text, CODE, Limits.defaults());
  }

  private static JsonValue value(String text) {
    return parse(text).check(CODE, Field::value);
  }
}
