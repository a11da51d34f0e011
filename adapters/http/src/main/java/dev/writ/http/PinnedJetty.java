package dev.writ.http;

import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.Destination;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.util.Promise;
import org.eclipse.jetty.util.SocketAddressResolver;

/**
 * A Jetty client that connects only to the addresses in a destination's {@link Route}.
 *
 * <p>Spring Boot 3's BOM replaces Jetty 12.1 by 12.0, which does not tell its resolver the
 * destination. Both ask on the thread that wants the connection, so that thread carries it.
 */
@SuppressWarnings("try") // Jetty's close() throws Exception.
final class PinnedJetty extends HttpClient {
  private static final ThreadLocal<Destination> CONNECTING = new ThreadLocal<>();

  PinnedJetty() {
    setSocketAddressResolver(new Resolver());
  }

  @Override
  public void newConnection(Destination destination, Promise<Connection> promise) {
    CONNECTING.set(destination);
    try {
      super.newConnection(destination, promise);
    } finally {
      CONNECTING.remove();
    }
  }

  static final class Resolver implements SocketAddressResolver {
    @Override
    public void resolve(
        String host,
        int port,
        Map<String, Object> context,
        Promise<List<InetSocketAddress>> answer) {
      resolve(host, port, answer);
    }

    /** The form that Jetty 12.0 calls. */
    public void resolve(String host, int port, Promise<List<InetSocketAddress>> answer) {
      Destination destination = CONNECTING.get();
      try {
        if (destination == null || !(destination.getOrigin().getTag() instanceof Route route)) {
          throw new UnknownHostException("No address was checked for " + host);
        }
        answer.succeeded(route.sockets(host, port));
      } catch (UnknownHostException e) {
        answer.failed(e);
      }
    }
  }
}
