/** Helpers for Writ's own tests. They are no part of the API. */
@NullMarked
package dev.writ.testkit.internal;

import org.jspecify.annotations.NullMarked;
