package dev.writ.http;

import java.net.IDN;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A host in its one normal spelling, and a port. URLs, grants and proxy settings are all read here,
 * so they cannot disagree about what a name means.
 *
 * @param host a lower-case ASCII name, an IPv4 address, or an IPv6 address in brackets
 * @param literal the address, if the host is one
 * @param port the port, or {@link #ANY_PORT}
 */
record Endpoint(String host, Optional<InetAddress> literal, int port) {
  static final int ANY_PORT = -1;

  private static final Pattern FORM =
      Pattern.compile("(?:\\[([\\p{XDigit}.]*:[\\p{XDigit}:.]+)]|([^:]+))(?::(\\d{1,5})?)?");
  private static final Pattern NAME = Pattern.compile("[a-z0-9_][a-z0-9_.-]{0,252}(?<!\\.)");

  /** Browsers and C libraries take such a host for an address, however odd the rest is. */
  private static final Pattern ENDS_IN_NUMBER = Pattern.compile("(.*\\.)?(\\d+|0x\\p{XDigit}*)");

  /** Reads {@code host} or {@code host:port}; empty if it is neither. */
  static Optional<Endpoint> parse(String text, int defaultPort) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
    if (port == 0 || port > 65_535) {
      return Optional.empty();
    }
    return parts.group(1) != null ? address(parts.group(1), port) : name(parts.group(2), port);
  }

  private static Optional<Endpoint> name(String text, int port) {
    String name;
    try {
      name = IDN.toASCII(text).toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
    if (!NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    return ENDS_IN_NUMBER.matcher(name).matches()
        ? address(name, port)
        : Optional.of(new Endpoint(name, Optional.empty(), port));
  }

  private static Optional<Endpoint> address(String text, int port) {
    return Addresses.parse(text)
        .map(
            address -> {
              String normal = Addresses.text(address);
              String host = normal.contains(":") ? "[" + normal + "]" : normal;
              return new Endpoint(host, Optional.of(address), port);
            });
  }

  /** Whether a pattern, {@code host} or {@code *.name} with a port or without, covers this. */
  boolean matches(String pattern) {
    boolean subdomains = pattern.startsWith("*.");
    return parse(subdomains ? pattern.substring(2) : pattern, ANY_PORT)
        .filter(other -> other.port == ANY_PORT || other.port == port)
        .filter(other -> subdomains ? host.endsWith("." + other.host) : host.equals(other.host))
        .isPresent();
  }

  /** Whether the host is known not to be public without looking it up. */
  boolean isPrivate() {
    return literal
        .map(address -> !Addresses.isPublic(address))
        .orElse(host.equals("localhost") || host.endsWith(".localhost"));
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
