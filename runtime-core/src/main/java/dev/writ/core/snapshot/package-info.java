/** A run at one moment: as the API shows it, and as an envelope file. */
@NullMarked
package dev.writ.core.snapshot;

import org.jspecify.annotations.NullMarked;
