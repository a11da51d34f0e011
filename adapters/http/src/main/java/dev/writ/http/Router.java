package dev.writ.http;

import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides where a request may connect, with one look-up whose every answer is checked.
 *
 * @param resolver looks names up
 * @param environment names the proxies
 */
record Router(Http.HostResolver resolver, Map<String, String> environment) {
  Route route(Target target, Authority authority) throws NotSentException {
    target.authorise(authority);
    Optional<Proxy> proxy =
        authority.allows(Grant.PROXY) ? Proxy.of(target, environment) : Optional.empty();
    if (proxy.isPresent()) {
      // The operator chose the proxy, not the run, so it may be private. It resolves the target.
      return new Route(lookUp(proxy.get().endpoint()), proxy);
    }
    Set<InetAddress> addresses = lookUp(target.endpoint());
    addresses.forEach(address -> target.authorise(address, authority));
    return new Route(addresses, Optional.empty());
  }

  private Set<InetAddress> lookUp(Endpoint endpoint) throws NotSentException {
    if (endpoint.literal().isPresent()) {
      return Set.of(endpoint.literal().get());
    }
    try {
      Set<InetAddress> addresses = new LinkedHashSet<>(resolver.resolve(endpoint.host()));
      if (addresses.isEmpty()) {
        throw new UnknownHostException(endpoint.host());
      }
      return addresses;
    } catch (IOException | RuntimeException e) {
      throw new NotSentException(
          "Cannot resolve " + endpoint.host() + ". Check the name and this machine's DNS.", e);
    }
  }

  /** The environment holds secrets. */
  @Override
  public String toString() {
    return "Router";
  }
}
