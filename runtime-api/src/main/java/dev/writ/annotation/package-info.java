/** Marks that say how a published type may be used. */
@NullMarked
package dev.writ.annotation;

import org.jspecify.annotations.NullMarked;
