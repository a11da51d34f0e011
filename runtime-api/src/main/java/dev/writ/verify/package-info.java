/**
 * Rules that check what a run produced, arbiters that combine their votes, and the claims and
 * evidence that they check.
 */
@NullMarked
package dev.writ.verify;

import org.jspecify.annotations.NullMarked;
