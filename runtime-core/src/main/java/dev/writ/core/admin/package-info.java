/** Retention, collection, checking and copying, for any store. */
@NullMarked
package dev.writ.core.admin;

import org.jspecify.annotations.NullMarked;
