/** {@link dev.writ.postgres.PostgresStore} and {@link dev.writ.postgres.PostgresDispatcher}. */
@NullMarked
package dev.writ.postgres;

import org.jspecify.annotations.NullMarked;
