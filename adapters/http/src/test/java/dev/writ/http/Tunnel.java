package dev.writ.http;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy on loopback that joins every CONNECT to one loopback port, whatever it names. */
final class Tunnel implements AutoCloseable {
  final List<String> lines = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Tunnel(int status, int serverPort) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> join(client, status, serverPort));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  private long join(Socket client, int status, int serverPort) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.US_ASCII))
          .lines()
          .takeWhile(line -> !line.isEmpty())
          .forEach(lines::add);
      client
          .getOutputStream()
          .write(("HTTP/1.1 " + status + " Said\r\n\r\n").getBytes(StandardCharsets.US_ASCII));
      threads.submit(
          () -> {
            try (client) {
              return server.getInputStream().transferTo(client.getOutputStream());
            }
          });
      return client.getInputStream().transferTo(server.getOutputStream());
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
