/** Evaluation: how a changed agent behaves in recorded runs, with no write dispatched. */
@NullMarked
package dev.writ.eval;

import org.jspecify.annotations.NullMarked;
