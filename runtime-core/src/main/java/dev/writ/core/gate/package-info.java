/** The gate that every effect passes, and the seam behind it that modes and replay replace. */
@NullMarked
package dev.writ.core.gate;

import org.jspecify.annotations.NullMarked;
