/** What a run's events show to verification and to contracts. Pure. */
@NullMarked
package dev.writ.core.evidence;

import org.jspecify.annotations.NullMarked;
