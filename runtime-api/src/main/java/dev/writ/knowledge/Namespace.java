package dev.writ.knowledge;

import static java.util.Objects.requireNonNull;

import dev.writ.run.Tenant;

/**
 * A set of memory entries. Nothing in it affects another, not even a score.
 *
 * @param tenant its owner
 * @param name unique within the tenant
 */
public record Namespace(Tenant tenant, String name) {
  /** Checks the name. */
  public Namespace {
    requireNonNull(tenant, "tenant");
    Require.name("A namespace", name);
  }
}
