package dev.writ.manual;

import static java.util.stream.Collectors.joining;

import dev.writ.manual.Page.Block;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns a page's Java into source files, in a package of its own. A block with imports is a file. A
 * block of declarations gets the usual imports. All others are statements, which follow each other
 * in one method and can use what {@link Given} declares. A guide gets none of that help.
 */
final class Sources {
  private static final String IMPORTS =
      """
      import static dev.writ.manual.Given.*;
      import static dev.writ.testkit.WritAssertions.*;
      import dev.langchain4j.model.openai.OpenAiChatModel;
      import dev.langchain4j.service.AiServices;
      import io.opentelemetry.api.OpenTelemetry;
      import io.opentelemetry.sdk.OpenTelemetrySdk;
      import io.opentelemetry.sdk.trace.SdkTracerProvider;
      import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
      import jakarta.validation.constraints.*;
      import java.math.*;
      import java.net.URI;
      import java.nio.file.*;
      import java.security.Principal;
      import java.sql.Connection;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.BlockingQueue;
      import java.util.concurrent.ConcurrentHashMap;
      import java.util.concurrent.LinkedBlockingQueue;
      import org.junit.jupiter.api.Test;
      import org.junit.jupiter.api.extension.ExtendWith;
      import org.junit.jupiter.api.io.TempDir;
      import org.springframework.ai.chat.client.ChatClient;
      import org.springframework.context.annotation.Bean;
      import org.springframework.context.annotation.Configuration;
      import org.springframework.jdbc.core.simple.JdbcClient;
      import org.springframework.transaction.annotation.Transactional;
      import org.springframework.web.bind.annotation.*;
      """
          + Repository.files(
                  "(runtime-api|runtime-duckdb|testkit|adapters/.*)/src/main/java/dev/.*")
              .map(file -> file.replaceAll(".*/java/(.*)/.*", "$1").replace('/', '.'))
              .filter(name -> !name.contains("internal"))
              .distinct()
              .map(name -> "import " + name + ".*;")
              .collect(joining());

  private Sources() {}

  /** The files by their classes' names. */
  static Map<String, String> of(Page page) {
    if (page.isGuide()) {
      return ofGuide(page);
    }
    Map<String, String> files = new LinkedHashMap<>();
    StringBuilder statements = new StringBuilder();
    boolean running = true;
    for (Block block : page.blocks()) {
      if (!block.kind().startsWith("java") || isModule(block)) {
        continue;
      }
      // Each page gets a folder of its own.
      String code =
          block
              .text()
              .replaceAll("((?:Path\\.of|assertThatReplay)\\(\")", "$1" + page.name() + "/");
      if (isFile(block)) {
        files.put(className(block), (code.startsWith("import ") ? "" : IMPORTS) + code);
      } else {
        boolean runs = block.kind().equals("java");
        if (runs != running) {
          statements.append(runs ? "}" : "if (false) {");
          running = runs;
        }
        statements.append(code);
      }
    }
    files.put(
        "Statements",
        "%s public class Statements { public static void main(String[] args) throws Exception {\n%s}}"
            .formatted(IMPORTS, statements + (running ? "" : "}")));
    files.replaceAll((name, code) -> "package " + page.name() + "; " + code);
    return files;
  }

  /** Each block is a whole class, which has only its own imports and those of the first. */
  private static Map<String, String> ofGuide(Page guide) {
    Map<String, String> files = new LinkedHashMap<>();
    String start = "package " + guide.name() + "; ";
    for (Block block : guide.blocks()) {
      if (block.kind().startsWith("java")) {
        files.put(className(block), start + block.text());
        if (files.size() == 1) {
          start += String.join("", Repository.find(block.text(), "^(import .*)"));
        }
      }
    }
    return files;
  }

  /** The classes that the page declares, apart from those that are only to be compiled. */
  static List<String> declaredBy(Page page) {
    return page.blocks("java").stream().filter(Sources::isFile).map(Sources::className).toList();
  }

  static boolean isModule(Block block) {
    return block.text().startsWith("module ");
  }

  private static boolean isFile(Block block) {
    return block
        .text()
        .lines()
        .allMatch(line -> line.matches("|(import |public |class |record |[@} ]).*"));
  }

  static String className(Block block) {
    return Repository.find(block.text(), "^(?:public )?(?:class|record) (\\w+)").get(0);
  }
}
