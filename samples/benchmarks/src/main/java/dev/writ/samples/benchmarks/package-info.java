/** Measures how time and memory grow with the size of a flow. */
@NullMarked
package dev.writ.samples.benchmarks;

import org.jspecify.annotations.NullMarked;
