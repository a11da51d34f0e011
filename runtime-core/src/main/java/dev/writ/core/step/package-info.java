/** A step's context, its re-entry, and the gate that authorises each of its calls. */
@NullMarked
package dev.writ.core.step;

import org.jspecify.annotations.NullMarked;
