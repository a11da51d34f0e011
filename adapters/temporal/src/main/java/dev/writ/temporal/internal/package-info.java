/** The workflow and its activity, which the SDK needs to be public. Not API. */
@NullMarked
package dev.writ.temporal.internal;

import org.jspecify.annotations.NullMarked;
