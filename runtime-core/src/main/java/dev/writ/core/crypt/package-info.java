/** Encryption, as a store that wraps any other. */
@NullMarked
package dev.writ.core.crypt;

import org.jspecify.annotations.NullMarked;
