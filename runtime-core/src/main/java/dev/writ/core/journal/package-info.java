/** The stored form of events: a hash chain in which repeated values are written once. Pure. */
@NullMarked
package dev.writ.core.journal;

import org.jspecify.annotations.NullMarked;
