package dev.writ.spring;

import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.server.Authenticator;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;

/**
 * The default mapping, by authorities such as {@code WRIT_APPROVER}, {@code WRIT_ROLE_supervisor}
 * and {@code WRIT_TENANT_acme}. Each may have Spring's prefix {@code ROLE_}.
 */
final class AuthorityMapper implements CallerMapper {
  @Override
  public Optional<Caller> callerOf(Authentication user) {
    List<String> own = after("WRIT_", user);
    return Stream.of(Role.values())
        .filter(role -> own.contains(role.name()))
        .max(Comparator.naturalOrder())
        .map(
            role ->
                Caller.of(user.getName(), tenantOf(user), role)
                    .withApproverRoles(after("WRIT_ROLE_", user)));
  }

  private static Tenant tenantOf(Authentication user) {
    List<String> tenants = after("WRIT_TENANT_", user);
    if (tenants.size() > 1) {
      throw new WritException(
          Authenticator.FORBIDDEN,
          user.getName()
              + " has the authorities of several tenants: "
              + tenants
              + ". Grant one, or choose among them in a CallerMapper bean.");
    }
    return tenants.isEmpty() ? Tenant.DEFAULT : Tenant.of(tenants.get(0));
  }

  /** What follows the prefix, in each authority that has it. */
  private static List<String> after(String prefix, Authentication user) {
    return user.getAuthorities().stream()
        .map(GrantedAuthority::getAuthority)
        .filter(Objects::nonNull)
        .map(authority -> authority.replaceFirst("^ROLE_", ""))
        .filter(authority -> authority.startsWith(prefix))
        .map(authority -> authority.substring(prefix.length()))
        .distinct()
        .toList();
  }
}
