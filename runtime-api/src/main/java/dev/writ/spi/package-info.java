/**
 * The persistence and artifact-store SPIs, each with a contract test in the testkit, and the
 * plumbing that the core shares with adapters.
 */
@NullMarked
package dev.writ.spi;

import org.jspecify.annotations.NullMarked;
