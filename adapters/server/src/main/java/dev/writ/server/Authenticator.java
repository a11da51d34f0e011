package dev.writ.server;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Map;
import java.util.Optional;

/**
 * The host's own way to know callers, such as by its session cookie or its identity provider's
 * tokens. Thread-safe.
 */
@FunctionalInterface
public interface Authenticator {
  /** The code with which to refuse somebody who has signed in, and may not use the server. */
  ErrorCode FORBIDDEN = new ErrorCode("forbidden");

  /**
   * Asked for each request that has none of the server's own tokens.
   *
   * @return empty if nobody known has sent it, which is a 401
   * @throws WritException {@link #FORBIDDEN} for a 403 that shows its message
   * @throws Exception if it cannot tell. That refuses the request too, and is logged and not shown.
   */
  Optional<Caller> authenticate(Credentials credentials) throws Exception;

  /**
   * The headers that the console must send with each POST of this request's caller, such as a CSRF
   * token. {@code GET /me} gives them to it. Checking them is up to the host. There are none by
   * default.
   */
  default Map<String, String> postHeaders(Credentials credentials) {
    return Map.of();
  }

  /** What a request says about who sent it. */
  @ImplementedByWrit
  interface Credentials {
    /** What follows {@code Bearer} in the {@code Authorization} header. */
    Optional<String> token();

    /** A header by its name in any case. <b>Any client can send any header.</b> */
    Optional<String> header(String name);

    /** A cookie's value as it was sent. It is empty if the name has several. */
    Optional<String> cookie(String name);

    /** The address at the other end of the connection, which may be a proxy's. */
    String address();
  }
}
