/** The planner behind retry, repair, fork and compensation. Pure: it only reads runs' states. */
@NullMarked
package dev.writ.core.recovery;

import org.jspecify.annotations.NullMarked;
