/**
 * {@link dev.writ.temporal.TemporalDispatcher}. There is no module descriptor, because the jars of
 * Temporal's SDK share packages and so cannot be modules.
 */
@NullMarked
package dev.writ.temporal;

import org.jspecify.annotations.NullMarked;
