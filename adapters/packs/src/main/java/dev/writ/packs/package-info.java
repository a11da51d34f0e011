/**
 * Fetches, locks and verifies the packs that a manifest names. See {@link dev.writ.packs.Packs}.
 */
@NullMarked
package dev.writ.packs;

import org.jspecify.annotations.NullMarked;
