/**
 * Decides what a run does next. Given a state, an input and the time, it gives events and commands.
 * It has no store, clock, thread or randomness, and calls none of the host's code.
 */
@NullMarked
package dev.writ.core.decide;

import org.jspecify.annotations.NullMarked;
