package dev.writ.server;

import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Decides who gets in: from which origin, as whom, and how often. */
final class Door {
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

  private final Map<String, Caller> tokens;
  private final @Nullable Authenticator authenticator;
  private final Rates requests;
  private final Rates failures;

  private record Presented(Request request) implements Authenticator.Credentials {
    @Override
    public Optional<String> token() {
      return header("Authorization")
          .map(BEARER::matcher)
          .filter(Matcher::matches)
          .map(found -> found.group(1));
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(request.getHeaders().get(name));
    }

    @Override
    public String address() {
      return Request.getRemoteAddr(request);
    }
  }

  Door(Map<String, Caller> tokens, @Nullable Authenticator authenticator, int perSecond) {
    this.tokens = Map.copyOf(tokens);
    this.authenticator = authenticator;
    this.requests = new Rates(perSecond, System::nanoTime);
    this.failures = new Rates(perSecond, System::nanoTime);
  }

  /**
   * Tokens are kept and found by their hash, so the time that a look-up takes says nothing about
   * one.
   */
  static String fingerprint(String token) {
    return new JsonString(token).digest();
  }

  /**
   * Refuses what a page of another origin has made a browser send. That matters once the host's own
   * authentication rests on a cookie. The browser's word comes first, because a proxy may rewrite
   * Host.
   */
  static void checkOrigin(Request request) {
    String site = request.getHeaders().get("Sec-Fetch-Site");
    String origin = request.getHeaders().get("Origin");
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin
                    .replaceFirst("^https?://", "")
                    .equalsIgnoreCase(request.getHeaders().get("Host"));
    if (!own) {
      throw new WritException(
          Problems.FORBIDDEN, "Requests from pages of other origins are refused.");
    }
  }

  Caller admit(Request request) {
    Presented presented = new Presented(request);
    // Checked first, or a guesser would still learn which guess was right.
    if (!failures.allows(presented.address())) {
      throw new WritException(
          Problems.RATE_LIMITED,
          "Too many requests from this address had no valid token. Wait a second.");
    }
    Optional<Caller> known =
        presented.token().map(Door::fingerprint).map(tokens::get).or(() -> askHost(presented));
    if (known.isEmpty()) {
      failures.take(presented.address());
      throw new WritException(
          Problems.UNAUTHENTICATED,
          presented.token().isPresent()
              ? "The token is not one that this host knows."
              : "Send a token, as 'Authorization: Bearer TOKEN'.");
    }
    Caller caller = known.get();
    if (!requests.take(caller.tenant() + "/" + caller.name())) {
      throw new WritException(
          Problems.RATE_LIMITED, caller.name() + " has sent too many requests. Wait a second.");
    }
    return caller;
  }

  private Optional<Caller> askHost(Presented presented) {
    try {
      return authenticator == null ? Optional.empty() : authenticator.authenticate(presented);
    } catch (Exception e) {
      throw new IllegalStateException("The host's authenticator failed.", e);
    }
  }
}
