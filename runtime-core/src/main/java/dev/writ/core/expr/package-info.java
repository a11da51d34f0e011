/** Expressions and templates. Pure: no I/O, clock, thread or randomness. */
@NullMarked
package dev.writ.core.expr;

import org.jspecify.annotations.NullMarked;
