/** Plans the retries, repairs, forks and compensations of a finished run. Pure. */
@NullMarked
package dev.writ.core.derive;

import org.jspecify.annotations.NullMarked;
