/**
 * A run's state as a fold over its events, and every decision that follows from that state. Pure:
 * no I/O, clock, thread or randomness.
 */
@NullMarked
package dev.writ.core.state;

import org.jspecify.annotations.NullMarked;
