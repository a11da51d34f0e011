/** The persistence and artifact-store SPIs. The testkit has a contract test for each. */
@NullMarked
package dev.writ.spi;

import org.jspecify.annotations.NullMarked;
