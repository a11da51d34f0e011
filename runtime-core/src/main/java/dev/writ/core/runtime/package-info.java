/**
 * One loop for each run in use, which commits the decider's events and then carries out its
 * commands. These are the engine's only threads and timers, and its only calls to the journal.
 */
@NullMarked
package dev.writ.core.runtime;

import org.jspecify.annotations.NullMarked;
