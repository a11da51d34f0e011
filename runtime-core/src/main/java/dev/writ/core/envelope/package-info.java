/** The file that a run is exported to, and its signature. */
@NullMarked
package dev.writ.core.envelope;

import org.jspecify.annotations.NullMarked;
