/** The host's tools and Java steps, and the catalog of those that are registered. */
@NullMarked
package dev.writ.core.tool;

import org.jspecify.annotations.NullMarked;
