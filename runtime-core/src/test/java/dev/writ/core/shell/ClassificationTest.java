package dev.writ.core.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.core.journal.Behaviour;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands here are classified, and never run. */
class ClassificationTest {
  static List<String> lines() throws IOException {
    try (InputStream in = ClassificationTest.class.getResourceAsStream("command-lines.txt")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.replace('⏎', '\n').replace('⇥', '\t'))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("lines")
  void a_command_line_gets_exactly_its_tags(String line) {
    String command = line.substring(0, line.lastIndexOf(" =>"));
    Classification call = shell(command);
    String found = String.join(" ", call.tags()) + (call.unclear().isPresent() ? " ?" : "");
    assertThat((command + " => " + found).stripTrailing()).isEqualTo(line);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "main",
        "-",
        "-b a origin/main",
        "--orphan a main",
        "feature/a-1",
        "docs/intro",
        "v1.2.3",
        "release/2.x",
        "5.4.0.Final",
        "HEAD~2",
        "--track origin/a"
      })
  void a_change_of_branch_discards_nothing(String target) {
    assertThat(shell("git checkout " + target).has(Tags.DESTRUCTIVE)).isEqualTo(Match.NO);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"lib/Cart.java", "pom.xml", "base64.py", "src", "web/Dockerfile", "$FILE"})
  void a_checkout_of_what_looks_like_a_file_may_discard_work(String target) {
    assertThat(shell("git checkout " + target).has(Tags.DESTRUCTIVE)).isEqualTo(Match.MAYBE);
  }

  @Test
  void a_computed_argument_does_not_make_a_login_a_push() {
    assertThat(shell("docker login -u me $URL").has(Tags.PUBLISH)).isEqualTo(Match.NO);
    assertThat(shell("docker build $FLAGS .").has(Tags.PUBLISH)).isEqualTo(Match.MAYBE);
  }

  @Test
  void a_run_of_the_first_release_keeps_the_table_that_it_was_recorded_under() {
    JsonObject input = Json.object().with("command", "git checkout lib/ && mix deps.get");
    assertThat(Classification.of("bash", List.of(), input, Behaviour.V1).tags())
        .containsExactly("unknown", "write_workspace");
    assertThat(Classification.of("bash", List.of(), input, Behaviour.CURRENT).tags())
        .contains("destructive", "install_local");
  }

  @Test
  void a_list_is_one_command_that_no_shell_reads() {
    assertThat(shell(List.of("/usr/bin/git", "-C", "x", "push")).tags()).contains("publish");
    assertThat(shell(List.of("bash", "-lc", "ls && git push")).tags()).contains("publish");
    assertThat(shell(List.of("echo", "$(git push)", ";", ">", "a")).tags()).containsExactly("read");
    assertThat(shell(List.of(7, "push")).unclear()).isPresent();
    assertThat(shell(7).unclear()).isPresent();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          files.read | {"path": "a"} | read
          files.write | {"path": "a"} | write_workspace
          Edit | {"file_path": "a"} | write_workspace
          apply_patch | {"command": "*** Delete File: a\\n+git push"} | delete write_workspace
          str_replace_editor | {"command": "view", "path": "a"} | read
          str_replace_editor | {"command": "create", "path": "a"} | write_workspace
          replace | {"file_path": "a"} | write_workspace
          TodoWrite | {"todos": []} | read
          PowerShell | {"command": "ls"} | unknown
          exec_command | {"cmd": "rm a"} | delete
          anything | {"command": "rm a"} | delete
          anything | {"text": "rm a"} | ''
          anything | "rm a" | ''
          """)
  void a_tool_gets_tags_by_its_name_or_its_command(String tool, String input, String tags) {
    assertThat(
            String.join(
                " ",
                Classification.of(tool, List.of(), Json.parse(input), Behaviour.CURRENT).tags()))
        .isEqualTo(tags);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(",
        "$(",
        "\"$(",
        "${a:-",
        "$((",
        "{ ",
        "if ",
        "f() ",
        "sudo ",
        "eval ",
        "ls;",
        "git -a ",
        "rm ",
        ">a ",
        "cd a&&",
        "find -exec ",
        "cat <<a\n$("
      })
  void text_beyond_the_bounds_is_unreadable_and_breaks_nothing(String piece) {
    assertThat(shell(piece.repeat(50_000) + "ls").unclear()).isPresent();
  }

  @Test
  void a_large_file_in_a_here_document_is_read_up_to_the_limit() {
    String start = "cat > a <<'EOF'\n";
    assertThat(shell(start + "git push\n".repeat(100_000) + "EOF").tags())
        .containsExactly("read", "write_workspace");
    assertThat(shell(start + "git push\n".repeat(120_000) + "EOF").unclear().orElseThrow())
        .contains("longer than");
  }

  @Test
  void no_damage_to_a_command_makes_classification_throw() throws IOException {
    List<String> lines = lines();
    Random random = new Random(1);
    String noise = "'\"`\\$(){}[]<>|&;#=*- \n\0";
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder(lines.get(random.nextInt(lines.size())));
      text.setLength(text.lastIndexOf(" =>"));
      for (int edits = random.nextInt(4); edits >= 0; edits--) {
        int at = random.nextInt(text.length() + 1);
        text.replace(at, at + random.nextInt(3), "" + noise.charAt(random.nextInt(noise.length())));
      }
      String cut =
          text.substring(0, random.nextBoolean() ? text.length() : random.nextInt(text.length()));
      assertThat(shell(cut).tags()).as(cut).isSubsetOf(Tags.ALL);
    }
  }

  private static Classification shell(Object command) {
    return Classification.of(
        "bash", List.of(), Json.object().with("command", command), Behaviour.CURRENT);
  }
}
