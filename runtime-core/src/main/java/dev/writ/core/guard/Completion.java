package dev.writ.core.guard;

import java.util.List;

/**
 * Whether a task may be called done.
 *
 * @param evidence all that stands, oldest first, whether or not it is required
 * @param missing the requirements that it does not meet, in the contract's order
 */
public record Completion(List<Proof> evidence, List<Gap> missing) {
  /**
   * A requirement that is not met.
   *
   * @param id its text in the contract, and {@code :REPOSITORY@TAG} if it binds a release
   * @param advice what an agent should do about it
   */
  public record Gap(String id, String advice) {}

  public boolean isComplete() {
    return missing.isEmpty();
  }
}
