package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Secret;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** A stub behind a {@link Relay}, which exits with 3 when the stub hangs up. */
final class StdioStub extends Stub {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  final List<ProcessHandle> processes = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  StdioStub() throws IOException {
    spawn(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            spawn(() -> converse(socket));
          }
        });
  }

  private interface Work {
    void run() throws Exception;
  }

  private void spawn(Work work) {
    threads.execute(
        new FutureTask<>(
            () -> {
              work.run();
              return true;
            }));
  }

  private void converse(Socket socket) throws IOException {
    try (socket) {
      socket.setTcpNoDelay(true);
      var in =
          new BufferedReader(
              new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
      processes.add(ProcessHandle.of(Long.parseLong(in.readLine())).orElseThrow());
      String token = in.readLine();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        Turn turn =
            new Turn(Json.parse(line).asObject(), token) {
              @Override
              void write(String text) throws IOException {
                socket.getOutputStream().write((text + "\n").getBytes(StandardCharsets.UTF_8));
              }

              @Override
              void hangUp() throws IOException {
                socket.shutdownOutput();
              }
            };
        spawn(() -> serve(turn));
      }
    }
  }

  List<String> command() {
    String classes = Path.of("target", "test-classes").toAbsolutePath().toString();
    return List.of(
        JAVA, "-Xint", "-cp", classes, Relay.class.getName(), "" + listener.getLocalPort());
  }

  @Override
  JsonObject settings() {
    return Json.object().with("command", command());
  }

  @Override
  JsonObject settings(Secret token) {
    return settings().with("env", Map.of("TOKEN", token));
  }

  @Override
  JsonObject grants() {
    return Json.object().with("commands", List.of(JAVA));
  }

  @Override
  McpServer from(Mcp client) {
    return client.server("s", command());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
