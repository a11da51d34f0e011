package dev.writ.compatibility;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.writ.json.Json;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import picocli.CommandLine;

/** Holds every published module, and the names on the wire, to the files in {@code api}. */
class ApiTest {
  private static final Path ROOT = Path.of("../../..");
  private static final Path RECORDED = Path.of("api");

  @TestFactory
  Stream<DynamicTest> nothing_that_was_published_has_changed() throws Exception {
    Baseline baseline =
        Baseline.valueOf(System.getProperty("writ.api", "check").toUpperCase(Locale.ROOT));
    Map<String, Callable<Surface>> surfaces = new TreeMap<>();
    // A file that nothing below claims belongs to a module that is gone.
    Stream.of(RECORDED.toFile().list()).forEach(file -> surfaces.put(file, Surface::new));
    List<Path> sources = new ArrayList<>();
    for (Path module : publishedModules()) {
      sources.add(module.resolve("src/main/java"));
      surfaces.put(
          "writ-" + module.getFileName() + ".txt",
          () -> JavaSurface.of(module.resolve("target/classes"), getClass().getClassLoader()));
    }
    Path openApi = ROOT.resolve("adapters/server/src/main/resources/dev/writ/server/openapi.json");
    surfaces.put(
        "routes.txt", () -> WireSurface.routes(Json.parse(Files.readString(openApi)).asObject()));
    surfaces.put("commands.txt", () -> WireSurface.commands(commandLine()));
    surfaces.put("error-codes.txt", () -> WireSurface.errorCodes(sources));
    surfaces.put("events.txt", WireSurface::events);

    return surfaces.keySet().stream()
        .map(
            file ->
                dynamicTest(
                    file, () -> baseline.apply(RECORDED.resolve(file), surfaces.get(file).call())));
  }

  private static CommandLine commandLine() throws Exception {
    Class<?> cli = Class.forName("dev.writ.cli.Cli");
    Method parser = cli.getDeclaredMethod("parser");
    parser.setAccessible(true);
    return (CommandLine) parser.invoke(CommandLine.defaultFactory().create(cli));
  }

  /** One whose classes cannot be loaded is missing from this module's dependencies. */
  private static List<Path> publishedModules() throws IOException {
    return Pattern.compile("<module>(?!samples|testkit/)(.*)</module>")
        .matcher(Files.readString(ROOT.resolve("pom.xml")))
        .results()
        .map(module -> ROOT.resolve(module.group(1)))
        .filter(module -> Files.isDirectory(module.resolve("src/main/java")))
        .toList();
  }
}
