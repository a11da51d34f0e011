package dev.writ.core.runtime;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;

/** Names a run in a store. */
public record RunKey(Tenant tenant, RunId id) {
  @Override
  public String toString() {
    return tenant.equals(Tenant.DEFAULT) ? id.value() : id + " of tenant " + tenant;
  }
}
