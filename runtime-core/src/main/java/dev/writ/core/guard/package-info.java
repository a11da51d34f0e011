/** Task contracts, and the evidence that calls leave. Pure: no I/O, clock or randomness. */
@NullMarked
package dev.writ.core.guard;

import org.jspecify.annotations.NullMarked;
