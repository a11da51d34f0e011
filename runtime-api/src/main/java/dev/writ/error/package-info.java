/** Stable error codes, and the exception and values that carry them. */
@NullMarked
package dev.writ.error;

import org.jspecify.annotations.NullMarked;
