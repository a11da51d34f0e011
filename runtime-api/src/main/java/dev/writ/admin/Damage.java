package dev.writ.admin;

import dev.writ.error.Failure;
import dev.writ.run.Tenant;

/**
 * Something stored that is not as it was written. Immutable. {@code toString()} says it in a line.
 */
public sealed interface Damage permits DamageValue {
  /** A damage of these parts. */
  static Damage of(Tenant tenant, String subject, Failure failure) {
    return new DamageValue(tenant, subject, failure);
  }

  /** Its owner. */
  Tenant tenant();

  /** What it is, such as {@code run} or {@code artifact} with a space and its id or address. */
  String subject();

  /** What is wrong. */
  Failure failure();
}
