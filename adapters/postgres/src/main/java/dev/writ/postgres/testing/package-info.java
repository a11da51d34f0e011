/** A throw-away PostgreSQL server for tests. */
@NullMarked
package dev.writ.postgres.testing;

import org.jspecify.annotations.NullMarked;
