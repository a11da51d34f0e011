package dev.writ.server;

import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides who gets in: from which origin, as whom, and how often. */
final class Door {
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

  private final Map<String, Caller> tokens;
  private final @Nullable Authenticator authenticator;
  private final SignIn pages;
  private final Rates requests;
  private final Rates failures;

  private record Presented(Transport request) implements Authenticator.Credentials {
    @Override
    public Optional<String> token() {
      return header("Authorization")
          .map(BEARER::matcher)
          .filter(Matcher::matches)
          .map(found -> found.group(1));
    }

    @Override
    public Optional<String> header(String name) {
      return request.header(name);
    }

    /** A sibling site can plant a second cookie of the name, and nothing tells the two apart. */
    @Override
    public Optional<String> cookie(String name) {
      List<String> values =
          Stream.of(header("Cookie").orElse("").split(";", -1))
              .map(String::strip)
              .filter(pair -> pair.startsWith(name + "="))
              .map(pair -> pair.substring(name.length() + 1))
              .distinct()
              .toList();
      return values.size() == 1 ? Optional.of(values.get(0)) : Optional.empty();
    }

    @Override
    public String address() {
      return request.address();
    }
  }

  Door(
      Map<String, Caller> tokens,
      @Nullable Authenticator authenticator,
      SignIn pages,
      int perSecond) {
    this.tokens = Map.copyOf(tokens);
    this.authenticator = authenticator;
    this.pages = pages;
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
  static void checkOrigin(Transport request) {
    String site = request.header("Sec-Fetch-Site").orElse(null);
    String origin = request.header("Origin").orElse(null);
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin
                    .replaceFirst("^https?://", "")
                    .equalsIgnoreCase(request.header("Host").orElse(""));
    if (!own) {
      throw new WritException(
          Problems.FORBIDDEN, "Requests from pages of other origins are refused.");
    }
  }

  Caller admit(Transport request) {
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
              : authenticator == null
                  ? "Send a token, as 'Authorization: Bearer TOKEN'."
                  : "Sign in, or send a token as 'Authorization: Bearer TOKEN'.");
    }
    Caller caller = known.get();
    if (!requests.take(caller.tenant() + "/" + caller.name())) {
      throw new WritException(
          Problems.RATE_LIMITED, caller.name() + " has sent too many requests. Wait a second.");
    }
    return caller;
  }

  SignIn pages() {
    return pages;
  }

  Map<String, String> postHeaders(Transport request) {
    return authenticator == null ? Map.of() : authenticator.postHeaders(new Presented(request));
  }

  private Optional<Caller> askHost(Presented presented) {
    try {
      return authenticator == null ? Optional.empty() : authenticator.authenticate(presented);
    } catch (Exception e) {
      if (e instanceof WritException refusal && refusal.code().equals(Problems.FORBIDDEN)) {
        throw refusal;
      }
      throw new IllegalStateException("The host's authenticator failed.", e);
    }
  }
}
