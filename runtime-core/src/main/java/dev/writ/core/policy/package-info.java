/** Grants and rules, and what they say about one call. Pure: no I/O, clock or randomness. */
@NullMarked
package dev.writ.core.policy;

import org.jspecify.annotations.NullMarked;
