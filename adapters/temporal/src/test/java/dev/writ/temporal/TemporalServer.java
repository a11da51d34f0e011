package dev.writ.temporal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Temporal's development server on a free loopback port. It stops when it is closed or this JVM
 * ends.
 */
final class TemporalServer implements AutoCloseable {
  /** The server prints its address once it serves. The shell then waits for its input to end. */
  private static final String SCRIPT =
      """
      "$0" server start-dev --headless --ip 127.0.0.1 --port "$1" --db-filename temporal.db \\
        --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=OFF \\
        --dynamic-config-value frontend.enableServerVersionCheck=false 2>log &
      exec >&-
      read -r _
      kill -KILL $!
      wait
      """;

  private final Process shell;
  private final int port;

  TemporalServer(Path folder) throws IOException {
    String peers =
        requireNonNull(
            System.getProperty("writ.peers"),
            "Set writ.peers to the folder that .ci/peers/temporal.sh filled");
    Path program = Path.of(peers, "temporal", "bin", "temporal").toAbsolutePath();
    assertThat(program).as("the program that .ci/peers/temporal.sh installs").isExecutable();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", SCRIPT, program.toString(), String.valueOf(port))
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("HOME", folder.toString());
    shell = builder.start();
    if (shell.inputReader().lines().noneMatch(line -> line.contains(":" + port))) {
      close();
      throw new IllegalStateException(
          "Temporal did not start: " + Files.readString(folder.resolve("log")));
    }
  }

  String target() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void close() throws IOException {
    shell.getOutputStream().close();
    shell.onExit().join();
  }
}
