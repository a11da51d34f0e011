package dev.writ.spring;

import dev.writ.server.Caller;
import java.util.Optional;
import org.springframework.security.core.Authentication;

/**
 * A bean of this type says who a signed-in user is to the API and the console, in place of the
 * authorities that begin with {@code WRIT_}. Thread-safe.
 */
@FunctionalInterface
public interface CallerMapper {
  /**
   * Asked on the request's thread, for each request, and never about an anonymous user.
   *
   * @return empty to refuse the user with a 403
   */
  Optional<Caller> callerOf(Authentication user);
}
