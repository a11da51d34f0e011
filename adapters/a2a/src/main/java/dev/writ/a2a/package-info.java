/** Remote agents as durable steps. See {@link dev.writ.a2a.A2a}. */
@NullMarked
package dev.writ.a2a;

import org.jspecify.annotations.NullMarked;
