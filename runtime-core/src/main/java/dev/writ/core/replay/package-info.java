/** Replays an envelope through the scheduler and the gate, and compares two runs. */
@NullMarked
package dev.writ.core.replay;

import org.jspecify.annotations.NullMarked;
