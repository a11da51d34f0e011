package dev.writ.server;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Approver;
import dev.writ.run.Tenant;
import java.util.Collection;
import java.util.List;

/** Who made a request. Immutable. */
public final class Caller {
  private final String name;
  private final Tenant tenant;
  private final Role role;
  private final List<String> approverRoles;

  private Caller(String name, Tenant tenant, Role role, List<String> approverRoles) {
    if (name.isBlank() || name.length() > 256) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A caller's name has 1 to 256 characters, and is not blank.");
    }
    this.name = name;
    this.tenant = requireNonNull(tenant, "tenant");
    this.role = requireNonNull(role, "role");
    this.approverRoles = approverRoles;
  }

  /** A caller of the default tenant. */
  public static Caller of(String name, Role role) {
    return new Caller(name, Tenant.DEFAULT, role, List.of());
  }

  /** A caller that sees only this tenant's runs. */
  public static Caller of(String name, Tenant tenant, Role role) {
    return new Caller(name, tenant, role, List.of());
  }

  /**
   * The same caller with these roles for approvals, which an ask rule can demand. They open no
   * route, and its {@link Role} is not one of them.
   */
  public Caller withApproverRoles(Collection<String> roles) {
    return new Caller(name, tenant, role, Approver.of(name, roles).roles());
  }

  /** The actor that the journal records for its decisions. */
  public String name() {
    return name;
  }

  /** The only tenant whose runs it can reach. */
  public Tenant tenant() {
    return tenant;
  }

  /** What it may do. */
  public Role role() {
    return role;
  }

  /** The roles with which it answers approvals, sorted. */
  public List<String> approverRoles() {
    return approverRoles;
  }

  @Override
  public String toString() {
    return name + " (" + role + " of " + tenant + ")";
  }
}
