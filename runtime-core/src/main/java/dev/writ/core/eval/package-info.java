/**
 * Runs a changed flow on recordings, with live models and no other tool, and reports the changes.
 */
@NullMarked
package dev.writ.core.eval;

import org.jspecify.annotations.NullMarked;
