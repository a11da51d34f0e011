package dev.writ.admin;

import dev.writ.error.Failure;
import dev.writ.run.Tenant;

/**
 * A run or an artifact that is not as it was written.
 *
 * @param tenant its owner
 * @param subject {@code run} or {@code artifact}, a space, and its id or address
 * @param failure what is wrong
 */
public record Damage(Tenant tenant, String subject, Failure failure) {
  @Override
  public String toString() {
    return subject + " of tenant " + tenant + ": " + failure.message();
  }
}
