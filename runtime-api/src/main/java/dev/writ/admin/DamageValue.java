package dev.writ.admin;

import static java.util.Objects.requireNonNull;

import dev.writ.error.Failure;
import dev.writ.run.Tenant;

record DamageValue(Tenant tenant, String subject, Failure failure) implements Damage {
  DamageValue {
    requireNonNull(tenant, "tenant");
    requireNonNull(subject, "subject");
    requireNonNull(failure, "failure");
  }

  @Override
  public String toString() {
    return subject + " of tenant " + tenant + ": " + failure.message();
  }
}
