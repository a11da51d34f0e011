package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.jspecify.annotations.Nullable;

/**
 * Starts child JVMs cheaply. DuckDB's native library is unpacked once, where each child would
 * otherwise leave a copy of 70 MB behind.
 */
final class Jvm {
  private static @Nullable Jvm shared;

  private final Path folder;
  private final List<String> options = new ArrayList<>();
  private final String classPath;

  private Jvm(Path folder) throws IOException {
    this.folder = folder;
    Site.delete(folder);
    Files.createDirectories(folder);
    List<String> entries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      Path path = Path.of(entry);
      if (Files.isDirectory(path) && Campaign.FULL) {
        path = pack(path, folder.resolve(entries.size() + ".jar"));
      } else if (path.getFileName().toString().startsWith("duckdb_jdbc")) {
        path = unpack(path, folder.resolve("duckdb.jar"));
      }
      entries.add(path.toString());
    }
    this.classPath = String.join(File.pathSeparator, entries);
  }

  static synchronized Jvm get() throws IOException {
    if (shared == null) {
      shared = new Jvm(Path.of("target", "jvm").toAbsolutePath());
      if (Campaign.FULL) {
        shared.archiveClasses();
      }
    }
    return shared;
  }

  /** Only classes in jars can be archived. */
  private static Path pack(Path classes, Path jar) {
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    String[] arguments = {"cf", jar.toString(), "-C", classes.toString(), "."};
    assertThat(tool.run(System.out, System.err, arguments)).isZero();
    return jar;
  }

  /** A driver whose jar has no library looks for it beside that jar. */
  private static Path unpack(Path driver, Path jar) throws IOException {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replaceAll(" .*", "");
    String library =
        "libduckdb_java.so_%s_%s"
            .formatted(
                system.replace("mac", "macos"),
                System.getProperty("os.arch").replace("aarch64", "arm64"));
    try (FileSystem from = FileSystems.newFileSystem(driver);
        FileSystem to = FileSystems.newFileSystem(jar, Map.of("create", true))) {
      Files.copy(from.getPath(library), jar.resolveSibling(library));
      Site.copy(from.getPath("/org"), to.getPath("/org"));
    }
    return jar;
  }

  /** Halves the start of every later child. */
  private void archiveClasses() throws IOException {
    Path archive = folder.resolve("classes");
    Site site = new Site(Files.createDirectory(folder.resolve("rehearsal")));
    boolean aot = Runtime.version().feature() >= 25;
    String dump = (aot ? "-XX:AOTCacheOutput=" : "-XX:ArchiveClassesAtExit=") + archive;
    ProcessBuilder rehearsal =
        java(Rehearsal.class, List.of(site.home().toString()), dump)
            .redirectErrorStream(true)
            .redirectOutput(site.log().toFile());
    assertThat(rehearsal.start().onExit().join().exitValue()).as("see " + site.log()).isZero();
    options.add((aot ? "-XX:AOTCache=" : "-XX:SharedArchiveFile=") + archive);
  }

  ProcessBuilder java(Class<?> main, List<String> arguments, String... more) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-Djava.io.tmpdir=" + folder));
    command.addAll(main == Host.class ? options : List.of());
    command.addAll(List.of(more));
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }

  /** Loads the classes that a host needs. */
  static final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) {
      for (Phase phase : List.of(Phase.RUNS, Phase.ENCRYPT, Phase.PURGE, Phase.BACKUP)) {
        Host.Orders orders =
            new Host.Orders(phase, phase.ordinal(), 6, phase == Phase.RUNS ? 0 : 1);
        new Host(new Site(Path.of(args[0])), orders, System.out::println).work(store -> store);
      }
    }
  }
}
