/** The way from the API's factories into the engine. */
@NullMarked
package dev.writ.core;

import org.jspecify.annotations.NullMarked;
