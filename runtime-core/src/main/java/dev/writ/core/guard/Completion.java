package dev.writ.core.guard;

import java.util.List;

/**
 * Whether a task may be called done.
 *
 * @param met for each requirement that is met, evidence that meets it
 * @param missing the other requirements, in the contract's order
 */
public record Completion(List<Proof> met, List<Gap> missing) {
  /**
   * A requirement that is not met.
   *
   * @param id its text in the contract, and {@code :REPOSITORY@TAG} if it binds a release, or
   *     {@code :COMMAND} if it names the tests
   * @param advice what an agent should do about it
   */
  public record Gap(String id, String advice) {}
}
