/**
 * A claims service on Spring Boot: customers hand in receipts in a chat, and an agent pays them.
 */
@NullMarked
package dev.writ.samples.claims;

import org.jspecify.annotations.NullMarked;
