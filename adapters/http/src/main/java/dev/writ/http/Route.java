package dev.writ.http;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The only addresses that one request may connect to. Connections are pooled by route, so a request
 * can reuse only one that it could have opened itself.
 *
 * @param addresses those of the proxy if there is one, else those of the server
 * @param proxy the proxy to go through
 */
record Route(Set<InetAddress> addresses, Optional<Proxy> proxy) {
  /** Each carries the host's name, against which TLS checks the certificate. */
  List<InetSocketAddress> sockets(String host, int port) throws UnknownHostException {
    List<InetSocketAddress> sockets = new ArrayList<>();
    for (InetAddress address : addresses) {
      sockets.add(
          new InetSocketAddress(InetAddress.getByAddress(host, address.getAddress()), port));
    }
    return sockets;
  }
}
