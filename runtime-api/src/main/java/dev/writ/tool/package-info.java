/** The host's code: tools, which touch the world, and steps, which call tools. */
@NullMarked
package dev.writ.tool;

import org.jspecify.annotations.NullMarked;
