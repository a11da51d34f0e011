/** A run's state as the fold of its events, and nothing else. Pure. */
@NullMarked
package dev.writ.core.state;

import org.jspecify.annotations.NullMarked;
