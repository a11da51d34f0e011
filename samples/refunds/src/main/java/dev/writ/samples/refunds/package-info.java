/** A refund service on Spring Boot, in which a person approves the large refunds. */
@NullMarked
package dev.writ.samples.refunds;

import org.jspecify.annotations.NullMarked;
