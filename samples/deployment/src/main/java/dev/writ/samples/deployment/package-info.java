/** A release is rolled out to regions, repaired halfway and taken back. */
@NullMarked
package dev.writ.samples.deployment;

import org.jspecify.annotations.NullMarked;
