package dev.writ.server;

import dev.writ.annotation.ImplementedByWrit;
import java.util.Optional;

/**
 * The host's own way to know callers, such as by checking its identity provider's tokens.
 * Thread-safe.
 */
@FunctionalInterface
public interface Authenticator {
  /**
   * Asked for each request that has none of the server's own tokens.
   *
   * @return empty to refuse it
   * @throws Exception if it cannot tell. That refuses the request too, and is logged and not shown.
   */
  Optional<Caller> authenticate(Credentials credentials) throws Exception;

  /** What a request says about who sent it. */
  @ImplementedByWrit
  interface Credentials {
    /** What follows {@code Bearer} in the {@code Authorization} header. */
    Optional<String> token();

    /** A header by its name in any case. <b>Any client can send any header.</b> */
    Optional<String> header(String name);

    /** The address at the other end of the connection, which may be a proxy's. */
    String address();
  }
}
