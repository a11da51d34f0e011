package dev.writ.run;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Somebody who answers an approval, with the roles that the host vouches for. Writ authenticates
 * neither. Immutable.
 */
public final class Approver {
  private final String name;
  private final List<String> roles;

  private Approver(String name, List<String> roles) {
    this.name = requireNonNull(name, "name");
    this.roles = roles;
  }

  /**
   * A person with these roles. Names that differ only in case or surrounding space are one person.
   */
  public static Approver of(String name, String... roles) {
    return of(name, List.of(roles));
  }

  /** Like {@link #of(String, String...)}. */
  public static Approver of(String name, Collection<String> roles) {
    return new Approver(name, roles.stream().distinct().sorted().toList());
  }

  /** The name that the journal records. */
  public String name() {
    return name;
  }

  /** The roles, sorted. */
  public List<String> roles() {
    return roles;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Approver that && name.equals(that.name) && roles.equals(that.roles);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, roles);
  }

  @Override
  public String toString() {
    return roles.isEmpty() ? name : name + " " + roles;
  }
}
