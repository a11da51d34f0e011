package dev.writ.compatibility;

import dev.writ.json.Json;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Holds every published module, and the names on the wire, to the files in {@code api}. */
class ApiTest {
  private static final Path ROOT = Path.of("../../..");
  private static final Path RECORDED = Path.of("api");

  private final Baseline baseline =
      Baseline.valueOf(System.getProperty("writ.api", "check").toUpperCase(Locale.ROOT));

  @Test
  void no_released_signature_is_broken_by_accident() throws Exception {
    baseline.apply(
        RECORDED.resolve("released.jar"),
        RECORDED.resolve("breaks.txt"),
        SignatureJar.of(published()));
  }

  @Test
  void modules_constants_and_closed_types_stay() throws Exception {
    baseline.apply(RECORDED.resolve("java.txt"), JavaSurface.of(published()));
  }

  @Test
  void routes_stay() throws IOException {
    Path openApi = ROOT.resolve("adapters/server/src/main/resources/dev/writ/server/openapi.json");
    baseline.apply(
        RECORDED.resolve("routes.txt"),
        WireSurface.routes(Json.parse(Files.readString(openApi)).asObject()));
  }

  @Test
  void commands_and_flags_stay() throws Exception {
    baseline.apply(RECORDED.resolve("commands.txt"), WireSurface.commands(commandLine()));
  }

  @Test
  void error_codes_stay() throws IOException {
    baseline.apply(
        RECORDED.resolve("error-codes.txt"), WireSurface.errorCodes(inEachModule("src/main/java")));
  }

  @Test
  void event_types_stay() throws IOException {
    baseline.apply(RECORDED.resolve("events.txt"), WireSurface.events());
  }

  /** A module whose classes cannot be loaded is missing from this one's dependencies. */
  private static Published published() throws Exception {
    return Published.in(inEachModule("target/classes"), ApiTest.class.getClassLoader());
  }

  private static CommandLine commandLine() throws Exception {
    Class<?> cli = Class.forName("dev.writ.cli.Cli");
    Method parser = cli.getDeclaredMethod("parser");
    parser.setAccessible(true);
    return (CommandLine) parser.invoke(CommandLine.defaultFactory().create(cli));
  }

  private static List<Path> inEachModule(String folder) throws IOException {
    return Pattern.compile("<module>(?!samples|testkit/)(.*)</module>")
        .matcher(Files.readString(ROOT.resolve("pom.xml")))
        .results()
        .map(module -> ROOT.resolve(module.group(1)))
        .filter(module -> Files.isDirectory(module.resolve("src/main/java")))
        .map(module -> module.resolve(folder))
        .toList();
  }
}
