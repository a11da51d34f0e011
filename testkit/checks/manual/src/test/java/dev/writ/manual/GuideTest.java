package dev.writ.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.manual.Page.Block;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows each guide as a new user would: in an empty folder and a JVM of its own, with nothing but
 * what the page shows.
 */
class GuideTest {
  @TempDir Path home;

  /** Whether following its guide checks the block. {@link ManualTest} checks all others. */
  static boolean checks(Block block) {
    return block.page().isGuide()
        && (block.kind().matches("(java|text)( interop)?|java no_run|sh run")
            || block.kind().matches("jsonl|sql|yaml") && block.file().isPresent());
  }

  static Stream<Page> guides() {
    return Page.all().filter(Page::isGuide);
  }

  static Stream<Page> guidesThatNeedPostgres() {
    return guides().filter(guide -> !guide.blocks("java interop").isEmpty());
  }

  @ParameterizedTest
  @MethodSource("guides")
  void a_guide_prints_exactly_what_it_shows(Page guide) throws Exception {
    assertShows(guide, "text", follow(List.of(guide)));
  }

  @Tag("interop")
  @ParameterizedTest
  @MethodSource("guidesThatNeedPostgres")
  void a_guide_prints_exactly_what_it_shows_with_postgres(Page guide) throws Exception {
    // Under root the server runs as another user, who cannot enter this test's folder.
    String temporary = "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir");

    assertShows(
        guide, "text|text interop", follow(List.of(guide), "-Dwrit.interop=true", temporary));
  }

  @Test
  void the_first_agent_refunds_once_though_it_runs_twice() throws Exception {
    Page guide = Page.of("docs/guides/first-agent.md");

    assertThat(follow(List.of(guide, guide)))
        .containsOnlyOnce("Refunding A-17")
        .endsWith("Resolution[refunded=true]", "Resolution[refunded=true]");
  }

  @ParameterizedTest
  @MethodSource("guides")
  void a_guide_names_the_artifact_of_each_package_that_it_imports(Page guide) {
    assertThat(guide.text()).doesNotContain(Given.class.getPackageName());
    for (String name : Repository.find(guide.text(), "^import (?:static )?(dev[.a-z0-9]*)\\.")) {
      String file =
          Repository.files(".*/src/main/java/" + name.replace('.', '/') + "/\\w+\\.java")
              .findFirst()
              .orElseThrow();
      String pom = Repository.read(file.replaceAll("src/main/.*", "pom.xml"));
      String artifact = Repository.find(pom, "^  <artifactId>(.*)<").get(0);
      // Every store brings the API.
      assertThat(guide.text()).contains(artifact.replace("runtime-api", "runtime-duckdb"));
    }
  }

  @Test
  void a_guide_can_take_nothing_for_granted() {
    String code = "class A { Object given = support; Writ notImported; }";
    Page guide = new Page("docs/guides/a.md", "```java\n" + code + "\n```\n");

    assertThatThrownBy(() -> follow(List.of(guide)))
        .hasMessageContainingAll("variable support", "class Writ");
  }

  @Test
  void a_line_that_a_guide_leaves_out_is_caught() {
    Page guide = new Page("docs/guides/a.md", "```text\nPaid … euros\n```\n");

    assertShows(guide, "text", List.of("Paid 5 euros"));
    assertThatThrownBy(() -> assertShows(guide, "text", List.of("Paid 5 euros", "Paid 5 euros")))
        .isInstanceOf(AssertionError.class);
  }

  private List<String> follow(List<Page> times, String... javaOptions)
      throws IOException, InterruptedException {
    Page guide = times.get(0);
    Path project = Files.createDirectories(home.resolve("project"));
    for (Block block : guide.blocks()) {
      if (block.file().isPresent()) {
        Path file = project.resolve(block.file().get()).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, block.text());
      }
    }
    return Examples.run(times, project, javaOptions).outputOf(guide);
  }

  /** An ellipsis is any text in a line, and a line with nothing else is any number of lines. */
  private static void assertShows(Page guide, String kinds, List<String> printed) {
    String shown =
        guide.blocks().stream()
            .filter(block -> block.kind().matches(kinds))
            .map(Block::text)
            .collect(joining());
    String pattern = shown.lines().map(GuideTest::pattern).collect(joining());
    String output = printed.stream().map(line -> line + "\n").collect(joining());
    assertThat(output.matches(pattern))
        .withFailMessage("%s shows:%n%s%nIt printed:%n%s", guide, shown, output)
        .isTrue();
  }

  private static String pattern(String line) {
    return line.strip().equals("…")
        ? "(?:.*\n)*"
        : Stream.of(line.split("…", -1)).map(Pattern::quote).collect(joining(".*", "", "\n"));
  }
}
