/** Immutable JSON with exact numbers: the form of every input, result and event. */
@NullMarked
package dev.writ.json;

import org.jspecify.annotations.NullMarked;
