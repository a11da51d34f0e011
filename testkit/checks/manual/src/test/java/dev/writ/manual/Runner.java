package dev.writ.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.writ.cli.CommandLines;
import dev.writ.manual.Page.Block;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the examples of the pages that it is given, and leaves each page's outcome in files. */
final class Runner {
  private Runner() {}

  public static void main(String[] paths) throws Exception {
    for (String path : paths) {
      Page page = Page.of(path);
      System.setOut(
          new PrintStream(new FileOutputStream(page.name() + ".output", true), true, UTF_8));
      try {
        if (page.isGuide()) {
          follow(page);
        } else {
          run(page);
        }
      } catch (Exception | AssertionError e) {
        try (PrintStream failure = new PrintStream(page.name() + ".failure", UTF_8)) {
          e.printStackTrace(failure);
        }
      }
    }
    System.exit(0); // The examples leave runtimes open.
  }

  private static void run(Page page) throws Exception {
    boolean again = Files.exists(Path.of(page.name()));
    Scenes.set(page);
    run(Class.forName(page.name() + ".Statements"));
    for (String name : Sources.declaredBy(page)) {
      run(Class.forName(page.name() + "." + name));
    }
    if (!again) {
      for (Block session : page.blocks("sh run")) {
        Documents.save(page, Path.of(""));
        runSession(session);
      }
    }
  }

  /** Does what a reader does, from top to bottom and with no scene. */
  private static void follow(Page guide) throws Exception {
    for (Block block : guide.blocks()) {
      if (block.kind().equals("sh run")) {
        runSession(block);
      } else if (block.kind().equals("java")
          || block.kind().equals("java interop") && Boolean.getBoolean("writ.interop")) {
        run(Class.forName(guide.name() + "." + Sources.className(block)));
      }
    }
  }

  /** A line must exit with 0, unless its comment says otherwise. */
  private static void runSession(Block session) throws IOException {
    for (String line : session.text().lines().toList()) {
      List<String> words = Shell.commands(line).get(0);
      assertThat(words).startsWith("writ");
      List<String> exit = Repository.find(line, "#.* exits with (\\d+)");
      List<String> file = Repository.find(line, " < (\\S+)");
      try (InputStream input =
          file.isEmpty() ? InputStream.nullInputStream() : new FileInputStream(file.get(0))) {
        assertThat(CommandLines.run(words.subList(1, words.size()), input))
            .as(line)
            .isEqualTo(exit.isEmpty() ? 0 : Integer.parseInt(exit.get(0)));
      }
    }
  }

  private static void run(Class<?> type) throws Exception {
    for (Method method : type.getMethods()) {
      if (method.getName().equals("main")) {
        method.invoke(null, (Object) new String[0]);
      }
    }
    if (type.getName().endsWith("Test")) {
      SummaryGeneratingListener results = new SummaryGeneratingListener();
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request().selectors(selectClass(type)).build(),
              results);
      assertThat(results.getSummary().getFailures()).extracting("exception").isEmpty();
      assertThat(results.getSummary().getTestsSucceededCount()).isPositive();
    }
  }
}
