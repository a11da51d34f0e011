package dev.writ.core.runtime;

import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;

/** Names a run in a store. */
public record RunKey(Tenant tenant, RunId id) {
  static RunKey of(RunSummary run) {
    return new RunKey(run.tenant(), run.id());
  }

  @Override
  public String toString() {
    return tenant.equals(Tenant.DEFAULT) ? id.value() : id + " of tenant " + tenant;
  }
}
