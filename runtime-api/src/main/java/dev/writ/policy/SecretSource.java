package dev.writ.policy;

import java.util.Optional;

/**
 * The secrets SPI. Writ has the sources {@code env} and {@code file}, and registering another of
 * either name replaces it. A source is asked only for secrets that the run declares and is granted.
 */
public interface SecretSource {
  /** The key that references use. */
  String name();

  /**
   * The secret's value now. Called from any thread, and again for each dispatch that needs it.
   *
   * @return empty if there is none
   * @throws Exception if it cannot be read. The message is recorded, and must not hold the value.
   */
  Optional<String> resolve(Secret secret, Authority authority) throws Exception;
}
