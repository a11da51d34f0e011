/** The runtime that a host embeds. */
@NullMarked
package dev.writ;

import org.jspecify.annotations.NullMarked;
