/** The compiler, from a manifest and the registered signatures to a plan. */
@NullMarked
package dev.writ.core.plan;

import org.jspecify.annotations.NullMarked;
