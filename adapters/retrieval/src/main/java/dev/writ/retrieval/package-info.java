/** Retrieval over datasets, reasoning with citations, and long-term memory. */
@NullMarked
package dev.writ.retrieval;

import org.jspecify.annotations.NullMarked;
