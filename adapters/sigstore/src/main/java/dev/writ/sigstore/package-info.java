/** Keyless signatures of packs. See {@link dev.writ.sigstore.SigstoreVerifier}. */
@NullMarked
package dev.writ.sigstore;

import org.jspecify.annotations.NullMarked;
