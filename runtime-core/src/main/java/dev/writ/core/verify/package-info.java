/**
 * Verification: runs a step's rules, has an arbiter combine their votes, and acts on the decision.
 * All of it goes through the gate.
 */
@NullMarked
package dev.writ.core.verify;

import org.jspecify.annotations.NullMarked;
