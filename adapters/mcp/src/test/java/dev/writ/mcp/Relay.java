package dev.writ.mcp;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** A real process whose standard input and output lead to a {@link StdioStub}. */
final class Relay {
  private Relay() {}

  public static void main(String[] arguments) throws IOException {
    try (Socket stub =
        new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]))) {
      stub.setTcpNoDelay(true);
      String token = String.valueOf(System.getenv("TOKEN"));
      System.err.println("Started with the token ".concat(token));
      PrintStream toStub = new PrintStream(stub.getOutputStream(), true, StandardCharsets.UTF_8);
      toStub.println(ProcessHandle.current().pid());
      toStub.println(token);
      Thread input =
          new Thread(
              () -> {
                try {
                  System.in.transferTo(toStub);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
                System.exit(0);
              });
      input.start();
      stub.getInputStream().transferTo(System.out);
    }
    System.exit(3);
  }
}
