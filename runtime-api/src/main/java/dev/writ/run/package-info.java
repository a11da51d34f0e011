/** Runs as a host sees them. */
@NullMarked
package dev.writ.run;

import org.jspecify.annotations.NullMarked;
