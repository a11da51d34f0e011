/** Measures Writ's speed and size, beside DBOS Transact where the two do the same work. */
@NullMarked
package dev.writ.samples.benchmarks;

import org.jspecify.annotations.NullMarked;
