/** A durable store in one folder, on embedded DuckDB. */
@NullMarked
package dev.writ.duckdb;

import org.jspecify.annotations.NullMarked;
