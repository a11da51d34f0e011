package dev.writ.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.writ.manual.Page.Block;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks every fenced block of the manual, by the language that follows its fence. */
class ManualTest {
  private static final Page README = Page.of("README.md");

  private static Examples examples;

  @TempDir Path scratch;

  @BeforeAll
  static void runTheExamples(@TempDir Path folder) throws Exception {
    Stream<Page> runnable =
        blocks().filter(block -> block.kind().matches("java.*|text|sh run")).map(Block::page);
    examples = Examples.run(Stream.concat(runnable.distinct(), Stream.of(README)).toList(), folder);
  }

  static Stream<Block> blocks() {
    return Page.all()
        .flatMap(page -> page.blocks().stream())
        .filter(block -> !GuideTest.checks(block));
  }

  @ParameterizedTest
  @MethodSource("blocks")
  void a_block_holds(Block block) {
    try {
      check(block);
    } catch (Exception | AssertionError e) {
      fail(block + ": " + e.getMessage(), e);
    }
  }

  @Test
  void the_first_program_refunds_once_though_it_runs_twice() throws IOException {
    assertThat(examples.outputOf(README)).containsExactly("Refunding A-17");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''         | anything                                | Nothing checks
          toml       | a = 1                                   | Nothing checks
          text       | Refunding B-18                          | B-18
          java       | module m {\\n  requires dev.writ.no;\\n} | dev.writ.no
          yaml       | polcy: {}                               | polcy
          json       | {"objective": "x", "scop": {}}          | scop
          sql        | SELECT nothing_here FROM runs           | nothing_here
          xml        | <artifactId>writ-none</artifactId>      | writ-none
          properties | writ.stor=memory                        | writ.stor
          sh         | if true                                 | syntax error
          sh         | A=1 writ runs --colour                  | --colour
          sh         | mvn verify -Pnone                       | none
          sh         | mvn test -Dtest=NoSuchTest              | NoSuchTest
          sh         | .ci/none.sh                             | none.sh
          """)
  void a_wrong_block_is_caught(String kind, String text, String complaint) {
    String markdown = "```%s\n%s\n```\n".formatted(kind, text.replace("\\n", "\n"));
    Block block = new Page(README.path(), markdown).blocks().get(0);

    assertThatThrownBy(() -> check(block)).hasMessageContaining(complaint);
  }

  private void check(Block block) throws Exception {
    switch (block.kind()) {
      case "java", "java no_run", "sh run" -> {
        if (Sources.isModule(block)) {
          Documents.module(block);
        }
        examples.outputOf(block.page());
      }
      case "text" -> wasPrinted(block);
      case "yaml" -> Documents.yaml(block, scratch);
      case "json" -> Documents.json(block);
      case "sql" -> Documents.sql(block);
      case "xml" -> Documents.xml(block);
      case "properties" -> Documents.properties(block);
      case "sh" -> Shell.check(block);
      default -> fail("Nothing checks a block of the kind '%s'.", block.kind());
    }
  }

  /** Text is output of the page's examples or its scene, in order. An ellipsis is any text. */
  private static void wasPrinted(Block block) throws IOException {
    List<String> printed = examples.outputOf(block.page());
    for (String line : block.text().lines().toList()) {
      String pattern = Stream.of(line.split("…", -1)).map(Pattern::quote).collect(joining(".*"));
      List<String> rest = printed.stream().dropWhile(next -> !next.matches(pattern)).toList();
      assertThat(rest).as("the line '%s' in %s", line, printed).isNotEmpty();
      printed = rest.subList(1, rest.size());
    }
  }
}
