package dev.writ.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/** The manual's Java, compiled by one call of the compiler and run in one JVM of its own. */
final class Examples {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private final Path folder;

  private Examples(Path folder) {
    this.folder = folder;
  }

  /** A page that is listed twice runs twice, in the same folder. */
  static Examples run(List<Page> pages, Path folder, String... javaOptions)
      throws IOException, InterruptedException {
    Examples examples = new Examples(folder);
    examples.compile(pages);
    examples.launch(pages, List.of(javaOptions));
    return examples;
  }

  /** What the page's examples printed. Fails if one of them threw. */
  List<String> outputOf(Page page) throws IOException {
    Path failure = folder.resolve(page.name() + ".failure");
    assertThat(Files.exists(failure) ? Files.readString(failure) : "").isEmpty();
    return Files.readAllLines(folder.resolve(page.name() + ".output"));
  }

  private void compile(List<Page> pages) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8"));
    arguments.addAll(List.of("-d", folder.resolve("classes").toString(), "-cp", CLASS_PATH));
    if (pages.stream().allMatch(page -> page.text().contains("`-parameters`"))) {
      arguments.add("-parameters");
    }
    int options = arguments.size();
    for (Page page : pages.stream().distinct().toList()) {
      Path sources = Files.createDirectories(folder.resolve("sources").resolve(page.name()));
      for (Map.Entry<String, String> file : Sources.of(page).entrySet()) {
        arguments.add(
            Files.writeString(sources.resolve(file.getKey() + ".java"), file.getValue())
                .toString());
      }
    }
    if (arguments.size() == options) {
      return; // The pages have no Java.
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(exit).as("%s", errors).isZero();
  }

  private void launch(List<Page> pages, List<String> javaOptions)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-Dserver.port=0", // For a Spring application, whose banner is no example's output.
                "-Dspring.main.banner-mode=off",
                "-Dwrit.root=" + Repository.ROOT,
                "-cp",
                String.join(File.pathSeparator, "classes", "src/main/resources", CLASS_PATH)));
    command.addAll(javaOptions);
    command.add(Runner.class.getName());
    pages.forEach(page -> command.add(page.path()));
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().remove("MODEL_KEY");
    builder.environment().putAll(Map.of("WRIT_KEY", key("a"), "WRIT_NEXT_KEY", key("b")));
    Process process = builder.start();
    try {
      assertThat(process.waitFor()).as("%s", Files.readString(log)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  private static String key(String letter) {
    return Base64.getEncoder().encodeToString(letter.repeat(32).getBytes(UTF_8));
  }
}
