/** Turns what the host of an observed run reports, and transcripts, into events. Pure. */
@NullMarked
package dev.writ.core.observe;

import org.jspecify.annotations.NullMarked;
