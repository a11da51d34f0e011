/** Manifests, and the plans that they compile to. */
@NullMarked
package dev.writ.flow;

import org.jspecify.annotations.NullMarked;
