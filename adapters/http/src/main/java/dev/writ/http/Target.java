package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A URL in the normal form of RFC 3986, which is both what is checked and what is sent. Errors name
 * only its origin, since a path or a query may hold a key.
 *
 * @param secure whether the scheme is https
 * @param endpoint the host and port
 * @param resource the path and query
 */
record Target(boolean secure, Endpoint endpoint, String resource) {
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
  private static final Pattern UNRESERVED = Pattern.compile("[A-Za-z0-9._~-]");

  static Target parse(String url) {
    return of(uri(url));
  }

  static Target of(URI url) {
    boolean secure = "https".equalsIgnoreCase(url.getScheme());
    if (!secure && !"http".equalsIgnoreCase(url.getScheme())) {
      throw denied("Only a URL that starts with https:// or http:// can be granted.");
    }
    // Not getHost(), which is null for an international name or one with an underscore.
    String authority = Objects.requireNonNullElse(url.getRawAuthority(), "");
    if (authority.contains("@")) {
      throw denied(
          "A URL may not hold a user name or password. Send a secret in the Authorization header.");
    }
    Endpoint endpoint =
        Endpoint.parse(authority, secure ? 443 : 80)
            .orElseThrow(() -> invalid("it needs a host name or address, and a port up to 65535"));
    String query = url.getRawQuery() == null ? "" : "?" + escape(url.getRawQuery());
    return new Target(secure, endpoint, withoutDots(escape(url.getRawPath())) + query);
  }

  /** Where a {@code Location} header in the reply to this URL points. */
  Target resolve(String location) {
    URI reference = uri(location);
    if (reference.isAbsolute()) {
      return of(reference);
    }
    // URI.resolve follows RFC 2396: it drops the last segment for "?page=2" and merges slashes.
    String path = resource.replaceFirst("\\?.*", "");
    if (reference.getRawAuthority() != null) {
      return parse(scheme() + ":" + location);
    } else if (reference.getRawPath().isEmpty()) {
      return reference.getRawQuery() == null ? this : parse(origin() + path + location);
    }
    String folder = location.startsWith("/") ? "" : path.substring(0, path.lastIndexOf('/') + 1);
    return parse(origin() + folder + location);
  }

  String scheme() {
    return secure ? "https" : "http";
  }

  String origin() {
    return scheme() + "://" + (endpoint.port() == (secure ? 443 : 80) ? endpoint.host() : endpoint);
  }

  String url() {
    return origin() + resource;
  }

  /** Whether the URL alone shows that it needs {@code privateNetwork}. */
  boolean isPrivate() {
    return !secure || endpoint.isPrivate();
  }

  /** Checks all that can be checked without the network. */
  void authorise(Authority authority) {
    if (!authority.allows(Grant.HOSTS, endpoint::matches)) {
      throw denied(
          "%s is not granted. Add '%s' to policy.hosts, and to the ceiling if there is one."
              .formatted(origin(), endpoint.host()));
    }
    if (isPrivate()) {
      requirePrivateNetwork(authority, secure ? "is not a public address" : "is plain HTTP");
    }
  }

  /** Checks an address that the host resolved to. */
  void authorise(InetAddress address, Authority authority) {
    if (!Addresses.isPublic(address)) {
      requirePrivateNetwork(
          authority, "resolves to " + Addresses.text(address) + ", which is not a public address");
    }
  }

  private void requirePrivateNetwork(Authority authority, String because) {
    if (!authority.allows(Grant.PRIVATE_NETWORK)) {
      throw denied(
          "%s %s. To allow that, set policy.privateNetwork to true, also in the ceiling if there is one."
              .formatted(origin(), because));
    }
  }

  static URI uri(String text) {
    try {
      return new URI(text);
    } catch (URISyntaxException e) {
      throw invalid(e.getReason().toLowerCase(Locale.ROOT) + " at index " + e.getIndex());
    }
  }

  private static String escape(String raw) {
    return normaliseEscapes(URI.create("?" + raw).toASCIIString().substring(1));
  }

  /** Spells every percent-escape in one way. */
  static String normaliseEscapes(String ascii) {
    return ESCAPE
        .matcher(ascii)
        .replaceAll(
            escape -> {
              String plain = Character.toString(Integer.parseInt(escape.group(1), 16));
              return UNRESERVED.matcher(plain).matches()
                  ? plain
                  : escape.group().toUpperCase(Locale.ROOT);
            });
  }

  private static String withoutDots(String path) {
    Deque<String> kept = new ArrayDeque<>();
    String[] segments = path.split("/", -1);
    for (int i = 1; i < segments.length; i++) {
      if (segments[i].equals("..")) {
        kept.pollLast();
      }
      if (!segments[i].equals(".") && !segments[i].equals("..")) {
        kept.add(segments[i]);
      } else if (i == segments.length - 1) {
        kept.add("");
      }
    }
    return "/" + String.join("/", kept);
  }

  private static WritException denied(String message) {
    return new WritException(ErrorCode.DENIED, message);
  }

  private static WritException invalid(String reason) {
    return new WritException(ErrorCode.INVALID_INPUT, "The URL is not valid: " + reason + ".");
  }

  @Override
  public String toString() {
    return origin();
  }
}
