/**
 * Replay: the decider, the gate and the host's steps, in a world that is served from an envelope.
 */
@NullMarked
package dev.writ.core.replay;

import org.jspecify.annotations.NullMarked;
