package dev.writ.packs;

import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import java.util.Optional;

/** The SPI that decides whether a pack may be used. It must be thread-safe. */
@FunctionalInterface
public interface PackVerifier {
  /**
   * Accepts only a pack that one of these Ed25519 keys has {@linkplain Packs#sign signed}.
   *
   * @param publicKeys one or more PEM blocks, with any text between them
   * @throws WritException {@code invalid_input} if there is no key, or a bad one
   */
  static PackVerifier signedBy(String publicKeys) {
    return Signatures.verifier(publicKeys);
  }

  /**
   * Returns if the pack may be used. It is asked on every read, about cached packs too, and before
   * anything that the pack names is fetched.
   *
   * @throws Exception any exception refuses the pack, and its message says why
   */
  void verify(Pack pack) throws Exception;

  /**
   * Verifies the pack, and returns who signed it, which the lock file records as {@code signer}.
   * Writ calls only this method. By default it calls {@link #verify} and names nobody.
   *
   * @throws Exception any exception refuses the pack
   */
  default Optional<JsonObject> verifiedSigner(Pack pack) throws Exception {
    verify(pack);
    return Optional.empty();
  }
}
