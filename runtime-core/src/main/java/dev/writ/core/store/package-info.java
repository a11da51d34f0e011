/** The stores that need no database. */
@NullMarked
package dev.writ.core.store;

import org.jspecify.annotations.NullMarked;
