package dev.writ.spring;

import dev.writ.error.WritException;
import dev.writ.server.Authenticator;
import dev.writ.server.Caller;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Takes the caller and the CSRF token from what Spring Security's filters have found. */
final class SecurityAuthenticator implements Authenticator {
  private final AuthenticationTrustResolver trust = new AuthenticationTrustResolverImpl();
  private final SecurityContextHolderStrategy contexts;
  private final CallerMapper mapper;
  private final @Nullable Authenticator own;

  private SecurityAuthenticator(ApplicationContext beans, @Nullable Authenticator own) {
    this.contexts =
        beans
            .getBeanProvider(SecurityContextHolderStrategy.class)
            .getIfUnique(SecurityContextHolder::getContextHolderStrategy);
    this.mapper = beans.getBeanProvider(CallerMapper.class).getIfAvailable(AuthorityMapper::new);
    this.own = own;
  }

  /**
   * The host's own authenticator, if it has one, is asked about requests that no user is behind.
   */
  static Authenticator of(ApplicationContext beans, @Nullable Authenticator own) {
    return new SecurityAuthenticator(beans, own);
  }

  @Override
  public Optional<Caller> authenticate(Credentials credentials) throws Exception {
    var user = contexts.getContext().getAuthentication();
    if (user != null && trust.isAuthenticated(user)) {
      Optional<Caller> caller = mapper.callerOf(user);
      if (caller.isEmpty()) {
        // After a 401 the console would send them to sign in again, which changes nothing.
        throw new WritException(
            FORBIDDEN, user.getName() + " has no role here. Ask an administrator for one.");
      }
      return caller;
    }
    return own == null ? Optional.empty() : own.authenticate(credentials);
  }

  @Override
  public Map<String, String> postHeaders(Credentials credentials) {
    Map<String, String> headers =
        new HashMap<>(own == null ? Map.of() : own.postHeaders(credentials));
    Object token =
        RequestContextHolder.currentRequestAttributes()
            .getAttribute(CsrfToken.class.getName(), RequestAttributes.SCOPE_REQUEST);
    if (token instanceof CsrfToken csrf) {
      headers.put(csrf.getHeaderName(), csrf.getToken());
    }
    return headers;
  }
}
