/** A run's events as records, and the one codec between them and their stored form. */
@NullMarked
package dev.writ.core.event;

import org.jspecify.annotations.NullMarked;
