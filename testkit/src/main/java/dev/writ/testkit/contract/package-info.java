/** A JUnit 5 test class for each SPI. Extend one to hold an implementation to its promises. */
@NullMarked
package dev.writ.testkit.contract;

import org.jspecify.annotations.NullMarked;
