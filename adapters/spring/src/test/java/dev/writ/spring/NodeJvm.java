package dev.writ.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Optional;

/** A test's handle on a {@link ChatNode}. */
final class NodeJvm {
  private final Process process;
  private volatile int port;
  private volatile boolean killed;

  /** The node stalls once it has made that many payments, or never if that is 0. */
  NodeJvm(String url, int stallAfterPayment) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx384m",
                "-cp",
                System.getProperty("java.class.path"),
                ChatNode.class.getName(),
                "--spring.main.banner-mode=off",
                "--spring.main.web-application-type=none",
                "--logging.level.root=error",
                "--writ.store=postgres",
                "--writ.postgres.takeover-after=6s",
                "--url=" + url,
                "--stallAfterPayment=" + stallAfterPayment)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  long pid() {
    return process.pid();
  }

  void awaitReady() throws IOException {
    port = Integer.parseInt(awaitLine("port ").substring("port ".length()));
  }

  void awaitStall() throws IOException {
    awaitLine("stalled");
  }

  /** Libraries print lines of their own. */
  private String awaitLine(String start) throws IOException {
    while (true) {
      String line = requireNonNull(process.inputReader().readLine(), "The node ended early");
      if (line.startsWith(start)) {
        return line;
      }
    }
  }

  /** The reply. Only a node that has been killed may give none. */
  Optional<String> ask(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write((request + "\n").getBytes(UTF_8));
      String reply = new String(socket.getInputStream().readAllBytes(), UTF_8);
      if (!reply.endsWith("\n")) {
        throw new IOException("No reply came to: " + request);
      }
      return Optional.of(reply.strip());
    } catch (IOException e) {
      if (!killed) {
        throw e;
      }
      return Optional.empty();
    }
  }

  void kill() {
    killed = true;
    process.destroyForcibly().onExit().join();
  }
}
