package dev.writ.packs;

import dev.writ.json.JsonObject;
import java.util.List;

/** A pack, as a verifier sees it. Immutable. */
public sealed interface Pack permits PackValue {
  /** The name in its manifest. */
  String name();

  /** Its semantic version. */
  String version();

  /**
   * Identifies the paths and bytes of its files, wherever they came from: {@code sha256:} and 64
   * digits.
   */
  String digest();

  /** Where it came from, as the lock file says it. */
  JsonObject source();

  /** What a signature signs, as UTF-8: canonical JSON with the name, version and digest. */
  String statement();

  /** The lines of its file {@code pack.sig}, none of which has been checked. */
  List<JsonObject> signatures();

  /**
   * The Sigstore bundles in those lines that claim to sign the pack as it is now. They are
   * unchecked too.
   */
  List<JsonObject> bundles();
}
