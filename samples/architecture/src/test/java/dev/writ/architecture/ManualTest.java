package dev.writ.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.core.state.EventType;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.local.LocalTools;
import dev.writ.models.Models;
import dev.writ.policy.Policy;
import dev.writ.tool.Tool;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the README and the manual true to the code. */
class ManualTest {
  private static final Path ROOT = Path.of("..", "..");

  /** The imports that the pages leave out, and the names that they take as given. */
  private static final String PROGRAM =
      """
      import static dev.writ.testkit.WritAssertions.assertThatReplay;
      import dev.writ.*;
      import dev.writ.duckdb.*;
      import dev.writ.error.*;
      import dev.writ.flow.*;
      import dev.writ.model.*;
      import dev.writ.models.*;
      import dev.writ.policy.*;
      import dev.writ.replay.*;
      import dev.writ.run.*;
      import dev.writ.spi.*;
      import dev.writ.tool.*; import dev.writ.verify.*;
      import dev.writ.json.*; import dev.writ.retrieval.*;
      import jakarta.validation.constraints.*;
      import java.math.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;

      public class Page {
        record Receipt(String id) {}
        interface Bank { Receipt send(Object payment, String key); Optional<Receipt> find(String key); }
        static Bank bank; static Writ writ; static Store store; static Flow flow; static Run run;
        static RunId id; static Step<?> support;

        public static void main(String[] args) throws Exception {
          %s
        }
      }
      """;

  @TempDir Path folder;

  private static List<String> find(String page, String pattern) throws IOException {
    return Pattern.compile(pattern, Pattern.MULTILINE | Pattern.DOTALL)
        .matcher(Files.readString(ROOT.resolve(page)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private Path compileJavaOf(String page) throws IOException {
    List<String> blocks = find(page, "^```java\n(.*?)^```");
    assertThat(blocks).isNotEmpty();
    return Jdk.compile(
        folder, "--class-path", Map.of("Page", PROGRAM.formatted(String.join("\n", blocks))));
  }

  @Test
  void the_readmes_program_refunds_once_however_often_it_runs() throws IOException {
    String classPath = compileJavaOf("README.md") + File.pathSeparator + Jdk.LIBRARIES;
    String[] command = {"--enable-native-access=ALL-UNNAMED", "--class-path", classPath, "Page"};

    assertThat(Jdk.run(folder, command)).containsExactly("Refunding A-17");
    assertThat(Jdk.run(folder, command)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "concepts",
        "tools",
        "policy",
        "replay",
        "agents",
        "budgets",
        "secrets",
        "flows",
        "recovery", "verification", "modes", "guard", "retrieval"
      })
  void the_java_on_a_page_compiles(String page) throws IOException {
    assertThat(compileJavaOf("docs/" + page + ".md").resolve("Page.class")).exists();
  }

  @Test
  void the_policy_pages_example_is_a_policy() throws IOException {
    String example = find("docs/policy.md", "^```yaml\npolicy:\n(.*?)^```").get(0);

    assertThat(Policy.parse(example).toJson().members()).containsKeys("deny", "ask");
  }

  @Test
  void the_agents_pages_manifest_compiles() throws IOException {
    Flow flow = Flow.parse(find("docs/agents.md", "^```yaml\n(.*?)^```").get(0));
    try (Writ writ = Writ.builder().register(LocalTools.all(), Models.providers()).build()) {
      assertThat(writ.plan(flow).tools()).containsOnlyKeys("files.read", "model:main");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flows", "recovery", "verification"})
  void the_manifests_on_a_page_compile(String page) throws IOException {
    Writ.Builder host = Writ.builder().register(Models.scripted("main", List.of("Done")));
    Stream.of(
            "carrier.book", "carrier.track", "refund", "hotel.book", "hotel.cancel", "flight.book")
        .forEach(name -> host.register(Tool.once(name, JsonValue.class, input -> input)));

    try (Writ writ = host.build()) {
      assertThat(find("docs/" + page + ".md", "^```yaml\n(.*?)^```"))
          .isNotEmpty()
          .allSatisfy(manifest -> assertThat(writ.plan(Flow.parse(manifest)).tools()).isNotEmpty());
    }
  }

  @Test
  void the_errors_page_has_exactly_the_error_codes() throws Exception {
    List<String> codes = new ArrayList<>();
    for (Field constant : ErrorCode.class.getFields()) {
      codes.add(((ErrorCode) constant.get(null)).code());
    }

    assertThat(find("docs/errors.md", "^\\| `(\\w+)` \\|"))
        .containsExactlyInAnyOrderElementsOf(codes);
  }

  @Test
  void the_architecture_page_has_every_event_type() throws IOException {
    assertThat(find("docs/architecture.md", "`(\\w+\\.\\w+)`"))
        .containsAll(
            Stream.of(EventType.values()).map(type -> type.draft(Json.object()).type()).toList());
  }

  @Test
  void every_link_leads_to_a_file() throws IOException {
    List<String> pages = new ArrayList<>(List.of("README.md"));
    try (var docs = Files.newDirectoryStream(ROOT.resolve("docs"), "*.md")) {
      docs.forEach(page -> pages.add("docs/" + page.getFileName()));
    }
    for (String page : pages) {
      for (String link : find(page, "\\]\\(([\\w./-]+)[#)]")) {
        assertThat(ROOT.resolve(page).resolveSibling(link)).as("a link in %s", page).exists();
      }
    }
  }
}
