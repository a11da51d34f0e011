/**
 * Secrets: which ones a run declares, their values at dispatch, and masking those everywhere else.
 */
@NullMarked
package dev.writ.core.secret;

import org.jspecify.annotations.NullMarked;
