package dev.writ.server;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/**
 * The API and the console for a host's own web server, which may put them under any path that ends
 * in a slash. It needs no Jetty. Thread-safe. See {@link WritServer.Builder#mount}.
 */
public final class Mount implements AutoCloseable {
  private final Dispatcher dispatcher;
  private final CountDownLatch closing;

  Mount(Dispatcher dispatcher, CountDownLatch closing) {
    this.dispatcher = dispatcher;
    this.closing = closing;
  }

  /**
   * Answers a request on this thread, which an event stream holds for up to five minutes.
   *
   * @throws IOException if the reply broke off. <b>Cut the connection then</b>, so that half a
   *     download cannot pass for a whole one.
   */
  public void serve(Transport transport) throws IOException {
    dispatcher.serve(transport);
  }

  /** Ends event streams and long polls, so that the web server can drain. Runs are not affected. */
  @Override
  public void close() {
    closing.countDown();
  }
}
