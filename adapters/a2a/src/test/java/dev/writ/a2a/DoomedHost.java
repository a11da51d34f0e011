package dev.writ.a2a;

import dev.writ.duckdb.DuckDbStore;
import java.io.IOException;
import java.nio.file.Path;

/** A JVM that starts a run in the working folder's store, and waits to be killed. */
final class DoomedHost {
  private DoomedHost() {}

  public static void main(String[] arguments) throws IOException {
    Trips.start(
        Trips.host(DuckDbStore.open(Path.of("runs"))), Trips.flow(arguments[0], ""), "hold");
    System.in.read(); // Ends with the test's JVM, whatever happens there.
    Runtime.getRuntime().halt(1);
  }

  static Process start(Path folder, String url) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            DoomedHost.class.getName(),
            url)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("host.log").toFile())
        .start();
  }
}
