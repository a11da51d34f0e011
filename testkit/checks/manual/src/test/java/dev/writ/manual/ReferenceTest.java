package dev.writ.manual;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.writ.cli.CommandLines;
import dev.writ.core.event.EventCodec;
import dev.writ.error.ErrorCode;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Holds the manual's links, names and lists to the files and the code. */
class ReferenceTest {
  private static final String MAIN_CODE = "(?!samples/).*/src/main/java/.*\\.java";

  /** Names that the manual takes from other software, and that Writ's code has no need of. */
  private static final Set<String> FOREIGN_NAMES =
      Set.of(
          "ContentRetriever",
          "SdkTracerProviderBuilderCustomizer",
          "StartFlightRecording",
          "ToolMemoryId",
          "current_date",
          "libduckdb_java",
          "no_run", // Read by these tests, whose sources are not searched.
          "socketTimeout",
          "synchronous_commit");

  @Test
  void every_link_leads_to_a_file_and_its_heading() {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.all().toList()) {
      for (String link : page.find("\\]\\((?!https://)([^)]+)\\)")) {
        String[] parts = link.split("#", 2);
        Path from = Repository.ROOT.resolve(page.path());
        Path to = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
        if (!Files.exists(to)
            || parts.length > 1 && !Page.of(to.toString()).anchors().contains(parts[1])) {
          broken.add(page + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void the_readmes_table_has_every_page() {
    assertThat(Page.of("README.md").find("\\((docs/[\\w/-]+\\.md)\\)(?=.*\\|$)"))
        .containsAll(Repository.files("docs/.*\\.md").toList());
  }

  @Test
  void every_member_that_is_named_with_its_type_is_in_that_types_source() {
    Map<String, String> sources =
        Repository.files(MAIN_CODE)
            .collect(
                groupingBy(
                    file -> file.replaceAll(".*/|\\.java", ""),
                    mapping(Repository::read, joining())));
    List<String> unknown = new ArrayList<>();
    for (Page page : Page.all().toList()) {
      for (String name : page.find("`([A-Z]\\w*[a-z]\\w*(?:\\.\\w+)+)[`(]")) {
        String[] parts = name.split("\\.");
        String source = sources.getOrDefault(parts[0], "");
        if (!name.matches(".*\\.(java|md)|(FileChannel|FileDescriptor|System)\\..*")
            && Repository.find(source, "\\b(" + parts[parts.length - 1] + ") ?[({=<]").isEmpty()) {
          unknown.add(page + ": " + name);
        }
      }
    }
    assertThat(unknown).isEmpty();
  }

  @Test
  void every_compound_name_occurs_in_the_sources() {
    Set<String> known = new HashSet<>(FOREIGN_NAMES);
    Repository.files("(?!testkit/checks/manual/).*\\.(java|json|xml|yaml|sql|sh|c|js|txt)")
        .forEach(file -> known.addAll(Repository.find(Repository.read(file), "(\\w+)")));

    assertThat(
            Page.all()
                .flatMap(page -> page.find("`([^`\n]+)`").stream())
                .flatMap(code -> Repository.find(code, "(?<![\\w-])(\\w*[a-z][A-Z_]\\w+)").stream())
                .filter(name -> !known.contains(name)))
        .isEmpty();
  }

  @Test
  void the_command_lines_page_has_exactly_the_commands_and_every_option() throws Exception {
    Page page = Page.of("docs/command-line.md");
    CommandLine root = CommandLines.parser();
    String table = Repository.find(page.text(), "(?s)^## Commands\n\n(.*?)\n\n").get(0);
    Set<String> options =
        Stream.concat(Stream.of(root), root.getSubcommands().values().stream())
            .flatMap(command -> command.getCommandSpec().options().stream())
            .map(option -> option.longestName())
            .collect(toSet());

    assertSoftly(
        softly -> {
          softly
              .assertThat(Repository.find(table, "^\\| `([\\w-]+)"))
              .isSubsetOf(root.getSubcommands().keySet());
          softly
              .assertThat(Repository.find(table, "`([\\w-]+)"))
              .containsAll(root.getSubcommands().keySet());
          softly.assertThat(page.find("[` ](--[a-z-]+)")).containsAll(options);
          softly.assertThat(Repository.find(table, "`(--[a-z-]+)")).isSubsetOf(options);
        });
  }

  @Test
  void the_errors_page_has_exactly_the_error_codes() throws Exception {
    Set<String> codes = new HashSet<>();
    for (Field constant : ErrorCode.class.getFields()) {
      codes.add(((ErrorCode) constant.get(null)).code());
    }
    Repository.files(MAIN_CODE)
        .map(Repository::read)
        .forEach(code -> codes.addAll(Repository.find(code, "ErrorCode(?:\\.of)?\\(\"(\\w+)\"")));

    assertThat(Page.of("docs/errors.md").find("(?:^\\| |\\G, )`(\\w+)`(?=,| \\|)"))
        .containsExactlyInAnyOrderElementsOf(codes);
  }

  @Test
  void the_architecture_page_has_every_event_type() {
    assertThat(Page.of("docs/architecture.md").find("`(\\w+\\.\\w+)`"))
        .containsAll(EventCodec.types());
  }

  @Test
  void the_extending_page_has_exactly_the_contract_tests() {
    assertThat(Page.of("docs/extending.md").find("`(\\w+Contract)`"))
        .hasSameElementsAs(
            Repository.files("testkit/src/main/.*Contract\\.java")
                .map(file -> file.replaceAll(".*/|\\.java", ""))
                .toList());
  }
}
