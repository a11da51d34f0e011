/** A coding agent that a contract holds to its task. */
@NullMarked
package dev.writ.samples.coder;

import org.jspecify.annotations.NullMarked;
