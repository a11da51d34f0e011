/** Envelopes: whole runs as files that can be verified and replayed offline. */
@NullMarked
package dev.writ.replay;

import org.jspecify.annotations.NullMarked;
